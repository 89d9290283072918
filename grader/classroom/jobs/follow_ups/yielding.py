"""A pool whose work can be stopped before and during each run of a student's code."""

import contextlib
import time
from collections.abc import Callable, Iterator

from grader.sandbox.host.container import Container
from grader.sandbox.host.pool import Kind, Lease, Pool
from grader.sandbox.protocol.frames import Frame
from grader.sandbox.protocol.messages import FromRunner, Task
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

    def container(self) -> Container:
        if self._container is None:
            self._container = _YieldingContainer(self._pool.runtime, self._kind, self._should_stop)
        return self._container

    def hand_over(self, task: Task) -> None:
        if self._should_stop():
            raise GaveWay
        super().hand_over(task)


class _YieldingContainer(Container):
    def __init__(self, runtime: Runtime, kind: Kind, should_stop: Callable[[], bool]) -> None:
        super().__init__(runtime, kind.with_pytest, kind.environment)
        self._should_stop = should_stop
        self._asked_at = time.monotonic()

    def receive(self, on_tick: Callable[[], None]) -> Frame[FromRunner]:
        def ask_and_tick() -> None:
            self._ask_now_and_then()
            on_tick()

        self._ask_now_and_then()
        return super().receive(ask_and_tick)

    def _ask_now_and_then(self) -> None:
        if time.monotonic() - self._asked_at >= _ASK_SECONDS:
            if self._should_stop():
                raise GaveWay
            self._asked_at = time.monotonic()
