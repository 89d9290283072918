"""Which of a module's submissions are compared, and whose each is."""

from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from grader.classroom.storage.tables import (
    EARLIER_TERMS,
    STAFF,
    Attempt,
    Owner,
    Standing,
    Submission,
    TeamMember,
    User,
)
from grader.grading.report import Status

IS_A_STUDENT: ColumnElement[bool] = User.role.not_in(STAFF) & (User.email != EARLIER_TERMS)
"""Or was one: a student who has left may be where a copy came from."""


@dataclass(frozen=True)
class Chosen:
    submission_id: str
    attempt: Attempt
    accounts: frozenset[int]
    """Its owners'. An account is the same in every term."""
    teams: frozenset[str]
    """Each that one of its owners is or was in, for this module."""


def choose(db: Session, module_id: str) -> list[Chosen]:
    """Of each student: the one that counts, the latest and the first, in that order.

    A copy may have been rewritten by the time that it counts, or been sent too late to count.
    """
    sent = select(Submission.id, Submission.status, User.id, User.account_id)
    sent = sent.join(Owner, Owner.submission_id == Submission.id).join(
        User, User.id == Owner.user_id
    )
    sent = sent.where(Submission.module == module_id, IS_A_STUDENT)
    histories, readable = defaultdict[int, list[str]](list), set()
    owners, account_of = defaultdict[str, set[int]](set), {}
    for key, status, user, account in db.execute(
        sent.order_by(Submission.received_at, Submission.id)
    ):
        histories[user].append(key)
        owners[key].add(user)
        account_of[user] = account
        if status not in (Status.INVALID, Status.NOT_STARTED):
            readable.add(key)

    counted = select(Standing.counted_id).filter_by(module=module_id)
    attempts = {key: Attempt.COUNTED for key in db.scalars(counted) if key and key in owners}
    for attempt, end in ((Attempt.LATEST, -1), (Attempt.FIRST, 0)):
        for history in histories.values():
            usable = [key for key in history if key in readable] or history[-1:]
            attempts.setdefault(usable[end], attempt)

    teams = _teams(db, module_id, list(owners.values()))
    return [
        Chosen(
            key,
            attempt,
            frozenset(filter(None, map(account_of.get, owners[key]))),
            frozenset(team for user in owners[key] for team in teams[user]),
        )
        for key, attempt in attempts.items()
    ]


def _teams(db: Session, module_id: str, sent_together: list[set[int]]) -> dict[int, set[str]]:
    """Those who have parted still have what they wrote together."""
    present = defaultdict[int, set[int]](set)
    members = select(TeamMember.team_id, TeamMember.user_id).filter_by(module=module_id)
    for key, user in db.execute(members):
        present[key].add(user)
    teams = defaultdict[int, set[str]](set)
    for team in (*present.values(), *sent_together):
        for user in team if len(team) > 1 else ():
            teams[user].add(f"team of {sorted(team)}")
    return teams
