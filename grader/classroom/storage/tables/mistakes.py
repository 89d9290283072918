"""The class's mistakes, and the steps that find them."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, Index, String, Text
from sqlalchemy.orm import Mapped, mapped_column, relationship

from grader.classroom.storage.tables.base import NEW_IDS_ONLY, InCourse, Table


class Step(StrEnum):
    """What is worked out about a submission after its verdict."""

    LINE = "line"
    SIGNATURE = "signature"
    MUTANT = "mutant"
    KILLS = "kills"


class FollowUp(Table):
    """A step that a worker takes when it has no submission to grade, and then its result."""

    __tablename__ = "follow_ups"
    __table_args__ = (Index(None, "urgency", "dated"),)

    submission_id: Mapped[str] = mapped_column(ForeignKey("submissions.id"), primary_key=True)
    step: Mapped[Step] = mapped_column(primary_key=True)
    dated: Mapped[datetime]
    """The newest goes first. It is its submission's time, until it is sent to the back."""
    not_before: Mapped[datetime | None]
    urgency: Mapped[int]
    """0 once it is done."""
    worker: Mapped[str] = mapped_column(String(100), default="")
    tries: Mapped[int] = mapped_column(default=0)
    document: Mapped[str | None] = mapped_column(Text)


class StoredSignature(InCourse):
    """How a student's submission fails on the same inputs as everyone else's."""

    __tablename__ = "signatures"
    __table_args__ = (
        Index(
            "ix_signatures_group",
            "course_id",
            "module",
            "catalog",
            "key",
            "is_hole",
            "explained",
            "user_id",
            "submission_id",
        ),
    )

    submission_id: Mapped[str] = mapped_column(ForeignKey("submissions.id"), primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    module: Mapped[str] = mapped_column(String(100))
    catalog: Mapped[str] = mapped_column(String(32))
    """A digest of all in the course that bears on it."""
    key: Mapped[str] = mapped_column(String(32))
    """Its group's. Empty if it fails nothing."""
    is_hole: Mapped[bool]
    """It fails only tests that inform."""
    explained: Mapped[bool]
    """The course's own mutants account for every failure."""
    digests: Mapped[str] = mapped_column(Text)
    failures: Mapped[str] = mapped_column(Text, deferred=True)
    test_to_add: Mapped[str] = mapped_column(Text)
    """For a hole."""


class NamedMistake(InCourse):
    __tablename__ = "named_mistakes"
    __table_args__ = (Index(None, "course_id", "module"), NEW_IDS_ONLY)

    id: Mapped[int] = mapped_column(primary_key=True)
    module: Mapped[str] = mapped_column(String(100))
    title: Mapped[str] = mapped_column(Text)
    hint: Mapped[str] = mapped_column(Text)

    specimens: Mapped[list["Specimen"]] = relationship(
        lazy="selectin", order_by="Specimen.id", cascade="all, delete"
    )


class Specimen(Table):
    """The member that stands for a named group. So a name outlives a change of the tests."""

    __tablename__ = "specimens"

    id: Mapped[int] = mapped_column(primary_key=True)
    mistake_id: Mapped[int] = mapped_column(ForeignKey("named_mistakes.id"), index=True)
    submission_id: Mapped[str] = mapped_column(ForeignKey("signatures.submission_id"), unique=True)
    mutant: Mapped[bytes | None]
    """A member's code without its comments, if it scores students' tests."""

    signature: Mapped[StoredSignature] = relationship(lazy="joined")
