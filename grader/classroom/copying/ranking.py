"""Runs a comparison in a child process, where it takes no turns with the threads that grade."""

import os

from grader.errors import UsageError
from grader.similarity.results import Comparison
from grader.similarity.works import Task, Work
from grader.submission.limited import Limit, TooCostlyError, limited

_LIMIT = Limit(cpu_seconds=1800, mebibytes=8192)
_NICENESS = 12


def ranked(task: Task, works: list[Work]) -> Comparison:
    try:
        return limited(_LIMIT, _compare, task, works)
    except TooCostlyError as error:
        raise UsageError(
            f"It needs more than {_LIMIT.cpu_seconds / 60:g} minutes or "
            f"{_LIMIT.mebibytes / 1024:g} GiB. Try it with fewer other courses."
        ) from error


def _compare(task: Task, works: list[Work]) -> Comparison:
    # Only this child loads NumPy, which makes it too large to be used again.
    from grader.similarity.comparing import MAX_PAIRS, compare

    os.nice(_NICENESS)
    return compare(task, works, max(MAX_PAIRS, len({work.owners for work in works})))
