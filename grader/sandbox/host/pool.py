"""Containers started ahead of need. The course's are used again; a student's never are."""

import contextlib
import copy
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Self

from grader.errors import RuntimeUnavailableError, SandboxError
from grader.sandbox.host.container import Container
from grader.sandbox.host.templates import FOR_CATALOGS, FOR_SOLUTIONS, KINDS_KEPT, Kind, Templates
from grader.sandbox.protocol.messages import Task
from grader.sandbox.runtimes import candidates
from grader.sandbox.runtimes.base import Runtime
from grader.sandbox.runtimes.environment import BARE, Environment

# Refilling waits this long, since starting a container would slow the sending of the report.
_REFILL_DELAY_SECONDS = 0.03
_ASK_SECONDS = 0.5


class GaveWay(BaseException):
    """Like a cancellation, it is no `Exception`, which grading would report as its own fault."""


class Pool:
    def __init__(self, runtime: Runtime, spares: int = 0, started: Templates | None = None) -> None:
        """Keeps `spares` containers ready for solutions, and for students' tests once any come."""
        self.runtime = runtime
        self.templates = started or Templates(runtime)
        self.should_stop: Callable[[], bool] = lambda: False
        """Is asked before and during each run of a student's code. A yes raises `GaveWay`."""
        self._spares = spares
        self._waiting: dict[Kind, list[Container]] = {}
        """The kind that was last used comes last."""
        self._lock = threading.Lock()
        self._refilling = threading.Lock()
        self._background = ThreadPoolExecutor(thread_name_prefix="containers")
        self._closed = threading.Event()
        self._owner: int | None = None

    @classmethod
    def open(cls, runtime_name: str, spares: int = 0, started: Templates | None = None) -> Self:
        """A pool on the first runtime that passes a self-test, warm for one grade.

        It takes over the templates that were `started` on the first one to try.
        """
        complaints = []
        for kind in candidates(runtime_name):
            try:
                if started and type(started.runtime) is kind:
                    return cls.tested(started.runtime, spares, started)
                return cls.tested(kind(), spares)
            except RuntimeUnavailableError as error:
                complaints.append(f"- {kind.name}: {error}")
        heading = "No runtime works here, and student code never runs without one."
        raise RuntimeUnavailableError("\n".join([heading, *complaints]))

    @classmethod
    def tested(cls, runtime: Runtime, spares: int = 0, started: Templates | None = None) -> Self:
        pool = cls(runtime, spares, started)
        try:
            pool._warm_up()
        except SandboxError as error:
            pool.close()
            raise RuntimeUnavailableError(f"{error}\n  {runtime.advice(str(error))}") from error
        return pool

    def apart(self, owner: int) -> Self:
        """A view of this pool, and of its limits, whose containers serve nobody else."""
        view = copy.copy(self)
        view._owner = owner
        return view

    def _warm_up(self) -> None:
        if not self.templates.is_starting(FOR_CATALOGS):
            self._fill(FOR_CATALOGS, 1)
        self._fill(FOR_SOLUTIONS, max(self._spares, 1))
        tested = self._waiting[FOR_SOLUTIONS][0]
        tested.start(Task(seed=0, trusted=True))
        tested.quit()

    @contextlib.contextmanager
    def course(
        self, with_pytest: bool = True, environment: Environment = BARE
    ) -> Iterator["Lease"]:
        """Lease a container for the course's code. One without pytest starts in half the time."""
        lease = Lease(self, kind := Kind(True, with_pytest, environment, self._owner))
        try:
            yield lease
        except BaseException:
            lease.discard()
            raise
        if container := lease.release():
            self._keep(kind, container)

    @contextlib.contextmanager
    def student(
        self, with_pytest: bool = False, environment: Environment = BARE
    ) -> Iterator["Lease"]:
        """Lease a container for a student's code. It is destroyed afterwards."""
        lease = Lease(self, kind := Kind(False, with_pytest, environment, self._owner))
        try:
            lease.prepare()
            yield lease
        finally:
            lease.discard()
            if self._spares:
                with contextlib.suppress(RuntimeError):  # The pool has closed meanwhile.
                    self._background.submit(self._refill, kind)

    def _refill(self, kind: Kind) -> None:
        time.sleep(_REFILL_DELAY_SECONDS)
        with contextlib.suppress(SandboxError):  # The next lease meets the fault, and reports it.
            if not self.templates.is_starting(kind):  # That would hold up the other kinds.
                self._fill(kind, self._spares)

    def _fill(self, kind: Kind, count: int) -> None:
        # Containers start outside the main lock, since a run may be waiting for that lock.
        with self._refilling:
            while not self._closed.is_set() and len(self._waiting.get(kind, ())) < count:
                self._keep(kind, self.templates.container(kind))

    def _keep(self, kind: Kind, container: Container) -> None:
        with self._lock:
            self._waiting[kind] = [*self._waiting.pop(kind, ()), container]
            self._keep_only(0 if self._closed.is_set() else KINDS_KEPT)

    def _keep_only(self, kinds: int) -> None:
        while len(self._waiting) > kinds:
            for container in self._waiting.pop(next(iter(self._waiting))):
                self.dispose(container)

    def take(self, kind: Kind) -> Container | None:
        with self._lock:
            waiting = self._waiting.get(kind)
            return waiting.pop(0) if waiting else None

    def dispose(self, container: Container) -> None:
        try:
            self._background.submit(container.close)
        except RuntimeError:  # The pool has closed meanwhile.
            container.close()

    def close(self) -> None:
        with self._refilling, self._lock:
            self._closed.set()
            self._keep_only(0)
        # In this order, a template ends with its last container, and so beside the others.
        self.templates.close()
        self._background.shutdown()


class Lease:
    """One side's hold on a container. If that container is spoiled, the lease gets another."""

    def __init__(self, pool: Pool, kind: Kind) -> None:
        self._pool = pool
        self._kind = kind
        self._container: Container | None = None
        self._was_waiting = False
        self._asked_at = 0.0
        self._task: Task

    def prepare(self) -> None:
        """Have the container, or its template, come up meanwhile."""
        if not self._pool.templates.is_starting(self._kind):
            self.container()

    def container(self) -> Container:
        """The leased container: a waiting one, or else a new one that is still coming up."""
        if self._container is None:
            taken = self._pool.take(kind := self._kind)
            self._container = taken or self._pool.templates.container(kind)
            self._container.interrupt = self._ask_now_and_then
            self._was_waiting = taken is not None
        return self._container

    def hand_over(self, task: Task) -> None:
        """Send the task without waiting, so that the other side's runner can start meanwhile."""
        self._task = task
        self._ask()
        self._retrying(lambda container: container.hand_over(task))

    def confined(self) -> Container:
        first = self.container()
        return self._retrying(
            lambda each: each.wait_until_confined() if each is first else each.start(self._task)
        )

    def _retrying(self, step: Callable[[Container], None]) -> Container:
        """Do a step, in another container if this one was spoiled earlier or died waiting."""
        while True:
            container = self.container()
            try:
                step(container)
            except SandboxError:
                self.discard()
                if not (container.used or self._was_waiting):
                    raise
            else:
                return container

    def _ask_now_and_then(self) -> None:
        if time.monotonic() - self._asked_at >= _ASK_SECONDS:
            self._ask()

    def _ask(self) -> None:
        if not self._kind.is_reusable and self._pool.should_stop():
            raise GaveWay
        self._asked_at = time.monotonic()

    def release(self) -> Container | None:
        container, self._container = self._container, None
        return container

    def discard(self) -> None:
        if container := self.release():
            self._pool.dispose(container)
