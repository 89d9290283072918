"""Builds a worker's packages and data, on a thread of its own, so that no grade waits for it."""

import contextlib
import logging
import threading
import time

from sqlalchemy.exc import NoResultFound

from grader.classroom.courses.stored import in_use_and_pending
from grader.classroom.service import Classroom, Service
from grader.classroom.storage.tables import Review
from grader.course.model import Course
from grader.environments.building import build, needs_building
from grader.errors import GraderError, NoVersionError
from grader.sandbox.runtimes.base import Runtime

# The course in use is looked at this often, in case it failed or someone has cleared the cache.
_AGAIN_SECONDS = 30
# A worker that was still building may have passed the review over, and then have stopped.
_REVIEW_AGAIN_SECONDS = 300

_log = logging.getLogger(__name__)


class Builder:
    def __init__(self, service: Service, runtime: Runtime) -> None:
        self._service = service
        self._runtime = runtime
        self._built: set[str] = set()
        self._due: dict[tuple[int, Review], float] = {}
        """When each version is next looked at."""
        self.stuck: set[int] = set()
        """The courses whose version in use could not be built."""
        self._progress = threading.Condition()

    def is_ready(self, course: Course) -> bool:
        return course.digest in self._built or not needs_building(course)

    def wait(self, seconds: float) -> bool:
        """Until something has been built. False if the time ran out first."""
        with self._progress:
            return self._progress.wait(seconds)

    def look(self) -> None:
        with self._service.sessions() as db:
            versions = in_use_and_pending(db)
        for course_id, (current, _) in versions.items():
            if current and self._is_due((current, Review.ACCEPTED), _AGAIN_SECONDS):
                with contextlib.suppress(NoResultFound, NoVersionError):  # It has been deleted.
                    self._build_current(self._service.classroom(course_id), current)
        for course_id, (_, pending) in versions.items():
            for offer in pending:
                if self._is_due((offer, Review.PENDING), _REVIEW_AGAIN_SECONDS):
                    with contextlib.suppress(NoResultFound):  # It has been discarded.
                        self._build_offer(self._service.classroom(course_id), offer)

    def _build_current(self, classroom: Classroom, current: int) -> None:
        with classroom.sessions() as db:
            course = classroom.courses.current(db)
        problem = self._build(classroom, course)
        if problem or classroom.id in self.stuck:
            classroom.courses.note_progress(current, problem, Review.ACCEPTED)
        if problem:
            _log.error("cannot build the course in use", extra={"problem": problem})
            self.stuck.add(classroom.id)
        else:
            self.stuck.discard(classroom.id)

    def _is_due(self, key: tuple[int, Review], then_seconds: float) -> bool:
        if is_due := time.monotonic() >= self._due.get(key, 0):
            self._due[key] = time.monotonic() + then_seconds
        return is_due

    def _build_offer(self, classroom: Classroom, offer_id: int) -> None:
        """Its review has been passed over meanwhile, and is queued again."""
        courses = classroom.courses
        if not needs_building(course := courses.offered(offer_id)):
            return
        if problem := self._build(classroom, course, offer_id):
            courses.review(offer_id, lambda _: problem)
            return
        with classroom.sessions.begin() as db:
            classroom.queue.add_course_review(db, offer_id, again=True)
        classroom.queue.wake()

    def _build(self, classroom: Classroom, course: Course, offer_id: int | None = None) -> str:
        def say(step: str) -> None:
            self._built.discard(course.digest)
            _log.info("building", extra={"version": course.version, "step": step})
            if offer_id:
                classroom.courses.note_progress(offer_id, step, Review.PENDING)

        try:
            build(course, self._runtime, say)
        except GraderError as error:
            return str(error)
        self._built.add(course.digest)
        with self._progress:
            self._progress.notify_all()
        return ""
