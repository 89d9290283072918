"""Calls from a catalog's threads. Each runs in a thread on the other side, so that they overlap.

Were they to take turns, a test of thread safety could not fail.
"""

import itertools
import threading
import time
from collections.abc import Callable
from typing import Any

from ..values.names import library

_STEP_SECONDS = 0.001
_WAIT_FOR_ROOM_SECONDS = 2


def in_its_thread(request: Callable[..., Any], action: str, operands: Any, name: str) -> Any:
    job = request("spawn", threading.get_ident(), action, operands, name=name)
    while not (ended := request("join", job, name=name)):
        time.sleep(0)
    return ended[0]


def start_when_there_is_room(max_tasks: int) -> None:
    """A catalog may start a thousand short threads, of which only so many can run at once."""
    start = threading.Thread.start

    def start_in_turn(thread: threading.Thread) -> None:
        give_up = time.monotonic() + _WAIT_FOR_ROOM_SECONDS
        while threading.active_count() > max_tasks * 3 // 4 and time.monotonic() < give_up:
            time.sleep(_STEP_SECONDS)
        start(thread)

    threading.Thread.start = start_in_turn  # type: ignore[method-assign, assignment]


class Workers:
    """One for each thread of the other side's, since a lock may remember who holds it."""

    def __init__(self, max_tasks: int) -> None:
        self._max_tasks = max_tasks
        self._numbers = itertools.count()
        self._workers: dict[int, Any] = {}
        self._jobs: dict[int, Any] = {}

    def spawn(self, thread: int, work: Callable[[], Any]) -> int:
        if thread not in self._workers:
            busy = {owner for owner, _ in self._jobs.values()}
            idle = [each for each in self._workers if each not in busy]
            is_full = len(self._workers) >= self._max_tasks * 3 // 4 and idle
            new = library("concurrent.futures").ThreadPoolExecutor
            self._workers[thread] = self._workers.pop(idle[0]) if is_full else new(1)
        self._jobs[number := next(self._numbers)] = thread, self._workers[thread].submit(work)
        return number

    def join(self, number: int) -> tuple[Any, ...]:
        """The result, if there is one soon."""
        _, future = self._jobs[number]
        library("concurrent.futures").wait([future], _STEP_SECONDS)
        return (self._jobs.pop(number)[1].result(),) if future.done() else ()
