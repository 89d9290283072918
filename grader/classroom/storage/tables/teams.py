"""Teams."""

from sqlalchemy import ForeignKey, Index, String
from sqlalchemy.orm import Mapped, mapped_column

from grader.classroom.storage.tables.base import NEW_IDS_ONLY, InCourse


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
