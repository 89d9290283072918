"""Takes follow-ups one at a time, on a thread and in containers of their own.

So they hold none of the worker's slots and none of its spare containers. They stop, to be begun
again later, whenever a submission waits or half of the slots are grading.
"""

import contextlib
import threading
from collections.abc import Callable, Collection, Iterator

from sqlalchemy import exists, select

from grader.classroom.courses.stored import in_use_and_pending
from grader.classroom.jobs import heartbeats
from grader.classroom.jobs.context import JobContexts
from grader.classroom.jobs.follow_ups.steps import take_next
from grader.classroom.jobs.periodic import PeriodicCallback
from grader.classroom.mistakes.planning import plan_signatures
from grader.classroom.service import Service
from grader.classroom.storage import follow_ups
from grader.classroom.storage.database import UNAVAILABLE
from grader.classroom.storage.tables import Offering, State, Submission
from grader.course.model import Course
from grader.sandbox.host.pool import Pool
from grader.sandbox.runtimes.base import Runtime

_LOOK_SECONDS = 0.4


class Background:
    def __init__(
        self,
        service: Service,
        runtime: Runtime,
        worker: str,
        is_ready: Callable[[Course], bool],
        stuck: Collection[int] = (),
    ) -> None:
        """`stuck` has the courses that cannot be built. Their submissions wait for no slot."""
        self._stuck = stuck
        self._slots = service.settings.workers
        self._worker = worker
        self._is_ready = is_ready
        self._sessions = service.sessions
        self._pool = Pool(runtime)
        self._pool.should_stop = self.must_give_way
        self._contexts = JobContexts(service, self._pool)
        self._grading: set[int] = set()
        """The threads that are grading a submission."""
        self._is_closing = False
        self._planned: dict[int, tuple[int, Course]] = {}
        """For each course that is ready: the version for which signatures have been planned."""

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        looking = PeriodicCallback("follow-ups", _LOOK_SECONDS, self._work)
        with contextlib.closing(self._pool), contextlib.closing(looking):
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
            with self._sessions() as db:
                ready = [
                    course_id
                    for course_id, (current, _) in in_use_and_pending(db).items()
                    if current and self._is_planned(course_id, current)
                ]
                key = follow_ups.next_course(db, ready, heartbeats.others(db, self._worker))
            if not (key and self._take_next(key)):
                return

    def _take_next(self, course_id: int) -> bool:
        try:
            return take_next(
                self._contexts.of(course_id), self._planned[course_id][1], self._worker
            )
        except Exception:
            with self._sessions() as db:
                if db.get(Offering, course_id):
                    raise
            return True  # The course has been deleted meanwhile.

    def _is_planned(self, course_id: int, current: int) -> bool:
        if course_id not in self._planned or self._planned[course_id][0] != current:
            context = self._contexts.of(course_id)
            with context.sessions.begin() as db:
                if not self._is_ready(course := context.courses.current(db)):
                    return False
                plan_signatures(db, course)
            self._planned[course_id] = current, course
        return True

    def must_give_way(self) -> bool:
        if self._is_closing or 2 * len(self._grading) >= self._slots:
            return True
        waits = Submission.state == State.QUEUED, Submission.course_id.not_in(list(self._stuck))
        try:
            with self._sessions() as db:
                return bool(db.scalar(select(exists().where(*waits))))
        except UNAVAILABLE:  # Raised during a run, this would spoil its report.
            return True
