"""What students send, and its results."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, Index, String, Text, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from grader.classroom.storage.tables.base import InCourse, Table, now
from grader.classroom.storage.tables.comments import Comment
from grader.classroom.storage.tables.people import User
from grader.grading.report import Status


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"


class Submission(InCourse):
    __tablename__ = "submissions"
    __table_args__ = (
        UniqueConstraint("user_id", "idempotency_key"),
        Index(None, "user_id", "module", "received_at"),
        Index(None, "course_id", "received_at"),
        Index(None, "course_id", "module", "received_at"),
        Index(None, "state", "course_id"),
        Index(None, "status", "course_id", "received_at"),
    )

    id: Mapped[str] = mapped_column(String(32), primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    """Who sent it."""
    sender_is_erased: Mapped[bool] = mapped_column(default=False)
    """Then a teammate stands in for them."""
    module: Mapped[str] = mapped_column(String(100))
    ref_deps: Mapped[bool]
    seed: Mapped[int]
    idempotency_key: Mapped[str | None] = mapped_column(String(200))
    received_at: Mapped[datetime] = mapped_column(default=now)
    state: Mapped[State] = mapped_column(default=State.QUEUED)
    priority: Mapped[int] = mapped_column(default=0)
    tries: Mapped[int] = mapped_column(default=0)

    # Copied from the current result, so that lists need not read reports.
    status: Mapped[Status | None]
    score: Mapped[float | None]
    own_tests: Mapped[float | None]
    """The share of the mutants that its own tests kill, if they miss the bar."""
    graded_by: Mapped[str | None] = mapped_column(String(32))
    """A digest of the course's files that bore on it. None if an earlier release graded it."""
    assisted: Mapped[bool] = mapped_column(default=False)
    blocked_on: Mapped[str] = mapped_column(Text, default="")

    user: Mapped[User] = relationship(lazy="joined")
    owners: Mapped[list["Owner"]] = relationship(order_by="Owner.user_id")
    files: Mapped[list["SubmittedFile"]] = relationship(order_by="SubmittedFile.position")
    results: Mapped[list["Result"]] = relationship(order_by="Result.id")
    comments: Mapped[list["Comment"]] = relationship(order_by="Comment.id")


UNFINISHED = Submission.state.in_((State.QUEUED, State.RUNNING))


class Owner(Table):
    """Someone for whom a submission counts: its sender, and their team as it stood then."""

    __tablename__ = "owners"

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    submission_id: Mapped[str] = mapped_column(
        ForeignKey("submissions.id"), primary_key=True, index=True
    )

    user: Mapped[User] = relationship(lazy="joined")


class SubmittedFile(Table):
    """The exact bytes that were sent."""

    __tablename__ = "submitted_files"

    submission_id: Mapped[str] = mapped_column(ForeignKey("submissions.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(Text)
    content: Mapped[bytes]


class Result(Table):
    """A submission's report. A regrade adds another, and the last one counts."""

    __tablename__ = "results"

    id: Mapped[int] = mapped_column(primary_key=True)
    submission_id: Mapped[str] = mapped_column(ForeignKey("submissions.id"), index=True)
    graded_at: Mapped[datetime] = mapped_column(default=now)
    report: Mapped[str] = mapped_column(Text)
