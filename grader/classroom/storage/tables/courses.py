"""Courses, and the versions of their files."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import Index, String, Text
from sqlalchemy.orm import Mapped, mapped_column

from grader.classroom.storage.tables.base import NEW_IDS_ONLY, InCourse, Table, now


class Review(StrEnum):
    PENDING = "pending"
    ACCEPTED = "accepted"
    REFUSED = "refused"
    HELD = "held"
    PROPOSED = "proposed"
    """A sound upload, which waits for an instructor to publish it."""


class Origin(StrEnum):
    FOLDER = "folder"
    """The one that a server watches."""
    ZIP = "zip"
    COMMAND = "command"
    COPY = "copy"


FIRST_COURSE = 1
"""The one that routes and commands mean when they name none. Every database has it."""


class Offering(Table):
    """A course as it is taught in one term. Its files are in `StoredCourse`."""

    __tablename__ = "offerings"
    __table_args__ = (NEW_IDS_ONLY,)

    id: Mapped[int] = mapped_column(primary_key=True)
    slug: Mapped[str] = mapped_column(String(40), unique=True)
    title: Mapped[str] = mapped_column(String(200), default="")
    """If empty, the one in its files."""
    term: Mapped[str] = mapped_column(String(200), default="")
    timezone: Mapped[str | None] = mapped_column(String(100))
    """None for the first course, while it follows GRADER_TIMEZONE."""
    late_days: Mapped[int] = mapped_column(default=0)
    """How many each student has for the term."""
    own_tests_percent: Mapped[float] = mapped_column(default=20)
    """For the modules whose policy does not say."""
    archived: Mapped[bool] = mapped_column(default=False)


class StoredCourse(InCourse):
    """A version of the course. The last one that was accepted is in use."""

    __tablename__ = "courses"
    __table_args__ = (Index(None, "course_id", "review", "id"), NEW_IDS_ONLY)

    id: Mapped[int] = mapped_column(primary_key=True)
    offered_at: Mapped[datetime] = mapped_column(default=now)
    version: Mapped[str] = mapped_column(String(64), default="")
    origin: Mapped[Origin] = mapped_column(default=Origin.FOLDER)
    review: Mapped[Review] = mapped_column(default=Review.PENDING)
    problem: Mapped[str] = mapped_column(Text, default="")
    """While it is pending, what is being built. Once accepted, why a worker cannot build it."""
    files: Mapped[bytes] = mapped_column(default=b"", deferred=True)
    """A MessagePack map from paths to contents."""


class DataPiece(Table):
    """A piece of a course's data file. Versions of the course share those that they both have."""

    __tablename__ = "data_pieces"

    digest: Mapped[str] = mapped_column(String(64), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    content: Mapped[bytes]
