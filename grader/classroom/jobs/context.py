"""What every job of one course works with."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from sqlalchemy.orm import Session, sessionmaker

from grader.classroom.service import Classroom, Service
from grader.classroom.storage.database import UNAVAILABLE
from grader.classroom.storage.tables import FIRST_COURSE
from grader.course.model import Course
from grader.environments.building import build
from grader.errors import GraderError
from grader.grading.engine import Grader
from grader.mutation.student_tests import scorer
from grader.sandbox.host.pool import Pool

T = TypeVar("T")

_log = logging.getLogger(__name__)


class JobContext:
    second_tries = threading.Lock()
    """Held by a second try, so that a submission that kills workers takes no other along."""

    def __init__(self, classroom: Classroom, pool: Pool) -> None:
        self.sessions = classroom.sessions
        self.courses = classroom.courses
        self.queue = classroom.queue
        self.pool = pool
        self._grader: Grader | None = None

    def grader(self, course: Course) -> Grader:
        grader = self._grader
        if grader is None or grader.course is not course:
            # A job begins only on a worker that is ready, but the course may have changed since.
            with contextlib.suppress(GraderError):  # Grading will then end as ERROR.
                build(course, self.pool.runtime, _log.info)
            grader = self._grader = Grader(course, self.pool, scorer)
        return grader

    def retry_transaction(self, transaction: Callable[[Session], T]) -> T:
        return retry_transaction(self.sessions, transaction)


class JobContexts:
    """One for each course, with containers of its own."""

    def __init__(self, service: Service, pool: Pool) -> None:
        self._service, self._pool = service, pool
        self._known: dict[int, JobContext] = {}

    def of(self, course_id: int) -> JobContext:
        if course_id not in self._known:
            # The containers that a pool starts with are the first course's.
            pool = self._pool if course_id == FIRST_COURSE else self._pool.apart(course_id)
            self._known.setdefault(course_id, JobContext(self._service.classroom(course_id), pool))
        return self._known[course_id]


def retry_transaction(sessions: sessionmaker[Session], transaction: Callable[[Session], T]) -> T:
    """Run and commit a transaction, again and again while the database is away or full."""
    while True:
        try:
            with sessions.begin() as db:
                return transaction(db)
        except UNAVAILABLE as error:
            _log.warning("waiting for the database", extra={"cause": str(error.orig)})
            time.sleep(1)
