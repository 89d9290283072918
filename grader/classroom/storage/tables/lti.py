"""Learning systems, and what of theirs is linked to what of ours."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import JSON, ForeignKey, Index, String, Text, UniqueConstraint
from sqlalchemy.ext.hybrid import hybrid_property
from sqlalchemy.orm import Mapped, mapped_column, relationship

from grader.classroom.storage.tables.base import NEW_IDS_ONLY, InCourse, Table
from grader.classroom.storage.tables.people import Role, User


class SigningKey(Table):
    """With this we sign what we send to platforms."""

    __tablename__ = "signing_keys"

    id: Mapped[int] = mapped_column(primary_key=True)
    public: Mapped[str] = mapped_column(Text)
    secret: Mapped[str] = mapped_column(Text)


class Platform(Table):
    """A learning system that the operator has registered."""

    __tablename__ = "platforms"
    __table_args__ = (UniqueConstraint("issuer", "client_id"), NEW_IDS_ONLY)

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(String(100), unique=True)
    issuer: Mapped[str] = mapped_column(String(500))
    client_id: Mapped[str] = mapped_column(String(255))
    deployments: Mapped[list[str]] = mapped_column(JSON)
    auth_url: Mapped[str] = mapped_column(Text)
    token_url: Mapped[str] = mapped_column(Text)
    token_audience: Mapped[str] = mapped_column(Text, default="")
    keys_url: Mapped[str] = mapped_column(Text)
    domains: Mapped[list[str]] = mapped_column(JSON)
    """Those for which its word on a person's address is taken."""

    @hybrid_property
    def identity_issuer(self) -> str:
        """Many sites of one make share an issuer, and none may speak for another's users."""
        return "lti " + self.issuer + " " + self.client_id


class CourseLink(InCourse):
    """A platform's course, which LTI calls a context. Several may lead to one course here."""

    __tablename__ = "course_links"
    __table_args__ = (
        UniqueConstraint("platform_id", "context"),
        Index(None, "course_id"),
        NEW_IDS_ONLY,
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    platform_id: Mapped[int] = mapped_column(ForeignKey("platforms.id"))
    context: Mapped[str] = mapped_column(String(255))
    title: Mapped[str] = mapped_column(String(200), default="")
    linked_by: Mapped[int | None] = mapped_column(ForeignKey("users.id"), index=True)
    roster_url: Mapped[str] = mapped_column(Text, default="")
    columns_url: Mapped[str] = mapped_column(Text, default="")
    grade_scopes: Mapped[list[str]] = mapped_column(JSON, default=list)

    sync_due_at: Mapped[datetime | None]
    synced_at: Mapped[datetime | None]
    sync_problem: Mapped[str] = mapped_column(Text, default="")
    left_out: Mapped[list[str]] = mapped_column(JSON, default=list)
    """Why each of those on its roster who are not enrolled here is not."""

    platform: Mapped[Platform] = relationship(lazy="joined")


class LinkedMember(Table):
    """A person, as a linked course knows them."""

    __tablename__ = "linked_members"

    link_id: Mapped[int] = mapped_column(ForeignKey("course_links.id"), primary_key=True)
    subject: Mapped[str] = mapped_column(String(255), primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    role: Mapped[Role]
    """What the platform last said. Staff may have set another here."""

    user: Mapped[User] = relationship()


class Sending(StrEnum):
    SHOWN = "shown"
    """Each grade that its student may see here."""
    ALL = "all"
    """Also those that count tests which students are never shown."""
    NONE = "none"


class GradeColumn(InCourse):
    """A column of a platform's gradebook, which LTI calls a line item, and its module."""

    __tablename__ = "grade_columns"
    __table_args__ = (Index(None, "course_id", "module"), NEW_IDS_ONLY)

    id: Mapped[int] = mapped_column(primary_key=True)
    link_id: Mapped[int] = mapped_column(ForeignKey("course_links.id"), index=True)
    module: Mapped[str] = mapped_column(String(100))
    url: Mapped[str] = mapped_column(Text)
    label: Mapped[str] = mapped_column(String(200), default="")
    sending: Mapped[Sending] = mapped_column(default=Sending.SHOWN)

    link: Mapped[CourseLink] = relationship(lazy="joined")
