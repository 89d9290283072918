"""Passing from a task's code into the bridge, and back."""

import contextlib
import sys
import threading
from collections.abc import Callable, Iterator
from time import thread_time

# The bridge's own frames must not count against the task's limit of recursion.
_HEADROOM = 600
_FRAMES_OF_A_CALL = 14


class Turn:
    """Held while the bridge works or waits, so that one thread at a time uses it.

    Calls nest strictly. A thread that has an answer therefore waits until every call that was made
    since its question has ended.
    """

    def __init__(self, on_take: Callable[[], None], on_give: Callable[[], None]) -> None:
        self._lock = threading.Condition(threading.RLock())
        self._on_take, self._on_give = on_take, on_give
        self._held = self._waiting = self._answering = 0
        self._since = 0.0
        self.inside: dict[int, int] = {}
        """The threads that hold the turn, or are answering a call."""
        self.depth = 0
        self.overhead = 0.0
        """The CPU time that the bridge has taken."""
        self.recursion_limit = 0
        """The task's own, while the turn is held."""

    @property
    def is_nested(self) -> bool:
        """Whether the bridge itself is calling, as it does to hash a key."""
        return self._held > 1

    def take(self, to_answer: int | None = None) -> None:
        """`to_answer` is the depth of the call that this thread has been answering."""
        self._lock.acquire()
        if to_answer is None:
            thread = threading.get_ident()
            self.inside[thread] = self.inside.get(thread, 0) + 1
        elif self.depth != to_answer:
            self._waiting += 1
            while self.depth != to_answer:
                self._lock.wait()
            self._waiting -= 1
        self._held += 1
        if self._held == 1:
            self._since = thread_time()
            limit = sys.getrecursionlimit()
            self.recursion_limit = limit - _FRAMES_OF_A_CALL * self._answering
            sys.setrecursionlimit(limit + _HEADROOM)
            self._on_take()
        self._answering -= to_answer is not None

    def give(self, to_answer: bool = False) -> None:
        self._answering += to_answer
        self._held -= 1
        if not to_answer:
            self.inside[thread := threading.get_ident()] -= 1
            if not self.inside[thread]:
                del self.inside[thread]
        if self._held == 0:
            self._on_give()
            self.count()
            try:
                sys.setrecursionlimit(self.recursion_limit + _FRAMES_OF_A_CALL * self._answering)
            except RecursionError:
                sys.setrecursionlimit(sys.getrecursionlimit() - _HEADROOM + _FRAMES_OF_A_CALL)
        if self._waiting:
            self._lock.notify_all()
        self._lock.release()

    @contextlib.contextmanager
    def as_overhead(self) -> Iterator[None]:
        """For work of the bridge's that must be done without the turn."""
        is_counted, start = self._held > 0, thread_time()
        try:
            yield
        finally:
            self.overhead += 0 if is_counted else thread_time() - start

    def count(self) -> float:
        before, self._since = self._since, thread_time()
        if self._since > before:
            self.overhead += self._since - before
        return self.overhead
