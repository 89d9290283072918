"""A pool whose work can be stopped before and during each run of a student's code."""

import contextlib
import time
from collections.abc import Callable, Iterator

from grader.sandbox.host.container import Container
from grader.sandbox.host.pool import Lease, Pool
from grader.sandbox.host.templates import Kind
from grader.sandbox.protocol.messages import Task
from grader.sandbox.runtimes.base import Runtime
from grader.sandbox.runtimes.environment import BARE, Environment

_ASK_SECONDS = 0.5


class GaveWay(BaseException):
    """Like a cancellation, it is no `Exception`, which grading would report as its own fault."""


class YieldingPool(Pool):
    def __init__(self, runtime: Runtime, should_stop: Callable[[], bool]) -> None:
        super().__init__(runtime)
        self._should_stop = should_stop

    @contextlib.contextmanager
    def student(
        self, with_pytest: bool = False, environment: Environment = BARE
    ) -> Iterator[Lease]:
        lease = _YieldingLease(self, Kind(False, with_pytest, environment), self._should_stop)
        try:
            yield lease
        finally:
            lease.discard()


class _YieldingLease(Lease):
    def __init__(self, pool: Pool, kind: Kind, should_stop: Callable[[], bool]) -> None:
        super().__init__(pool, kind)
        self._should_stop = should_stop
        self._asked_at = time.monotonic()

    def container(self) -> Container:
        container = super().container()
        container.interrupt = self._ask_now_and_then
        return container

    def hand_over(self, task: Task) -> None:
        self._ask()
        super().hand_over(task)

    def _ask_now_and_then(self) -> None:
        if time.monotonic() - self._asked_at >= _ASK_SECONDS:
            self._ask()

    def _ask(self) -> None:
        if self._should_stop():
            raise GaveWay
        self._asked_at = time.monotonic()
