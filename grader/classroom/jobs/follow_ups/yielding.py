"""A pool whose work can be stopped whenever a student's code is about to be started."""

import contextlib
from collections.abc import Callable, Iterator

from grader.sandbox.host.pool import Kind, Lease, Pool
from grader.sandbox.protocol.messages import Task
from grader.sandbox.runtimes.base import Runtime
from grader.sandbox.runtimes.environment import BARE, Environment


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

    def hand_over(self, task: Task) -> None:
        if self._should_stop():
            raise GaveWay
        super().hand_over(task)
