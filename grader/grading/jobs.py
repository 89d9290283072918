"""What each side of a run is given. All that a student's container ever holds is decided here."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from grader.course.model import Course, Module
from grader.grading.intake import Solution
from grader.sandbox.guest.messages import Job, Source, Suite
from grader.sandbox.run import Allowance

CPU_LIMITS_PER_RUN = 30
"""A whole run may use this many times the CPU time of one test."""


@dataclass
class Wiring:
    """Where each dependency of the module under test comes from."""

    own: dict[str, Solution] = field(default_factory=dict)
    replaced: list[Module] = field(default_factory=list)
    blocked: list[Module] = field(default_factory=list)


@dataclass(frozen=True)
class Jobs:
    course: Course
    module: Module
    seed: int
    wiring: Wiring = field(default_factory=Wiring)

    @property
    def allowance(self) -> Allowance:
        seconds = self.module.manifest.cpu_seconds
        return Allowance(seconds, CPU_LIMITS_PER_RUN * seconds)

    def course_side(self, suite: Suite | None = None, subject: bytes | None = None) -> Job:
        """With a `subject`, the reference or a mutant, this side serves the module under test."""
        sources = self._public()
        for dependency in self.course.dependencies(self.module):
            sources[dependency.import_name] = Source(dependency.path, dependency.reference)
        offered = list(self.wiring.replaced)
        if subject is not None:
            sources[self.module.import_name] = Source(self.module.path, subject)
            offered.append(self.module)
        return Job(
            **_stand_ins([self.module] if subject is None else []),
            seed=self.seed,
            trusted=True,
            sources=sources,
            exports=_functions(offered),
            by_value=self.course.manifest.by_value,
            suite=suite,
        )

    def student_side(self, solution: Solution | None, suite: Suite | None = None) -> Job:
        """Without a `solution`, the module under test is the other side's."""
        remote = [*self.wiring.replaced, *self.wiring.blocked, *([] if solution else [self.module])]
        aliases = {
            PurePosixPath(module.file_name).stem: module.import_name
            for module in (*self.course.dependencies(self.module), self.module)
        }
        sources = self._public()
        for part in (*self.wiring.own.values(), *([solution] if solution else [])):
            sources |= part.sources
            aliases |= part.aliases
        return Job(
            **_stand_ins(remote),
            seed=self.seed,
            trusted=False,
            sources=sources,
            aliases=aliases,
            blocked=frozenset(module.import_name for module in self.wiring.blocked),
            exports=_functions([self.module] if solution else []),
            by_value=self.course.manifest.by_value,
            # Tests may compare with whatever they like.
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
