"""Work that staff ask for, and the workers."""

from datetime import datetime

from sqlalchemy import (
    ForeignKey,
    Index,
    String,
    Text,
)
from sqlalchemy.orm import Mapped, mapped_column, relationship

from grader.classroom.storage.tables.base import NEW_IDS_ONLY, InCourse, Table, now
from grader.classroom.storage.tables.submissions import Submission
from grader.grading.report import Status


class Regrade(InCourse):
    __tablename__ = "regrades"
    __table_args__ = (Index(None, "course_id", "module"), NEW_IDS_ONLY)

    id: Mapped[int] = mapped_column(primary_key=True)
    module: Mapped[str] = mapped_column(String(100))
    started_at: Mapped[datetime] = mapped_column(default=now)
    total: Mapped[int] = mapped_column(default=0)
    done: Mapped[int] = mapped_column(default=0)
    errors: Mapped[int] = mapped_column(default=0)
    cancelled: Mapped[bool] = mapped_column(default=False)


class RegradeItem(Table):
    __tablename__ = "regrade_items"
    __table_args__ = (Index(None, "regrade_id", "moved", "position"),)

    regrade_id: Mapped[int] = mapped_column(ForeignKey("regrades.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    submission_id: Mapped[str] = mapped_column(ForeignKey("submissions.id"), index=True)
    tries: Mapped[int] = mapped_column(default=0)
    moved: Mapped[bool] = mapped_column(default=False)
    old_score: Mapped[float | None]
    new_score: Mapped[float | None]
    old_grade: Mapped[float | None]
    new_grade: Mapped[float | None]

    submission: Mapped[Submission] = relationship(lazy="joined")


class RegradeEffect(Table):
    """What the regrade of one submission changed for one of its owners, if anything."""

    __tablename__ = "regrade_effects"

    regrade_id: Mapped[int] = mapped_column(ForeignKey("regrades.id"), primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True, index=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    submission_id: Mapped[str] = mapped_column(ForeignKey("submissions.id"), index=True)
    old_status: Mapped[Status | None]
    new_status: Mapped[Status | None]
    old_score: Mapped[float | None]
    new_score: Mapped[float | None]
    old_grade: Mapped[float | None]
    new_grade: Mapped[float | None]


class StoredAudit(InCourse):
    __tablename__ = "audits"
    __table_args__ = (Index(None, "course_id", "module"), NEW_IDS_ONLY)

    id: Mapped[int] = mapped_column(primary_key=True)
    module: Mapped[str] = mapped_column(String(100))
    course_version: Mapped[str] = mapped_column(String(64))
    document: Mapped[str | None] = mapped_column(Text)


class Heartbeat(Table):
    """A worker's sign of life. If it is not renewed in time, others take the worker's jobs."""

    __tablename__ = "heartbeats"

    name: Mapped[str] = mapped_column(String(100), primary_key=True)
    runtime: Mapped[str] = mapped_column(String(20))
    slots: Mapped[int]
    alive_until: Mapped[datetime]
