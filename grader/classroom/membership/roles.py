"""Changing roles. Dropping someone is one such change, and taking them back another."""

from collections.abc import Collection
from typing import Annotated

from pydantic import Field
from sqlalchemy import delete, select

from grader.classroom.accounts import instructors, links
from grader.classroom.accounts.actor import Actor
from grader.classroom.fields import Input
from grader.classroom.grades import standings
from grader.classroom.grades.team_size import lock_teams
from grader.classroom.storage.tables import (
    LatestFailure,
    Role,
    TeamMember,
    User,
)
from grader.classroom.teams import members
from grader.errors import NotFoundError

MAX_AT_ONCE = 5000

Ids = Annotated[list[Annotated[int, Field(ge=1, lt=2**31)]], Field(max_length=MAX_AT_ONCE)]

_DID = {
    Role.STUDENT: "made {} a student",
    Role.TA: "made {} a TA",
    Role.INSTRUCTOR: "made {} an instructor",
    Role.DROPPED: "dropped {}",
}


class NewRole(Input):
    role: Role


class NewRoles(NewRole):
    ids: Ids = []


def change(staff: Actor, user_ids: Collection[int], role: Role) -> None:
    """For all of them, or for none."""
    instructors.lock_people(staff)
    if did := apply(staff, find(staff, user_ids), role):
        staff.record(did)
    staff.db.commit()


def find(staff: Actor, user_ids: Collection[int]) -> list[User]:
    query = select(User).where(User.id.in_(user_ids), User.account_id.is_not(None))
    found = list(staff.db.scalars(query.order_by(User.id)))
    if missing := set(user_ids) - {user.id for user in found}:
        raise NotFoundError(f"There is no person with the id {min(missing)}.")
    return found


def apply(staff: Actor, people: list[User], role: Role) -> str:
    """The caller holds `lock_people`, and commits. Returns what to put in the log."""
    db, people = staff.db, [user for user in people if user.role != role]
    if not people:
        return ""
    if staff.user in people:
        instructors.check_another_can_enter(staff)
    links.revoke_those_made_by(db, [user for user in people if user.role == Role.INSTRUCTOR])
    if role == Role.DROPPED:
        links.revoke_those_of_the_course(db, *people)
    for user in people:
        user.role = role
    db.flush()

    ids = [user.id for user in people]
    if role != Role.STUDENT:
        _leave_teams(staff, ids)
    for module_id in standings.modules_of(db, ids):
        standings.lock_standings(db, module_id)
        if role == Role.STUDENT:
            for user_id in ids:
                standings.refresh_with_failures(db, module_id, user_id)
        else:
            standings.refresh(db, module_id, None if ids[1:] else ids[0])
    if role != Role.STUDENT:
        db.execute(delete(LatestFailure).where(LatestFailure.user_id.in_(ids)))
    return _DID[role].format(", ".join(user.email for user in people))


def lock_all_teams(staff: Actor) -> list[str]:
    with_teams = staff.db.scalars(select(TeamMember.module).distinct())
    for module_id in (module_ids := sorted({*staff.course.modules, *with_teams})):
        lock_teams(staff.db, module_id)
    return module_ids


def _leave_teams(staff: Actor, user_ids: list[int]) -> None:
    for module_id in lock_all_teams(staff):
        members.take_out(staff.db, module_id, user_ids)
        members.forget_empty_teams(staff.db, module_id)
