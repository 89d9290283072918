"""Who is in which team. Whoever changes that holds `lock_teams`."""

from collections.abc import Collection

from sqlalchemy import delete, exists, insert, or_, select
from sqlalchemy.orm import Session

from grader.classroom.grades.policy import Policy
from grader.classroom.grades.rules import rules_of
from grader.classroom.grades.team_size import lock_teams
from grader.classroom.storage.scope import course_id_of
from grader.classroom.storage.tables import Team, TeamInvitation, TeamMember, User
from grader.errors import ConflictError, NotFoundError


def locked_policy(db: Session, module_id: str) -> Policy:
    """Until the transaction ends, nobody submits, and no team or size changes."""
    lock_teams(db, module_id)
    if (policy := rules_of(db, module_id).policy).team_size == 1:
        raise ConflictError(f"{module_id} is done alone: its policy's team size is 1.")
    return policy


def get_team(db: Session, module_id: str, team_id: int) -> Team:
    if team := db.scalar(select(Team).filter_by(id=team_id, module=module_id)):
        return team
    raise NotFoundError("There is no such team.")


def team_of(db: Session, module_id: str, user_id: int) -> Team | None:
    theirs = select(TeamMember.team_id).filter_by(user_id=user_id, module=module_id)
    return db.scalar(select(Team).where(Team.id.in_(theirs)))


def members_of(db: Session, team: Team) -> list[User]:
    members = select(User).join(TeamMember).filter_by(team_id=team.id)
    return list(db.scalars(members.order_by(User.name, User.email)))


def put_in(db: Session, module_id: str, teams: dict[int, int]) -> None:
    """`teams` has a team's id for each user's. Invitations to and from them lapse."""
    take_out(db, module_id, teams)
    shared = {"module": module_id, "course_id": course_id_of(db)}
    if rows := [shared | {"user_id": user, "team_id": team} for user, team in teams.items()]:
        db.execute(insert(TeamMember), rows)


def take_out(db: Session, module_id: str, user_ids: Collection[int]) -> None:
    ids = list(user_ids)
    db.execute(delete(TeamMember).filter_by(module=module_id).where(TeamMember.user_id.in_(ids)))
    theirs = or_(TeamInvitation.sender_id.in_(ids), TeamInvitation.invitee_id.in_(ids))
    db.execute(delete(TeamInvitation).filter_by(module=module_id).where(theirs))


def forget_empty_teams(db: Session, module_id: str) -> None:
    is_empty = ~exists().where(TeamMember.team_id == Team.id)
    db.execute(delete(Team).filter_by(module=module_id).where(is_empty))
