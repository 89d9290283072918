"""Reads the versions of the course that are in the database."""

from collections import defaultdict

import msgspec
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from grader.classroom.storage.tables import Offering, Origin, Review, StoredCourse
from grader.course.data import ReadData
from grader.course.loading import course_from
from grader.course.model import Course

IS_PROPOSAL = (StoredCourse.origin != Origin.FOLDER) & (StoredCourse.review != Review.ACCEPTED)

_LATEST = select(StoredCourse).order_by(StoredCourse.id.desc()).limit(1)
_NEWEST = (
    select(
        StoredCourse.course_id, StoredCourse.review, StoredCourse.origin, func.max(StoredCourse.id)
    )
    .join(Offering)
    .where(~Offering.archived)
    .group_by(StoredCourse.course_id, StoredCourse.review, StoredCourse.origin)
)


def latest_offer(db: Session) -> StoredCourse | None:
    """An upload counts only once it is published."""
    return db.scalar(_LATEST.where(~IS_PROPOSAL))


def latest_of_the_folder(db: Session) -> StoredCourse | None:
    return db.scalar(_LATEST.filter_by(origin=Origin.FOLDER))


def in_use(db: Session) -> StoredCourse | None:
    return db.scalar(_LATEST.filter_by(review=Review.ACCEPTED))


def proposal(db: Session) -> StoredCourse | None:
    """The upload that has been neither published nor discarded. A course has at most one."""
    return db.scalar(_LATEST.where(IS_PROPOSAL).execution_options(populate_existing=True))


def in_use_and_pending(db: Session) -> dict[int, tuple[int | None, list[int]]]:
    """For each course that is not archived: the version in use, and those that await review."""
    newest: dict[int, dict[int, tuple[Review, Origin]]] = defaultdict(dict)
    for course_id, review, origin, key in db.execute(_NEWEST):
        newest[course_id][key] = review, origin
    return {course_id: _in_use_and_pending(rows) for course_id, rows in newest.items()}


def _in_use_and_pending(rows: dict[int, tuple[Review, Origin]]) -> tuple[int | None, list[int]]:
    accepted = [key for key, (review, _) in rows.items() if review == Review.ACCEPTED]
    of_the_folder = [key for key, (_, origin) in rows.items() if origin == Origin.FOLDER]
    last = max([*accepted, *of_the_folder], default=0)
    pending = [
        key
        for key, (review, origin) in rows.items()
        if review == Review.PENDING and (origin != Origin.FOLDER or key == last)
    ]
    return max(accepted, default=None), pending


def packed(course: Course) -> bytes:
    return msgspec.msgpack.encode(course.files, order="sorted")


def files_in(blob: bytes) -> dict[str, bytes]:
    return msgspec.msgpack.decode(blob, type=dict[str, bytes]) if blob else {}


def unpacked(stored: StoredCourse, read_data: ReadData | None = None) -> Course:
    return course_from(files_in(stored.files), read_data=read_data)
