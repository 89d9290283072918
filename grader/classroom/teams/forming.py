"""Students forming teams by invitation."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from pydantic import Field
from sqlalchemy import select

from grader.classroom.accounts import users
from grader.classroom.accounts.actor import Actor
from grader.classroom.fields import Input
from grader.classroom.grades.reading import records
from grader.classroom.grades.record import Record
from grader.classroom.grades.rules import rules_of
from grader.classroom.grades.team_size import lock_teams
from grader.classroom.storage.tables import Role, Team, TeamInvitation, TeamMember, User
from grader.classroom.teams import listing, members, terms
from grader.course.model import Module
from grader.errors import ConflictError, NotFoundError, UsageError

MAX_INVITATIONS = 50


class NewInvitation(Input):
    email: Annotated[str, Field(max_length=254)]


@dataclass(frozen=True)
class Teammate:
    email: str
    name: str


@dataclass(frozen=True)
class Sent:
    id: int
    email: str


@dataclass(frozen=True)
class Received:
    id: int
    members: list[Teammate]
    """Its sender, and then their teammates."""
    attempts_used: int
    why_not_accept: str


@dataclass(frozen=True)
class OwnTeam:
    """Each `why_not` is empty if you may."""

    size: int
    name: str
    teammates: list[Teammate]
    missed: int
    """How many submissions of your teammates were sent without you, and do not count for you."""
    closes_at: datetime | None
    why_not_invite: str
    why_not_leave: str
    sent: list[Sent]
    received: list[Received]


def own_team(me: Actor, module: Module) -> OwnTeam:
    here = select(TeamInvitation).filter_by(module=module.id).order_by(TeamInvitation.id)
    sent = me.db.scalars(here.filter_by(sender_id=me.user.id)).all()
    received = me.db.scalars(here.filter_by(invitee_id=me.user.id)).all()
    found = _records(me, module, *(each.sender_id for each in received))
    own, team = found[me.user.id], members.team_of(me.db, module.id, me.user.id)
    return OwnTeam(
        size=own.rules.policy.team_size,
        name=team.name if team else "",
        teammates=_teammates(*own.teammates),
        missed=len(own.others_history),
        closes_at=terms.own_deadline(own).due_at,
        why_not_invite=_why_no_team(own) or terms.why_not_invite(own),
        why_not_leave=_why_no_team(own) or _why_not_leave(me, module, own),
        sent=[Sent(each.id, each.invitee.email) for each in sent],
        received=[
            Received(
                id=each.id,
                members=_teammates(each.sender, *found[each.sender_id].teammates),
                attempts_used=len(found[each.sender_id].attempts_used),
                why_not_accept=terms.why_not_join(own, found[each.sender_id]),
            )
            for each in received
        ],
    )


def invited_on(me: Actor) -> set[str]:
    """The modules on which an invitation waits for them."""
    return set(me.db.scalars(select(TeamInvitation.module).filter_by(invitee_id=me.user.id)))


def invite(me: Actor, module: Module, email: str) -> None:
    db = me.db
    members.locked_policy(db, module.id)
    db.refresh(me.user)
    own = _records(me, module)[me.user.id]
    _refuse(_why_no_team(own) or terms.why_not_invite(own))
    invitee = users.find_user(db, email)
    if invitee is None or invitee.role != Role.STUDENT:
        raise UsageError(f"No student of this course has the address {email.strip()[:80]}.")
    if invitee in (me.user, *own.teammates):
        raise UsageError(f"{invitee.email} is in your team already.")
    sent = select(TeamInvitation.invitee_id).filter_by(module=module.id, sender_id=me.user.id)
    if invitee.id not in (invited := db.scalars(sent).all()):
        if len(invited) >= MAX_INVITATIONS:
            raise ConflictError(f"You have {MAX_INVITATIONS} open invitations. Withdraw one first.")
        db.add(TeamInvitation(module=module.id, sender_id=me.user.id, invitee_id=invitee.id))
    db.commit()


def accept(me: Actor, module: Module, invitation_id: int) -> None:
    db = me.db
    members.locked_policy(db, module.id)
    invitation = _invitation(me, module, invitation_id)
    if (sender := invitation.sender_id) == me.user.id:
        raise UsageError("Only the person whom you have invited can accept.")
    found = _records(me, module, sender)
    _refuse(terms.why_not_join(found[me.user.id], found[sender]))
    if (team := members.team_of(db, module.id, sender)) is None:
        db.add(team := Team(module=module.id))
        db.flush()
        db.add(TeamMember(user_id=sender, module=module.id, team_id=team.id))
    members.put_in(db, module.id, {me.user.id: team.id})
    members.forget_empty_teams(db, module.id)
    db.commit()


def end_invitation(me: Actor, module: Module, invitation_id: int) -> None:
    """Decline it, or withdraw it."""
    lock_teams(me.db, module.id)
    me.db.delete(_invitation(me, module, invitation_id))
    me.db.commit()


def leave(me: Actor, module: Module) -> None:
    members.locked_policy(me.db, module.id)
    own = _records(me, module)[me.user.id]
    _refuse(_why_not_leave(me, module, own))
    members.take_out(me.db, module.id, [me.user.id])
    if len(own.teammates) == 1:
        last = me.db.get_one(TeamMember, (own.teammates[0].id, module.id))
        me.db.delete(last)
    members.forget_empty_teams(me.db, module.id)
    me.db.commit()


def _why_no_team(own: Record) -> str:
    if own.rules.policy.team_size == 1:
        return "This module is done alone."
    return "Only students are in teams." * (own.user.role != Role.STUDENT)


def _why_not_leave(me: Actor, module: Module, own: Record) -> str:
    if not own.teammates:
        return "You are in no team."
    ids = [user.id for user in (me.user, *own.teammates)]
    owned = listing.submissions_of(me.db, module.id, ids).values()
    return terms.why_not_leave(own, sum(map(len, owned)) > len(set[str]().union(*owned)))


def _records(me: Actor, module: Module, *others: int) -> dict[int, Record]:
    found = records(me.db, {module.id: rules_of(me.db, module.id)}, [me.user.id, *others])
    return {user_id: record for (user_id, _), record in found.items()}


def _invitation(me: Actor, module: Module, invitation_id: int) -> TeamInvitation:
    found = me.db.scalar(select(TeamInvitation).filter_by(id=invitation_id, module=module.id))
    if found is None or me.user.id not in (found.sender_id, found.invitee_id):
        raise NotFoundError("There is no such invitation. It may have been withdrawn.")
    return found


def _teammates(*people: User) -> list[Teammate]:
    return [Teammate(user.email, user.name) for user in people]


def _refuse(why: str) -> None:
    if why:
        raise ConflictError(why)
