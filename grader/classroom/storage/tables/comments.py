"""What staff and students write to each other, and what each has yet to read."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, Index, String, Text
from sqlalchemy.orm import Mapped, mapped_column, relationship

from grader.classroom.storage.tables.base import NEW_IDS_ONLY, InCourse, Table, now
from grader.classroom.storage.tables.people import User


class Comment(Table):
    __tablename__ = "comments"
    __table_args__ = (Index(None, "author_id", "submission_id"), NEW_IDS_ONLY)

    id: Mapped[int] = mapped_column(primary_key=True)
    submission_id: Mapped[str] = mapped_column(ForeignKey("submissions.id"), index=True)
    author_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    by_staff: Mapped[bool] = mapped_column(default=True)
    """As the author was then."""
    at: Mapped[datetime] = mapped_column(default=now)
    sent_at: Mapped[datetime | None]
    """None if students see it only while the module's marks are published."""
    edited_at: Mapped[datetime | None]
    text: Mapped[str] = mapped_column(Text)
    html: Mapped[str | None] = mapped_column(Text)
    """Made once, so that no page parses Markdown. None if the text is plain."""

    file_number: Mapped[int | None]
    """Among the files with zips opened, from 1. Two of them may have one name."""
    file: Mapped[str | None] = mapped_column(Text)
    cell: Mapped[int | None]
    line: Mapped[int | None]
    thread_id: Mapped[int | None]
    """Of a reply: the comment that began the thread, which may have been deleted since."""

    # Of a student's comment, which waits until it is answered or closed.
    asks_regrade: Mapped[bool] = mapped_column(default=False)
    answer_id: Mapped[int | None]
    is_closed: Mapped[bool] = mapped_column(default=False)

    author: Mapped[User] = relationship(lazy="joined")

    @property
    def thread(self) -> int:
        return self.thread_id or self.id

    @property
    def waits(self) -> bool:
        return not (self.by_staff or self.answer_id or self.is_closed)


class RequestState(StrEnum):
    OPEN = "open"
    ANSWERED = "answered"
    CLOSED = "closed"


class Conversation(InCourse):
    """A submission on which a student has written. It follows from the comments."""

    __tablename__ = "conversations"
    __table_args__ = (Index(None, "course_id", "state", "since"), Index(None, "course_id", "since"))

    submission_id: Mapped[str] = mapped_column(ForeignKey("submissions.id"), primary_key=True)
    module: Mapped[str] = mapped_column(String(100))
    state: Mapped[RequestState]
    since: Mapped[datetime]
    """The time of the oldest comment that waits, or else of the students' last."""
    asks_regrade: Mapped[bool]


class UnreadComment(Table):
    __tablename__ = "unread_comments"

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    comment_id: Mapped[int] = mapped_column(ForeignKey("comments.id"), primary_key=True, index=True)


class UnreadMarks(Table):
    __tablename__ = "unread_marks"

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    submission_id: Mapped[str] = mapped_column(
        ForeignKey("submissions.id"), primary_key=True, index=True
    )
    at: Mapped[datetime] = mapped_column(default=now)
