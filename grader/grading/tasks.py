"""What each side of a run is given. All that a student's container ever holds is decided here."""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

import msgspec

from grader.course.model import Course, Module, SolutionFile, import_name_of
from grader.environments.sides import Sides, sides_of
from grader.grading.baseline import Baseline
from grader.sandbox.host.clock import TIMES_THE_REFERENCE, SubmissionClock
from grader.sandbox.host.run import Limits
from grader.sandbox.protocol.messages import PYPLOT, Concurrency, Remote, Source, Suite, Task
from grader.submission.solution import Solution

Code = Mapping[str, bytes]
"""Each file of a module: its references, a mutant's, its stubs or a forgery's."""

LEAST_CPU_SECONDS = 2
IMPORT_SECONDS_WITH_PACKAGES = 15
"""A solution may import one that the reference does not, and that is not loaded ahead."""
REFERENCE_CPU_SECONDS = 30
"""For a case of the reference's, from which the limit for everyone else follows."""
CPU_LIMITS_PER_RUN = 30
"""A whole run may use this many times the CPU time of one test."""
MIN_SUBMISSION_SECONDS = 120


def submission_seconds(course: Course, module: Module) -> float:
    """The wall-clock time for a solution, its dependencies and the student's tests together."""
    slowest = max(_cpu_seconds(each) for each in (module, *course.dependencies(module)))
    return max(MIN_SUBMISSION_SECONDS, 2 * CPU_LIMITS_PER_RUN * slowest)


