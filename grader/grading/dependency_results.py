"""Keeps what grading a dependency gave, so that the same run is not made again."""

import functools
import os
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import grader
from grader.grading.cache import Cache, digest
from grader.grading.catalog import catalog_suite, names_of_tests
from grader.grading.report import Failure
from grader.grading.tasks import Tasks
from grader.sandbox.host.outcomes import RunResult, Verdict
from grader.submission.solution import Solution

# A result's file is named by the start of its key. So there are at most 4,096, and none is evicted.
_NAME_CHARS = 3
_STEADY = {Verdict.PASSED, Verdict.FAILED, Verdict.BLOCKED}
_READS_THE_CLOCK = re.compile(rb"\b(time|timeit|datetime)(\.\w| as | import )|mark\.timeout")
_GRADING_PACKAGES = ("course", "grading", "sandbox", "submission")


@dataclass(frozen=True)
class _Result:
    key: str
    problem: Failure | None
    seconds: float
    allowed_seconds: float
    """What the run raised the submission's limit to. 0 if it did not."""


def kept_or_graded(
    tasks: Tasks,
    solution: Solution,
    runtime: str,
    grade: Callable[[], tuple[RunResult, Failure | None]],
) -> Failure | None:
    """The dependency's first problem. A kept run costs the submission the time that it took."""
    clock = tasks.clock
    limit, used = clock.limit_seconds, clock.used_seconds
    causes = _causes(tasks, solution)
    key = digest([causes, limit, runtime, _installation()])
    cache = Cache(f"dependencies/{key[:_NAME_CHARS]}", _Result)
    kept = cache.read()
    if kept and kept.key == key and used + kept.seconds < max(limit, kept.allowed_seconds):
        clock.allow(kept.allowed_seconds)
        clock.charge(kept.seconds)
        return kept.problem
    run, problem = grade()
    # The causes differ if an import timed out, and the solution's demos were left out.
    if _is_steady(run, tasks, solution) and _causes(tasks, solution) == causes:
        allowed = clock.limit_seconds if clock.limit_seconds > limit else 0
        cache.write(_Result(key, problem, clock.used_seconds - used, allowed))
    return problem


def _causes(tasks: Tasks, solution: Solution) -> str:
    """The two tasks hold the seed, and all code with the side that it runs on."""
    module = tasks.module
    tests = names_of_tests(module)
    return digest(
        [
            tasks.course.version,
            tests,
            tasks.course_side(catalog_suite(module, tests), solution=solution),
            tasks.student_side(solution),
            solution.violations,
            module.manifest,
            repr(tasks.sides),
        ]
    )


def _is_steady(run: RunResult, tasks: Tasks, solution: Solution) -> bool:
    """False if the result may have come of the clock, or of the machine's load."""
    outcomes = [run.stopped, *(case for cases in run.cases.values() for case in cases.values())]
    if tasks.clock.overrun or any(each and each.verdict not in _STEADY for each in outcomes):
        return False
    theirs = (source.code for source in tasks.student_side(solution).sources.values())
    return not any(map(_READS_THE_CLOCK.search, (*tasks.module.catalog_files.values(), *theirs)))


@functools.cache
def _installation() -> str:
    """It changes with Python, with the grader's own code, and when a library is installed."""
    paths = [path for path in sys.path if path.endswith("-packages") and os.path.isdir(path)]
    for package in _GRADING_PACKAGES:
        for folder, _, names in os.walk(Path(grader.__file__).with_name(package)):
            paths += [os.path.join(folder, name) for name in names if name.endswith(".py")]
    return digest([sys.version, {path: os.stat(path).st_mtime_ns for path in paths}])
