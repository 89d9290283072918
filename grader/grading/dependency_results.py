"""Keeps a dependency's pass, so that the same run is not made again.

A failure is never kept: it may have come of chance, and would then block its dependants for good.
"""

import contextlib
import os
import stat
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import grader
from grader.environments.cache import make_layout, root
from grader.grading.cache import Cache, digest
from grader.grading.catalog import catalog_suite, names_of_tests
from grader.grading.report import Failure
from grader.grading.tasks import Tasks
from grader.submission.solution import Solution

# A pass's file is named by the start of its key. So there are at most 4,096, and none is evicted.
_NAME_CHARS = 3
_GRADING_PACKAGES = ("course", "environments", "grading", "sandbox", "submission")


@dataclass(frozen=True)
class _Pass:
    key: str
    seconds: float
    allowed_seconds: float
    """What the run raised the submission's limit to. 0 if it did not."""


def kept_or_graded(
    tasks: Tasks, solution: Solution, runtime: str, grade: Callable[[], Failure | None]
) -> Failure | None:
    """The dependency's first problem. A kept pass costs the submission the time that it took."""
    if _shares_our_files(runtime) or (folder := _own_folder()) is None:
        return grade()
    clock = tasks.clock
    limit, used = clock.limit_seconds, clock.used_seconds
    causes = _causes(tasks, solution)
    key = digest([causes, limit, runtime, _INSTALLATION])
    cache = Cache(key[:_NAME_CHARS], _Pass, folder)
    kept = cache.read()
    if kept and kept.key == key and used + kept.seconds < max(limit, kept.allowed_seconds):
        clock.allow(kept.allowed_seconds)
        clock.charge(kept.seconds)
        return None
    problem = grade()
    # The causes differ if an import timed out, and the solution's demos were left out.
    if problem is None and not clock.overrun and _causes(tasks, solution) == causes:
        allowed = clock.limit_seconds if clock.limit_seconds > limit else 0
        cache.write(_Pass(key, clock.used_seconds - used, allowed))
    return problem


def _shares_our_files(runtime: str) -> bool:
    """Graded code then runs as this user, and could write itself a pass."""
    return runtime == "process" and os.geteuid() != 0


def _own_folder() -> Path | None:
    """None if another user, such as the one that graded code runs as, could put a pass in it."""
    with contextlib.suppress(OSError):
        make_layout()
        folder = root() / "passes"
        statuses = (folder.lstat(), folder.parent.lstat())
        if all(s.st_uid == os.geteuid() and not s.st_mode & stat.S_IWOTH for s in statuses):
            return folder
    return None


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


def _installation() -> str:
    """It changes with Python, with the grader's own code, and when a library is installed."""
    paths = [path for path in sys.path if path.endswith("-packages") and os.path.isdir(path)]
    for package in _GRADING_PACKAGES:
        for folder, _, names in os.walk(Path(grader.__file__).with_name(package)):
            paths += [os.path.join(folder, name) for name in names if name.endswith(".py")]
    return digest([sys.version, {path: os.stat(path).st_mtime_ns for path in paths}])


# Taken at the start: after an upgrade, the files no longer tell of the code that is running.
_INSTALLATION = _installation()