def _cpu_seconds(module: Module) -> float:
    return module.manifest.cpu_seconds or LEAST_CPU_SECONDS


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
    watches_calls: bool = True
    """Whether calls of forbidden functions are reported."""

    @functools.cached_property
    def sides(self) -> Sides:
        return sides_of(self.course, self.module)

    def limits(self, baseline: Baseline | None = None) -> Limits:
        """They follow the reference's own time, unless the manifest sets them."""
        return replace(self._limits(baseline), import_seconds=self._import_seconds)

    @property
    def _import_seconds(self) -> float:
        return IMPORT_SECONDS_WITH_PACKAGES if self.course.has_packages else 0

    def _limits(self, baseline: Baseline | None) -> Limits:
        seconds = _cpu_seconds(self.module)
        in_all = CPU_LIMITS_PER_RUN * seconds
        if baseline is None or self.module.manifest.cpu_seconds:
            return Limits(seconds, in_all, submission=self.clock)
        if (needed := math.ceil(TIMES_THE_REFERENCE * baseline.seconds_in_all)) > in_all:
            self.clock.allow(2 * (in_all := needed))
        return Limits(seconds, in_all, submission=self.clock, reference_seconds=baseline.seconds)

    @property
    def limits_of_reference(self) -> Limits:
        seconds = self.module.manifest.cpu_seconds or REFERENCE_CPU_SECONDS
        return Limits(seconds, CPU_LIMITS_PER_RUN * seconds, import_seconds=self._import_seconds)

    def course_side(
        self,
        suite: Suite | None = None,
        subject: Code | None = None,
        solution: Solution | None = None,
    ) -> Task:
        """The course's task. With a `subject` (the reference or a mutant) it serves the module."""
        sources = self._public()
        for dependency in self.course.dependencies(self.module):
            sources |= sources_of(dependency, dependency.references)
        offered = list(self.origins.replaced)
        if subject is not None:
            sources |= sources_of(self.module, subject)
            offered.append(self.module)
        remote = _remote([self.module], solution) | dict.fromkeys(self._pyplot(), Remote())
        for part in self.module.with_solution if solution else ():
            del sources[part.import_name]
            remote[part.import_name] = Remote(
                imports=part.interface.imports, star=part.interface.star
            )
        return Task(
            remote=remote if solution else {},
            private_data=frozenset(self.module.private_data if suite else ()),
            seed=self.seed,
            trusted=True,
            sources=sources,
            exports=_functions(offered),
            by_value=self.course.manifest.by_value,
            suite=suite,
            concurrency=self._concurrency(),
            shows_prints=subject is not None and self.module.catalog.reads_prints,
        )

    def with_reference(self, suite: Suite, solution: Solution) -> Task:
        """The course's task for generated inputs. It has the reference, and does not serve it."""
        task = self.course_side(suite, solution=solution)
        sources = self._public() | task.sources | sources_of(self.module, self.module.references)
        remote = {name: each for name, each in task.remote.items() if name != PYPLOT}
        return msgspec.structs.replace(task, sources=sources, remote=remote)

    def plain(self, suite: Suite, subject: Code) -> Task:
        """The tests and the course's own code in one process, as plain pytest runs them."""
        task = self.course_side(suite, subject)
        return msgspec.structs.replace(task, on_disk=True, concurrency="processes")

    def with_its_tests(self, solution: Solution, suite: Suite) -> Task:
        """A student's task that has shared tests."""
        task = self.student_side(solution)
        return msgspec.structs.replace(task, suite=suite, on_disk=True, concurrency="processes")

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
            if not module.import_name.startswith(f"{PurePosixPath(module.file_name).stem}.")
            if module.file_name != "__init__.py"
        }
        sources = dict(tests or {})
        for part in (*self.origins.own.values(), *([solution] if solution else [])):
            sources |= part.sources
            aliases |= part.aliases
        also_served = [*self._pyplot(), *(part.import_name for part in self.module.with_solution)]
        return Task(
            remote=_remote(remote),
            seed=self.seed,
            trusted=False,
            sources=sources | self._public(),
            aliases=aliases,
            blocked=frozenset(_remote(self.origins.blocked)),
            exports=_functions([self.module]) | dict.fromkeys(also_served, ()) if solution else {},
            by_value=self.course.manifest.by_value,
            # A student's tests may use forbidden functions to compare with.
            forbidden=self.module.manifest.forbidden if self.watches_calls and not suite else (),
            suite=suite,
            concurrency=self._concurrency(),
        )

    def _concurrency(self) -> Concurrency:
        modules = (self.module, *self.course.dependencies(self.module))
        return "threads" if any(module.catalog.threads for module in modules) else "none"

    def _pyplot(self) -> list[str]:
        """It holds the current figure, so a catalog's pyplot must be the solution's own."""
        return [PYPLOT] if "matplotlib" in self.course.package_names else []

    def _public(self) -> dict[str, Source]:
        """`_lib` and the given files, of which each side has a copy."""
        sources = {
            import_name_of(path): Source(path, code)
            for path, code in self.course.public_files.items()
            if path.endswith(".py")
        }
        return sources | {
            import_name_of(file): Source(f"{module.home}/{file}", code, is_given=True)
            for module in (*self.course.dependencies(self.module), self.module)
            for file, code in module.given.items()
        }


def sources_of(module: Module, code: Code) -> dict[str, Source]:
    def source(part: SolutionFile) -> Source:
        return Source(
            f"{module.home}/{part.own_file}", code[part.file], is_notebook=bool(part.cells)
        )

    return {part.import_name: source(part) for part in module.parts}


def _remote(modules: list[Module], solution: Solution | None = None) -> dict[str, Remote]:
    """With the student's `solution`, it is for the catalog, and tells more of the reference."""
    remote = {}
    for part in (part for module in modules for part in module.parts):
        offered, source = part.interface, solution and solution.sources[part.import_name]
        more = (offered.imports, offered.star, source) if source else ()
        known = (offered.definitions, offered.variables, offered.exceptions, *more)
        remote[part.import_name] = Remote(*known)  # type: ignore[arg-type]
    return remote


def _functions(modules: list[Module]) -> dict[str, tuple[str, ...]]:
    return {part.import_name: part.functions for module in modules for part in module.parts}
