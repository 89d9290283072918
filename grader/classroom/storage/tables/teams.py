"""Teams."""

from sqlalchemy import ForeignKey, Index, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from grader.classroom.storage.tables.base import NEW_IDS_ONLY, InCourse
from grader.classroom.storage.tables.people import User


class Team(InCourse):
    """Students who work on one module together."""

    __tablename__ = "teams"
    __table_args__ = (Index(None, "course_id", "module"), NEW_IDS_ONLY)

    id: Mapped[int] = mapped_column(primary_key=True)
    module: Mapped[str] = mapped_column(String(100))
    name: Mapped[str] = mapped_column(String(200), default="")


class TeamMember(InCourse):
    __tablename__ = "team_members"

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    module: Mapped[str] = mapped_column(String(100), primary_key=True)
    team_id: Mapped[int] = mapped_column(ForeignKey("teams.id"), index=True)


class TeamInvitation(InCourse):
    """To whatever team its sender is in, or to a new one with them."""

    __tablename__ = "team_invitations"
    __table_args__ = (UniqueConstraint("sender_id", "module", "invitee_id"), NEW_IDS_ONLY)

    id: Mapped[int] = mapped_column(primary_key=True)
    module: Mapped[str] = mapped_column(String(100))
    sender_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    invitee_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)

    sender: Mapped[User] = relationship(foreign_keys=sender_id, lazy="joined")
    invitee: Mapped[User] = relationship(foreign_keys=invitee_id, lazy="joined")
