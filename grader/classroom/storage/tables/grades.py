"""What staff set, and where students stand."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import JSON, ForeignKey, Index, PrimaryKeyConstraint, String, Text
from sqlalchemy.orm import Mapped, mapped_column, relationship

from grader.classroom.storage.tables.base import InCourse, now
from grader.classroom.storage.tables.people import User


class Progress(StrEnum):
    PASSED = "passed"
    ASSISTED = "assisted"
    FAILING = "failing"
    BLOCKED = "blocked"
    NOT_STARTED = "not started"


class StoredPolicy(InCourse):
    """What staff have set for a module. `grades/rules.py` reads it."""

    __tablename__ = "policies"
    __table_args__ = (PrimaryKeyConstraint("course_id", "module"),)

    module: Mapped[str] = mapped_column(String(100))
    document: Mapped[str] = mapped_column(Text, default="{}")
    is_draft: Mapped[bool | None]
    """None leaves it to the module's own `draft`."""
    rubric: Mapped[str] = mapped_column(Text, default="{}")
    marks_published_at: Mapped[datetime | None]
    marks_version: Mapped[int] = mapped_column(default=0)
    """The last that a marking was given. None is given twice, even after an unmarking."""


class Marking(InCourse):
    """The rubric's items that a submission was given by hand. No regrade touches it."""

    __tablename__ = "markings"
    __table_args__ = (Index(None, "course_id", "module"),)

    submission_id: Mapped[str] = mapped_column(ForeignKey("submissions.id"), primary_key=True)
    module: Mapped[str] = mapped_column(String(100))
    items: Mapped[list[str]] = mapped_column(JSON)
    """Each item's id, as text."""
    marker_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    saved_at: Mapped[datetime] = mapped_column(default=now)
    version: Mapped[int] = mapped_column(default=1)
    is_finished: Mapped[bool] = mapped_column(default=True)
    """False while it has only what was applied to a whole group."""
    amended_by: Mapped[int | None] = mapped_column(ForeignKey("users.id"), index=True)
    """Someone other than its marker who has since changed it along with a group."""
    announced_at: Mapped[datetime | None]
    """When its students were last told that it had changed, after the marks were published."""


class Share(InCourse):
    """Who is to mark a student's work, whichever submission counts, and who is at it now."""

    __tablename__ = "shares"
    __table_args__ = (Index(None, "course_id", "module", "claimed_until"),)

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    module: Mapped[str] = mapped_column(String(100), primary_key=True)
    marker_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"), index=True)
    claimed_by: Mapped[int | None] = mapped_column(ForeignKey("users.id"), index=True)
    claimed_until: Mapped[datetime | None]


class Standing(InCourse):
    """Where one student stands on one module: their grade, and what staff have set for them."""

    __tablename__ = "standings"
    __table_args__ = (
        Index(None, "course_id", "module", "progress", "blocked_on", "user_id"),
        Index(None, "course_id", "progress", "attempts"),
        Index(None, "course_id", "module", "counted_id", "marked_id", "user_id"),
    )

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    module: Mapped[str] = mapped_column(String(100), primary_key=True)
    extension_days: Mapped[int] = mapped_column(default=0)
    extended_to: Mapped[datetime | None]
    extra_attempts: Mapped[int] = mapped_column(default=0)
    late_days: Mapped[int] = mapped_column(default=0)
    """Those that the student has spent on it."""
    adjustment: Mapped[float] = mapped_column(default=0)
    """A share that is added to the grade, as for one member of a team."""
    override: Mapped[float | None]
    override_reason: Mapped[str] = mapped_column(Text, default="")
    """For the adjustment too."""

    # Worked out from submissions and policy, so that no page has to read a whole class's work.
    progress: Mapped[Progress] = mapped_column(default=Progress.NOT_STARTED)
    blocked_on: Mapped[str] = mapped_column(Text, default="")
    attempts: Mapped[int] = mapped_column(default=0)
    grade: Mapped[float | None]
    latest_id: Mapped[str | None] = mapped_column(ForeignKey("submissions.id"), index=True)
    """The last submission whose tests ran."""
    counted_id: Mapped[str | None] = mapped_column(ForeignKey("submissions.id"), index=True)
    """The one that the grade is from."""
    marked_id: Mapped[str | None] = mapped_column(ForeignKey("submissions.id"), index=True)
    """The one whose marks apply."""

    user: Mapped[User] = relationship()


class LatestFailure(InCourse):
    """A test that did not pass, or a suspected mutant, in a standing's latest submission."""

    __tablename__ = "marks"  # The name that released databases have.
    __table_args__ = (Index(None, "course_id", "module", "verdict", "name", "user_id"),)

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    module: Mapped[str] = mapped_column(String(100), primary_key=True)
    verdict: Mapped[str] = mapped_column(String(16), primary_key=True)
    name: Mapped[str] = mapped_column(String(200), primary_key=True)
