"""Containers started ahead of need. The course's are used again; a student's never are."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Self

from grader.errors import RuntimeUnavailableError, SandboxError
from grader.sandbox.container import Container
from grader.sandbox.guest.messages import Job
from grader.sandbox.runtimes import candidates
from grader.sandbox.runtimes.base import Runtime


class Pool:
    def __init__(self, runtime: Runtime, spares: int = 0) -> None:
        """`spares` containers are kept waiting for students' code."""
        self.runtime = runtime
        self._spares = spares
        self._fresh: list[Container] = []
        self._course: list[Container] = []
        self._lock = threading.Lock()
        self._undertaker = ThreadPoolExecutor(thread_name_prefix="container-close")
        self._closed = False

    @classmethod
    def open(cls, runtime_name: str, spares: int = 0) -> Self:
        """A pool on the first runtime that passes a self-test, warm for one grade."""
        complaints = []
        for kind in candidates(runtime_name):
            try:
                return cls.tested(kind(), spares)
            except RuntimeUnavailableError as error:
                complaints.append(f"- {kind.name}: {error}")
        heading = "No runtime works here, and student code never runs without one."
        raise RuntimeUnavailableError("\n".join([heading, *complaints]))

    @classmethod
    def tested(cls, runtime: Runtime, spares: int = 0) -> Self:
        pool = cls(runtime, spares)
        try:
            pool._warm_up()
        except SandboxError as error:
            pool.close()
            raise RuntimeUnavailableError(f"{error}\n  {runtime.advice(str(error))}") from error
        return pool

    def _warm_up(self) -> None:
        self._course.append(Container(self.runtime, with_pytest=True))
        while len(self._fresh) < max(self._spares, 1):
            self._fresh.append(Container(self.runtime, with_pytest=False))
        tested = self._fresh[0]
        tested.start(Job(seed=0, trusted=True))
        tested.quit()

    @contextmanager
    def course(self) -> Iterator["Slot"]:
        slot = Slot(self, self._course, with_pytest=True)
        try:
            yield slot
        except BaseException:
            slot.discard()
            raise
        with self._lock:
            if not self._closed and (container := slot.release()):
                self._course.append(container)
        slot.discard()

    @contextmanager
    def student(self, with_pytest: bool = False) -> Iterator["Slot"]:
        slot = Slot(self, [] if with_pytest else self._fresh, with_pytest)
        try:
            yield slot
        finally:
            slot.discard()
            # Only now, so that a container's start does not compete with the grade for a core.
            with self._lock:
                while not self._closed and len(self._fresh) < self._spares:
                    self._fresh.append(Container(self.runtime, with_pytest=False))

    def take(self, waiting: list[Container]) -> Container | None:
        with self._lock:
            return waiting.pop(0) if waiting else None

    def dispose(self, container: Container) -> None:
        try:
            self._undertaker.submit(container.close)
        except RuntimeError:  # The pool has closed meanwhile.
            container.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            while waiting := self._fresh or self._course:
                self.dispose(waiting.pop())
        self._undertaker.shutdown()


class Slot:
    """One side's place in a run. It holds a container, and gets another if that one is spoiled."""

    def __init__(self, pool: Pool, waiting: list[Container], with_pytest: bool) -> None:
        self._pool = pool
        self._waiting = waiting
        self._with_pytest = with_pytest
        self._container: Container | None = None
        self._second_hand = False

    @property
    def container(self) -> Container:
        if self._container is None:
            taken = self._pool.take(self._waiting)
            self._container = taken or Container(self._pool.runtime, self._with_pytest)
            self._second_hand = taken is not None
        return self._container

    def start(self, job: Job) -> Container:
        """Start a worker. An earlier job may have spoiled the container, or it died waiting."""
        while True:
            container = self.container
            try:
                container.start(job)
            except SandboxError:
                self.discard()
                if not (container.used or self._second_hand):
                    raise
            else:
                return container

    def release(self) -> Container | None:
        container, self._container = self._container, None
        return container

    def discard(self) -> None:
        if container := self.release():
            self._pool.dispose(container)
