"""A module's teams as staff see them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session, aliased

from grader.classroom.accounts.actor import Actor
from grader.classroom.accounts.searching import contains, has_word
from grader.classroom.fields import PAGE_SIZE, Input, Line, PageNumber
from grader.classroom.storage.tables import Owner, Role, Submission, Team, TeamMember, User
from grader.course.model import Module


class TeamSelection(Input):
    q: Line = ""
    """Words of a member's name, address or id, or of the team's name."""
    page: PageNumber = 1


@dataclass(frozen=True)
class Member:
    id: int
    email: str
    name: str
    missed: int = 0
    """How many submissions of their teammates were sent without them, and do not count for them."""


@dataclass(frozen=True)
class TeamRow:
    id: int
    name: str
    members: list[Member]


@dataclass(frozen=True)
class Teams:
    items: list[TeamRow]
    alone: list[Member]
    """Students in no team. They are searched and paged along with the teams."""
    teams_in_all: int
    alone_in_all: int
    next_page: int | None


def teams(staff: Actor, module: Module, only: TeamSelection) -> Teams:
    db, start = staff.db, (only.page - 1) * PAGE_SIZE
    found = select(Team).filter_by(module=module.id)
    in_a_team = select(TeamMember.user_id).filter_by(module=module.id)
    alone = select(User).where(User.role == Role.STUDENT, User.id.not_in(in_a_team))
    counts = [
        db.scalars(select(func.count()).select_from(q.subquery())).one() for q in (found, alone)
    ]
    for word in only.q.split():
        theirs = select(TeamMember.team_id).filter_by(module=module.id).join(User)
        is_named = contains(Team.name, word)
        found = found.where(is_named | Team.id.in_(theirs.where(has_word(word))))
        alone = alone.where(has_word(word))
    page = db.scalars(found.order_by(Team.id).limit(PAGE_SIZE + 1).offset(start)).all()
    alone = alone.order_by(User.name, User.email).limit(PAGE_SIZE + 1).offset(start)
    others = [Member(user.id, user.email, user.name) for user in db.scalars(alone)]
    return Teams(
        items=rows_of(db, module.id, page[:PAGE_SIZE]),
        alone=others[:PAGE_SIZE],
        teams_in_all=counts[0],
        alone_in_all=counts[1],
        next_page=only.page + 1 if max(len(page), len(others)) > PAGE_SIZE else None,
    )


def rows_of(db: Session, module_id: str, teams: Sequence[Team]) -> list[TeamRow]:
    users = defaultdict[int, list[User]](list)
    theirs = select(TeamMember.team_id, User).join(User).order_by(User.name, User.email)
    for team_id, user in db.execute(theirs.where(TeamMember.team_id.in_([t.id for t in teams]))):
        users[team_id].append(user)
    owned = submissions_of(db, module_id, [user.id for each in users.values() for user in each])
    rows = []
    for team in teams:
        sent = {key for user in users[team.id] for key in owned[user.id]}
        members = [Member(u.id, u.email, u.name, len(sent - owned[u.id])) for u in users[team.id]]
        rows.append(TeamRow(team.id, team.name, members))
    return rows


def submissions_of(db: Session, module_id: str, user_ids: list[int]) -> defaultdict[int, set[str]]:
    """The ids of those that each of these people owns."""
    sent = aliased(Submission)
    # Joined and in the conditions, the module would make SQLite read all of its submissions.
    module = select(sent.module).where(sent.id == Owner.submission_id).scalar_subquery()
    theirs = select(Owner.user_id, Owner.submission_id).where(Owner.user_id.in_(user_ids))
    owned = defaultdict[int, set[str]](set)
    for user_id, submission_id in db.execute(theirs.where(module == module_id)):
        owned[user_id].add(submission_id)
    return owned
