"""Takes follow-ups one at a time, on a thread and in containers of their own.

So they hold none of the worker's slots and none of its spare containers. They stop, to be begun
again later, whenever a submission waits or half of the slots are grading.
"""

import contextlib
import threading
from collections.abc import Callable, Iterator

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from grader.classroom.jobs.context import JobContext
from grader.classroom.jobs.follow_ups.steps import take_next
from grader.classroom.jobs.periodic import PeriodicCallback
from grader.classroom.mistakes.planning import plan_signatures
from grader.classroom.service import Classroom
from grader.classroom.storage.database import UNAVAILABLE
from grader.classroom.storage.tables import State, Submission
from grader.sandbox.host.pool import Pool
from grader.sandbox.runtimes.base import Runtime

_LOOK_SECONDS = 0.4


class Background:
    def __init__(
        self,
        classroom: Classroom,
        runtime: Runtime,
        worker: str,
        is_ready: Callable[[Session], bool],
    ) -> None:
        self._slots = classroom.settings.workers
        self._worker = worker
        self._is_ready = is_ready
        self._context = JobContext(classroom, Pool(runtime))
        self._context.pool.should_stop = self.must_give_way
        self._grading: set[int] = set()
        """The threads that are grading a submission."""
        self._is_closing = False
        self._planned_version = ""

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        looking = PeriodicCallback("follow-ups", _LOOK_SECONDS, self._work)
        with contextlib.closing(self._context.pool), contextlib.closing(looking):
            try:
                yield
            finally:
                self._is_closing = True

    @contextlib.contextmanager
    def beside_a_grade(self) -> Iterator[None]:
        self._grading.add(threading.get_ident())
        try:
            yield
        finally:
            self._grading.discard(threading.get_ident())

    def _work(self) -> None:
        while not self.must_give_way():
            with self._context.sessions.begin() as db:
                if not self._is_ready(db):
                    return
                course = self._context.courses.current(db)
                if course.version != self._planned_version:
                    plan_signatures(db, course)
            self._planned_version = course.version
            if not take_next(self._context, course, self._worker):
                return

    def must_give_way(self) -> bool:
        if self._is_closing or 2 * len(self._grading) >= self._slots:
            return True
        try:
            with self._context.sessions() as db:
                return bool(db.scalar(select(exists().where(Submission.state == State.QUEUED))))
        except UNAVAILABLE:  # Raised during a run, this would spoil its report.
            return True
