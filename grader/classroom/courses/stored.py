"""Reads the versions of the course that are in the database."""

import msgspec
from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.classroom.storage.tables import StoredCourse
from grader.course.data import ReadData
from grader.course.loading import course_from
from grader.course.model import Course


def latest_offer(db: Session) -> StoredCourse | None:
    return db.scalar(select(StoredCourse).order_by(StoredCourse.id.desc()).limit(1))


def unpacked(stored: StoredCourse, read_data: ReadData | None = None) -> Course:
    files = msgspec.msgpack.decode(stored.files, type=dict[str, bytes])
    return course_from(files, read_data=read_data)
