"""The course in use lives in the database, so that every process has the same one.

A server offers what it finds on disk. A worker accepts that if each reference passes. An upload
that passes is only proposed, unless the course has no version yet.
"""

import logging
import threading
from collections.abc import Callable
from pathlib import Path

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session, sessionmaker, undefer

from grader.classroom.courses import proposals
from grader.classroom.courses.data import StoredData
from grader.classroom.courses.holds import reason_to_hold
from grader.classroom.courses.stored import latest_of_the_folder, latest_offer, packed, unpacked
from grader.classroom.storage.database import lock_for_writing
from grader.classroom.storage.queue import Queue
from grader.classroom.storage.scope import offering_of
from grader.classroom.storage.tables import Origin, Review, StoredCourse
from grader.course.briefs import check_briefs
from grader.course.loading import course_from
from grader.course.model import Course
from grader.errors import CourseError, NoVersionError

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
            raise NoVersionError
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
            offered = StoredCourse(
                files=packed(course), version=course.version, review=Review.PENDING
            )
        except (CourseError, OSError) as error:
            offered = StoredCourse(version="", review=Review.REFUSED, problem=str(error))
            _log.error("course refused", extra={"problem": offered.problem})
        with self._sessions.begin() as db:
            lock_for_writing(db, "course")
            last = latest_of_the_folder(db)
            # What was refused is tried again, unless an upload has taken its place since.
            is_refused = last and last.review == Review.REFUSED and last is latest_offer(db)
            if last and _is_the_same(last, offered) and not is_refused:
                return
            db.add(offered)
            db.flush()
            if offered.review == Review.PENDING:
                self._queue.add_course_review(db, offered.id)
        self._queue.wake()

    def offered(self, offer_id: int) -> Course:
        with self._sessions() as db:
            return unpacked(db.get_one(StoredCourse, offer_id), self._data.read)

    def is_archived(self) -> bool:
        with self._sessions() as db:
            return offering_of(db).archived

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
            again = "Edit it, or restart," if offered.origin == Origin.FOLDER else "Upload it anew"
            problem = f"It could not be checked: {error}. {again} to try again."
        review = Review.REFUSED
        with self._sessions.begin() as db:
            lock_for_writing(db, "course")
            if db.scalar(select(StoredCourse.review).filter_by(id=offer_id)) != Review.PENDING:
                return
            if not problem:
                review, problem = self._take_up(db, offered)
            its_row = update(StoredCourse).filter_by(id=offer_id)
            db.execute(its_row.values(review=review, problem=problem))
        facts = {"version": offered.version, "problem": problem}
        _log.log(logging.ERROR if problem else logging.INFO, f"course {review}", extra=facts)

    def _take_up(self, db: Session, sound: StoredCourse) -> tuple[Review, str]:
        course = unpacked(sound)
        current = self.current(db) if db.scalar(_LAST_ACCEPTED) else None
        if sound.origin == Origin.FOLDER:
            reason = reason_to_hold(db, current, course) if current else ""
            return Review.HELD if reason else Review.ACCEPTED, reason
        if current is None:
            proposals.make_drafts(db, None, course)
            return Review.ACCEPTED, ""
        proposals.start_audits(db, self._queue, current, course)
        return Review.PROPOSED, ""


def _is_the_same(one: StoredCourse, other: StoredCourse) -> bool:
    """Files that do not load have no version."""
    return one.version == other.version and bool(one.version or one.problem == other.problem)
