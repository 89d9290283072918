"""Which code stands in for each module that a solution needs."""

from collections.abc import Callable
from dataclasses import dataclass, field

from grader.course.model import Course, Module
from grader.errors import InvalidSubmissionError
from grader.grading.intake import Solution, find_solution
from grader.grading.jobs import Wiring
from grader.grading.report import Blocker, Dependency
from grader.grading.uploads import File, unpack


@dataclass(frozen=True)
class StoredPass:
    submission: str
    uploads: list[File]


StoredPasses = Callable[[str], StoredPass | None]
"""A student's latest pass of a module, by its id."""

FirstProblem = Callable[[Module, Solution, Wiring], str]
"""Grades a dependency. Empty if nothing in it is wrong."""


@dataclass
class Resolution:
    wiring: Wiring = field(default_factory=Wiring)
    dependencies: list[Dependency] = field(default_factory=list)
    blocked_on: list[Blocker] = field(default_factory=list)
    """The nearest comes first."""


def resolve(
    course: Course,
    module: Module,
    files: list[File],
    ref_deps: bool,
    stored: StoredPasses,
    first_problem: FirstProblem,
) -> Resolution:
    resolution = Resolution()
    wiring = resolution.wiring
    for needed in course.dependencies(module):
        try:
            solution = find_solution(course, needed, files, any_name=False)
            problem = (
                first_problem(needed, solution, _for(course, needed, wiring)) if solution else ""
            )
        except InvalidSubmissionError as invalid:
            solution, problem = None, str(invalid)

        used = Dependency(needed.id, needed.file_name, "sent")
        if not solution and not problem and (earlier := stored(needed.id)):
            solution = find_solution(course, needed, unpack(earlier.uploads))
            used = Dependency(needed.id, needed.file_name, "stored", earlier.submission)
        if solution and not problem:
            wiring.own[needed.id] = solution
        elif ref_deps:
            wiring.replaced.append(needed)
            used = Dependency(needed.id, needed.file_name, "reference", problem)
        else:
            wiring.blocked.append(needed)
            used = Dependency(needed.id, needed.file_name, "none", problem)
            resolution.blocked_on.insert(0, Blocker(needed.id, "failing" if problem else "missing"))
        resolution.dependencies.append(used)
    return resolution


def _for(course: Course, module: Module, wiring: Wiring) -> Wiring:
    """The part of a wiring that one module needs."""
    needed = {dependency.id for dependency in course.dependencies(module)}
    return Wiring(
        {key: solution for key, solution in wiring.own.items() if key in needed},
        [dependency for dependency in wiring.replaced if dependency.id in needed],
        [dependency for dependency in wiring.blocked if dependency.id in needed],
    )
