"""What keeps a module's teams and its policy in step."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from grader.classroom.storage.database import lock_for_writing
from grader.classroom.storage.scope import course_id_of
from grader.classroom.storage.tables import TeamMember, User
from grader.errors import ConflictError


def lock_teams(db: Session, module_id: str) -> None:
    """Take it after any lock on a person's row, and before those on standings."""
    lock_for_writing(db, f"teams {course_id_of(db)} {module_id}")


def check_teams_fit(db: Session, module_id: str, size: int) -> None:
    lock_teams(db, module_id)
    teams = select(TeamMember.team_id).filter_by(module=module_id).group_by(TeamMember.team_id)
    if larger := db.scalars(teams.having(func.count() > size).order_by(TeamMember.team_id)).all():
        members = select(User.email).join(TeamMember).filter_by(team_id=larger[0])
        addresses = ", ".join(db.scalars(members.order_by(User.email)))
        others = f", as are {len(larger) - 1} more" * (len(larger) > 1)
        raise ConflictError(
            f"The team of {addresses} is larger than {size}{others}. Change the teams first."
        )
