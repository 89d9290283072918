"""Keeping a run on one core.

The host and the two workers take turns, so a second core gains them nothing, and waking one costs
more than most calls do.
"""

import contextlib
import os
import threading
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

_runs: Counter[int] = Counter()
_lock = threading.Lock()


@contextlib.contextmanager
def claim_core() -> Iterator[int | None]:
    """The one that this process uses least or, of equals, where the kernel has put this thread."""
    try:
        current = int(Path("/proc/thread-self/stat").read_text().rpartition(")")[2].split()[36])
    except OSError:
        yield None
        return
    with _lock:
        core = min(os.sched_getaffinity(0), key=lambda core: (_runs[core], core != current))
        _runs[core] += 1
    try:
        yield core
    finally:
        with _lock:
            _runs[core] -= 1


@contextlib.contextmanager
def staying_on(core: int | None) -> Iterator[None]:
    """Start no thread and no container in here: it would stay on that core for good."""
    if core is None:
        yield
        return
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {core})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)
