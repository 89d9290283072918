"""Reads the versions of the course that are in the database."""

from collections import defaultdict

import msgspec
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from grader.classroom.storage.tables import Offering, Review, StoredCourse
from grader.course.data import ReadData
from grader.course.loading import course_from
from grader.course.model import Course

_NEWEST = (
    select(StoredCourse.course_id, StoredCourse.review, func.max(StoredCourse.id))
    .join(Offering)
    .where(~Offering.archived)
    .group_by(StoredCourse.course_id, StoredCourse.review)
)


def latest_offer(db: Session) -> StoredCourse | None:
    return db.scalar(select(StoredCourse).order_by(StoredCourse.id.desc()).limit(1))


def in_use_and_pending(db: Session) -> dict[int, tuple[int | None, int | None]]:
    """For each course that is not archived: the version in use, and an offer that awaits review."""
    newest: dict[int, dict[Review, int]] = defaultdict(dict)
    for course_id, review, key in db.execute(_NEWEST):
        newest[course_id][review] = key
    return {
        course_id: (
            ids.get(Review.ACCEPTED),
            last if (last := max(ids.values())) == ids.get(Review.PENDING) else None,
        )
        for course_id, ids in newest.items()
    }


def unpacked(stored: StoredCourse, read_data: ReadData | None = None) -> Course:
    files = msgspec.msgpack.decode(stored.files, type=dict[str, bytes])
    return course_from(files, read_data=read_data)
