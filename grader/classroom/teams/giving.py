"""Staff letting a team's earlier work count for a member who joined later."""

from sqlalchemy import insert

from grader.classroom.accounts.actor import Actor
from grader.classroom.grades import standings
from grader.classroom.storage.tables import Owner, User
from grader.classroom.teams import listing, members
from grader.course.model import Module
from grader.errors import ConflictError


def give_earlier_work(staff: Actor, module: Module, team_id: int, user: User) -> None:
    """They come to own all that their teammates own, as if they had been there."""
    db = staff.db
    members.locked_policy(db, module.id)
    team = members.members_of(db, members.get_team(db, module.id, team_id))
    if user not in team:
        raise ConflictError(f"{user.email} is not in this team.")
    standings.lock_standings(db, module.id)
    owned = listing.submissions_of(db, module.id, [member.id for member in team])
    if not (missed := set[str]().union(*owned.values()) - owned[user.id]):
        raise ConflictError(f"All of this team's work counts for {user.email} already.")
    db.execute(insert(Owner), [{"user_id": user.id, "submission_id": key} for key in missed])
    standings.refresh_with_failures(db, module.id, user.id)
    staff.record(
        f"gave {user.email} their team's earlier work on {module.id}: {', '.join(sorted(missed))}"
    )
