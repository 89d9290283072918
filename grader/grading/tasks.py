"""What each side of a run is given. All that a student's container ever holds is decided here."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from grader.course.model import Course, Module
from grader.sandbox.host.clock import SubmissionClock
from grader.sandbox.host.run import Limits
from grader.sandbox.protocol.messages import Source, Suite, Task
from grader.submission.solution import Solution

CPU_LIMITS_PER_RUN = 30
"""A whole run may use this many times the CPU time of one test."""
MIN_SUBMISSION_SECONDS = 120


def submission_seconds(course: Course, module: Module) -> float:
    """The wall-clock time for a solution, its dependencies and the student's tests together."""
    slowest = max(each.manifest.cpu_seconds for each in (module, *course.dependencies(module)))
    return max(MIN_SUBMISSION_SECONDS, 2 * CPU_LIMITS_PER_RUN * slowest)


@dataclass
class Origins:
    """Where each dependency comes from: the student's own code, the reference, or nowhere."""

    own: dict[str, Solution] = field(default_factory=dict)
    replaced: list[Module] = field(default_factory=list)
    blocked: list[Module] = field(default_factory=list)


@dataclass(frozen=True)
class Tasks:
    """Builds the two sides' tasks for one module and seed."""

    course: Course
    module: Module
    seed: int
    origins: Origins = field(default_factory=Origins)
    clock: SubmissionClock = field(default_factory=SubmissionClock)

    @property
    def limits(self) -> Limits:
        seconds = self.module.manifest.cpu_seconds
        return Limits(seconds, CPU_LIMITS_PER_RUN * seconds, submission=self.clock)

    def course_side(self, suite: Suite | None = None, subject: bytes | None = None) -> Task:
        """The course's task. With a `subject` (the reference or a mutant) it serves the module."""
        sources = self._public()
        for dependency in self.course.dependencies(self.module):
            sources[dependency.import_name] = Source(dependency.path, dependency.reference)
        offered = list(self.origins.replaced)
        if subject is not None:
            sources[self.module.import_name] = Source(self.module.path, subject)
            offered.append(self.module)
        return Task(
            **_stand_ins([self.module] if subject is None else []),
            seed=self.seed,
            trusted=True,
            sources=sources,
            exports=_functions(offered),
            by_value=self.course.manifest.by_value,
            suite=suite,
        )

    def student_side(
        self,
        solution: Solution | None,
        suite: Suite | None = None,
        tests: dict[str, Source] | None = None,
    ) -> Task:
        """The student's task. Without a `solution`, the course's side serves the module."""
        remote = [
            *self.origins.replaced,
            *self.origins.blocked,
            *([] if solution else [self.module]),
        ]
        aliases = {
            PurePosixPath(module.file_name).stem: module.import_name
            for module in (*self.course.dependencies(self.module), self.module)
        }
        sources = (tests or {}) | self._public()
        for part in (*self.origins.own.values(), *([solution] if solution else [])):
            sources |= part.sources
            aliases |= part.aliases
        return Task(
            **_stand_ins(remote),
            seed=self.seed,
            trusted=False,
            sources=sources,
            aliases=aliases,
            blocked=frozenset(module.import_name for module in self.origins.blocked),
            exports=_functions([self.module] if solution else []),
            by_value=self.course.manifest.by_value,
            # A student's tests may use forbidden functions to compare with.
            forbidden=() if suite else self.module.manifest.forbidden,
            suite=suite,
        )

    def _public(self) -> dict[str, Source]:
        return {
            path.removesuffix(".py").removesuffix("/__init__").replace("/", "."): Source(path, code)
            for path, code in self.course.public_files.items()
            if path.endswith(".py")
        }


def _stand_ins(modules: list[Module]) -> dict[str, Any]:
    return {
        "remote": {module.import_name: module.interface.callables for module in modules},
        "constants": {module.import_name: module.interface.constants for module in modules},
        "exceptions": {module.import_name: module.interface.exceptions for module in modules},
    }


def _functions(modules: list[Module]) -> dict[str, tuple[str, ...]]:
    return {module.import_name: module.manifest.functions for module in modules}
