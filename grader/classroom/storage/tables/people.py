"""People, their ways in, and what staff have done."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, Index, String, Text, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from grader.classroom.storage.tables.base import NEW_IDS_ONLY, InCourse, Table, now


class Role(StrEnum):
    STUDENT = "student"
    TA = "ta"
    INSTRUCTOR = "instructor"
    DROPPED = "dropped"


STAFF = (Role.TA, Role.INSTRUCTOR)

EARLIER_TERMS = "earlier-terms@placeholder.invalid"
"""The address of the made-up person who owns the specimens that a copied course came with."""


class Purpose(StrEnum):
    API = "api"
    SESSION = "session"
    SIGN_IN = "sign-in"
    PASSWORD = "password"


class Account(Table):
    """What a person signs in to. It serves all their courses."""

    __tablename__ = "accounts"
    __table_args__ = (NEW_IDS_ONLY,)

    id: Mapped[int] = mapped_column(primary_key=True)
    email: Mapped[str] = mapped_column(String(254), unique=True)
    password_hash: Mapped[str | None] = mapped_column(String(200))
    password_set_at: Mapped[datetime | None]
    vouched_by: Mapped[int | None]
    """The account on whose word it is held that its user has this address. None: the operator."""


class User(InCourse):
    """A person in one course."""

    __tablename__ = "users"
    __table_args__ = (
        UniqueConstraint("course_id", "email"),
        Index(None, "course_id", "role", "name", "email"),
        Index(None, "course_id", "role", "section"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    account_id: Mapped[int | None] = mapped_column(ForeignKey("accounts.id"), index=True)
    """None once the person has been erased."""
    awaits_link: Mapped[bool] = mapped_column(default=False)
    """The account has no way in until it uses a link from this course. See `accounts/links.py`."""
    email: Mapped[str] = mapped_column(String(254))
    role: Mapped[Role]
    name: Mapped[str] = mapped_column(String(200), default="")
    section: Mapped[str] = mapped_column(String(200), default="")
    student_id: Mapped[str] = mapped_column(String(200), default="")
    canvas_id: Mapped[str] = mapped_column(String(200), default="")
    login: Mapped[str] = mapped_column(String(254), default="")
    created_at: Mapped[datetime] = mapped_column(default=now)

    # A standing accommodation, which holds for every module.
    extra_hours: Mapped[int] = mapped_column(default=0)
    extra_attempts: Mapped[int] = mapped_column(default=0)
    extra_late_days: Mapped[int] = mapped_column(default=0)

    account: Mapped[Account | None] = relationship()

    @property
    def shown_name(self) -> str:
        return self.name or self.email

    @property
    def is_staff(self) -> bool:
        return self.role in STAFF

    @property
    def has_password(self) -> bool:
        return bool(self.account and self.account.password_hash)


class Credential(Table):
    """A token, a session or a link. Only its hash is kept."""

    __tablename__ = "credentials"

    id: Mapped[int] = mapped_column(primary_key=True)
    account_id: Mapped[int] = mapped_column(ForeignKey("accounts.id"), index=True)
    purpose: Mapped[Purpose]
    digest: Mapped[str] = mapped_column(String(64), unique=True)
    label: Mapped[str] = mapped_column(String(200), default="")
    created_at: Mapped[datetime] = mapped_column(default=now)
    expires_at: Mapped[datetime | None]

    # Of a link that an instructor made: their account, and their course.
    # Of a token: the instructor who vouched for the account then, and so may have made it.
    issued_by: Mapped[int | None]
    issued_in: Mapped[int | None]

    account: Mapped[Account] = relationship(lazy="joined")


class SignInAttempt(Table):
    """A try at a password that has not succeeded. These are counted to limit guessing."""

    __tablename__ = "sign_in_attempts"

    id: Mapped[int] = mapped_column(primary_key=True)
    email: Mapped[str] = mapped_column(String(254), index=True)
    address: Mapped[str] = mapped_column(String(100), index=True)
    at: Mapped[datetime] = mapped_column(default=now, index=True)


class LogEntry(InCourse):
    """Something that a member of staff did."""

    __tablename__ = "log"
    __table_args__ = (Index(None, "course_id", "id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[datetime] = mapped_column(default=now)
    actor_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    action: Mapped[str] = mapped_column(Text)

    actor: Mapped[User] = relationship(lazy="joined")
