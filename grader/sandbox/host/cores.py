"""Keeping a run on one core.

The host and the two runners take turns, so a second core gains them nothing, and waking one costs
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
    """Take the core that has the fewest runs, preferring the one that this thread is on."""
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
def pinned_to(core: int | None) -> Iterator[None]:
    """Pin this thread to a core. A thread or container started meanwhile would stay pinned."""
    if core is None:
        yield
        return
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {core})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)
