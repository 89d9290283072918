"""Chooses the code for each module that a solution needs, or finds that it is blocked."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace

from grader.course.model import Course, Module
from grader.errors import InvalidSubmissionError
from grader.grading.report import Blocker, Dependency, Failure
from grader.grading.tasks import Origins
from grader.submission.solution import Solution, find_solution
from grader.submission.uploads import File, unpack


@dataclass(frozen=True)
class StoredPass:
    submission: str
    uploads: list[File]


StoredPasses = Callable[[str], StoredPass | None]
"""Gives the student's latest pass of the module with this id."""

FirstProblem = Callable[[Module, Solution, Origins], Failure | None]
"""Grades a dependency, and gives its first problem if it has one."""


@dataclass(frozen=True)
class DependencyRules:
    """What keeps a dependency's verdict from getting round its own module's policy."""

    closed: Collection[str] = ()
    """Modules whose file is not judged when it comes with another's."""
    hidden_tests: Mapping[str, Collection[str]] = field(default_factory=dict)
    """By module. These have no say in whether a dependency passes."""


@dataclass
class Resolution:
    origins: Origins = field(default_factory=Origins)
    dependencies: list[Dependency] = field(default_factory=list)
    blocked_on: list[Blocker] = field(default_factory=list)
    """The most direct dependency comes first."""
    cause: Failure | None = None
    """The problem of the earliest failing dependency that blocks."""


def resolve(
    course: Course,
    module: Module,
    files: list[File],
    ref_deps: bool,
    stored: StoredPasses,
    rules: DependencyRules,
    first_problem: FirstProblem,
) -> Resolution:
    resolution = Resolution()
    origins = resolution.origins
    for needed in course.dependencies(module):
        closed = needed.id in rules.closed
        hidden = rules.hidden_tests.get(needed.id, ())
        deciding = (t for t in needed.tests if not (t.informs or t.name in hidden))
        visible = replace(needed, tests=tuple(deciding))
        try:
            solution = None if closed else find_solution(course, needed, files, any_name=False)
            theirs = _needed_by(course, needed, origins)
            problem = first_problem(visible, solution, theirs) if solution else None
        except InvalidSubmissionError as invalid:
            solution, problem = (
                None,
                Failure(message=str(invalid), file=invalid.file, line=invalid.line),
            )
        detail = problem.message if problem else ""

        used = Dependency(needed.id, needed.file_name, "sent")
        if not solution and not problem and (earlier := stored(needed.id)):
            solution = find_solution(course, needed, unpack(earlier.uploads))
            used = Dependency(needed.id, needed.file_name, "stored", earlier.submission)
        if solution and not problem:
            origins.own[needed.id] = solution
        elif ref_deps:
            origins.replaced.append(needed)
            used = Dependency(needed.id, needed.file_name, "reference", detail)
        else:
            origins.blocked.append(needed)
            used = Dependency(needed.id, needed.file_name, "none", detail)
            resolution.blocked_on.insert(0, Blocker(needed.id, "failing" if problem else "missing"))
            resolution.cause = resolution.cause or problem
        resolution.dependencies.append(replace(used, closed=closed))
    return resolution


def _needed_by(course: Course, module: Module, origins: Origins) -> Origins:
    """The origins of only those dependencies that `module` needs."""
    needed = {dependency.id for dependency in course.dependencies(module)}
    return Origins(
        {key: solution for key, solution in origins.own.items() if key in needed},
        [dependency for dependency in origins.replaced if dependency.id in needed],
        [dependency for dependency in origins.blocked if dependency.id in needed],
    )
