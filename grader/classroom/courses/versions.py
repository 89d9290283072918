"""The course in use lives in the database, so that every process has the same one.

A server offers what it finds on disk. A worker accepts that if each reference passes.
"""

import logging
import threading
from collections.abc import Callable
from pathlib import Path

import msgspec
from sqlalchemy import func, select, update
from sqlalchemy.orm import Session, sessionmaker, undefer

from grader.classroom.courses.data import StoredData
from grader.classroom.courses.holds import reason_to_hold
from grader.classroom.courses.stored import latest_offer, unpacked
from grader.classroom.storage.database import lock
from grader.classroom.storage.queue import Queue
from grader.classroom.storage.tables import Review, StoredCourse
from grader.course.briefs import check_briefs
from grader.course.loading import course_from
from grader.course.model import Course
from grader.errors import CourseError

_LAST_ACCEPTED = select(func.max(StoredCourse.id)).filter_by(review=Review.ACCEPTED)

_log = logging.getLogger(__name__)


class CourseVersions:
    def __init__(self, sessions: sessionmaker[Session], queue: Queue) -> None:
        self._sessions = sessions
        self._queue = queue
        self._data = StoredData(sessions)
        self._loaded: tuple[int, Course] | None = None
        self._loading = threading.Lock()

    @property
    def last_seen(self) -> Course:
        """The course as this process last read it, for code that must not ask the database."""
        assert self._loaded is not None
        return self._loaded[1]

    def any_accepted(self, db: Session) -> bool:
        return self._loaded is not None or db.scalar(_LAST_ACCEPTED) is not None

    def current(self, db: Session) -> Course:
        key = db.scalar(_LAST_ACCEPTED)
        if key is None:
            raise CourseError("No course has been accepted yet.")
        loaded = self._loaded
        if loaded is None or loaded[0] != key:
            stored = db.get_one(StoredCourse, key, options=[undefer(StoredCourse.files)])
            with self._loading:
                if (loaded := self._loaded) is None or loaded[0] != key:
                    loaded = self._loaded = key, unpacked(stored, self._data.read)
        return loaded[1]

    def offer(self, files: dict[str, bytes], folder: Path) -> None:
        try:
            course = check_briefs(course_from(files, folder), folder)
            self._data.store(course)
            packed = msgspec.msgpack.encode(course.files, order="sorted")
            offered = StoredCourse(files=packed, version=course.version, review=Review.PENDING)
        except (CourseError, OSError) as error:
            offered = StoredCourse(review=Review.REFUSED, problem=str(error))
            _log.error("course refused", extra={"problem": offered.problem})
        with self._sessions.begin() as db:
            lock(db, "course")
            last = latest_offer(db)
            if last and last.version == offered.version and last.review != Review.REFUSED:
                return
            db.add(offered)
            db.flush()
            if offered.review == Review.PENDING:
                self._queue.add_course_review(db, offered.id)
        self._queue.wake()

    def offered(self, offer_id: int) -> Course:
        with self._sessions() as db:
            return unpacked(db.get_one(StoredCourse, offer_id), self._data.read)

    def note_progress(self, offer_id: int, step: str, review: Review) -> None:
        with self._sessions.begin() as db:
            db.execute(
                update(StoredCourse).filter_by(id=offer_id, review=review).values(problem=step)
            )

    def review(self, offer_id: int, first_problem: Callable[[Course], str | None]) -> None:
        """`first_problem` gives None if it cannot tell yet."""
        with self._sessions() as db:
            offered = db.get_one(StoredCourse, offer_id)
            db.refresh(offered, ["files"])
        try:
            if offered.review != Review.PENDING:
                return
            if (problem := first_problem(unpacked(offered, self._data.read))) is None:
                return
        except CourseError as error:
            problem = str(error)
        except Exception as error:
            problem = f"It could not be checked: {error}. Edit it, or restart, to try again."
        review = Review.REFUSED if problem else Review.ACCEPTED
        with self._sessions.begin() as db:
            lock(db, "course")
            if not problem and db.scalar(_LAST_ACCEPTED):
                problem = reason_to_hold(db, self.current(db), unpacked(offered))
                review = Review.HELD if problem else review
            undecided = update(StoredCourse).filter_by(id=offer_id, review=Review.PENDING)
            db.execute(undecided.values(review=review, problem=problem))
        facts = {"version": offered.version, "problem": problem}
        _log.log(logging.ERROR if problem else logging.INFO, f"course {review}", extra=facts)
