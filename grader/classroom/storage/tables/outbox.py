"""What is to be sent to other systems."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, Index, String, Text, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from grader.classroom.storage.tables.base import NEW_IDS_ONLY, InCourse
from grader.classroom.storage.tables.people import User


class Message(StrEnum):
    GRADE = "grade"
    INVITATION = "invitation"
    RESET = "reset"
    MARKS = "marks"
    ANSWER = "answer"


MAIL = (Message.INVITATION, Message.RESET, Message.MARKS, Message.ANSWER)


class DeliveryState(StrEnum):
    WAITING = "waiting"
    HELD = "held"
    """It may not be sent yet."""
    SENT = "sent"
    FAILED = "failed"


class Delivery(InCourse):
    """One thing that a person is to be told. What it says is worked out when it is sent."""

    __tablename__ = "deliveries"
    __table_args__ = (
        UniqueConstraint("user_id", "message", "subject"),
        Index(None, "course_id", "message", "subject", "state"),
        NEW_IDS_ONLY,
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    message: Mapped[Message]
    subject: Mapped[str] = mapped_column(String(100))
    """What it is about, such as a module's id."""
    posted_at: Mapped[datetime]
    posts: Mapped[int] = mapped_column(default=1)
    """By this a courier sees that it was posted again while it was being sent."""

    state: Mapped[DeliveryState]
    due_at: Mapped[datetime | None] = mapped_column(index=True)
    """When it is next to be tried."""
    tries: Mapped[int] = mapped_column(default=0)
    problem: Mapped[str] = mapped_column(Text, default="")
    courier: Mapped[str] = mapped_column(String(40), default="", index=True)
    claimed_until: Mapped[datetime | None]

    sent_at: Mapped[datetime | None]
    receipt: Mapped[str] = mapped_column(Text, default="")
    """The sender's note of what it last sent."""
    is_in_doubt: Mapped[bool] = mapped_column(default=False)
    """A later try has had no answer, so the other side may hold something else."""

    user: Mapped[User] = relationship()
