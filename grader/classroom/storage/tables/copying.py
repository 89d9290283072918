"""Comparisons of a module's submissions. They hold no student's code or name, only references."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, Index, String, Text
from sqlalchemy.orm import Mapped, mapped_column

from grader.classroom.storage.tables.base import NEW_IDS_ONLY, InCourse, now


class Attempt(StrEnum):
    """Why a submission was taken."""

    COUNTED = "counted"
    LATEST = "latest"
    FIRST = "first"


class Comparison(InCourse):
    """It replaces the module's earlier ones once it has a result."""

    __tablename__ = "comparisons"
    __table_args__ = (Index(None, "course_id", "module"), NEW_IDS_ONLY)

    id: Mapped[int] = mapped_column(primary_key=True)
    module: Mapped[str] = mapped_column(String(100))
    started_at: Mapped[datetime] = mapped_column(default=now)
    """When it was asked for, and later when a worker chose the submissions."""
    finished_at: Mapped[datetime | None]
    worker: Mapped[str] = mapped_column(String(100), default="")
    tries: Mapped[int] = mapped_column(default=0)
    problem: Mapped[str] = mapped_column(Text, default="")
    """Why it has no result."""
    document: Mapped[str] = mapped_column(Text, default="{}")


class ComparedCourse(InCourse):
    """Another course whose submissions a comparison takes in."""

    __tablename__ = "compared_courses"
    __table_args__ = (NEW_IDS_ONLY,)

    id: Mapped[int] = mapped_column(primary_key=True)
    comparison_id: Mapped[int] = mapped_column(ForeignKey("comparisons.id"), index=True)
    other_id: Mapped[int | None] = mapped_column(ForeignKey("offerings.id"), index=True)
    """None once it has been deleted."""


class ComparedWork(InCourse):
    """A submission that a comparison took, of its own course or of another."""

    __tablename__ = "compared_works"

    comparison_id: Mapped[int] = mapped_column(ForeignKey("comparisons.id"), primary_key=True)
    submission_id: Mapped[str] = mapped_column(
        ForeignKey("submissions.id"), primary_key=True, index=True
    )
    attempt: Mapped[Attempt]
    is_compared: Mapped[bool]
    problem: Mapped[str] = mapped_column(Text)
    """Why it was not, or what was left out of it."""


class KnownSolution(InCourse):
    """One that staff have found elsewhere."""

    __tablename__ = "known_solutions"
    __table_args__ = (Index(None, "course_id", "module"), NEW_IDS_ONLY)

    id: Mapped[int] = mapped_column(primary_key=True)
    module: Mapped[str] = mapped_column(String(100))
    name: Mapped[str] = mapped_column(String(200))
    added_at: Mapped[datetime] = mapped_column(default=now)
    document: Mapped[str] = mapped_column(Text, deferred=True)
    """Its code, by file."""


class AlikePair(InCourse):
    __tablename__ = "alike_pairs"
    __table_args__ = (Index(None, "comparison_id", "position"), NEW_IDS_ONLY)

    id: Mapped[int] = mapped_column(primary_key=True)
    comparison_id: Mapped[int] = mapped_column(ForeignKey("comparisons.id"))
    position: Mapped[int]
    submission_id: Mapped[str] = mapped_column(ForeignKey("submissions.id"), index=True)
    other_id: Mapped[str] = mapped_column(ForeignKey("submissions.id"), index=True)
    """Beside a known solution, the same again: were it optional, an erasure would leave the row."""
    known_id: Mapped[int | None] = mapped_column(ForeignKey("known_solutions.id"), index=True)
    """None for another submission, and for the reference."""
    document: Mapped[str] = mapped_column(Text)
