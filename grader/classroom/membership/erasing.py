"""Erases a person from a course. Their row stays, nameless, for the log and the marks they gave."""

from collections.abc import Iterator
from datetime import timedelta

from sqlalchemy import delete, exists, select, update
from sqlalchemy.orm import Session, aliased

from grader.classroom.accounts import instructors, users
from grader.classroom.accounts.actor import Actor
from grader.classroom.conversations.comments import sum_up
from grader.classroom.grades import standings
from grader.classroom.grades.deadlines import Deadline
from grader.classroom.grades.reading import records
from grader.classroom.grades.rules import rules_of
from grader.classroom.membership import roles, specimens
from grader.classroom.membership.scrubbing import scrub_the_log
from grader.classroom.storage.database import lock
from grader.classroom.storage.deleting import delete_dependents, delete_with_dependents
from grader.classroom.storage.queue import Queue
from grader.classroom.storage.tables import (
    Account,
    Comment,
    LogEntry,
    Marking,
    Owner,
    Role,
    SignInAttempt,
    StoredSignature,
    Submission,
    User,
)
from grader.classroom.submissions import order
from grader.errors import UsageError

_KEPT_COLUMNS = ("id", "course_id", "created_at", "role")
_STAYS = (LogEntry, Marking)
_OTHER = aliased(Owner)


def erase(staff: Actor, queue: Queue, user: User, typed_address: str) -> None:
    db = staff.db
    instructors.lock_people(staff)
    account = users.account_of(user)
    if user is staff.user:
        raise UsageError("You cannot erase yourself. Another instructor can.")
    if typed_address.strip().lower() != user.email:
        raise UsageError(f"Nobody was erased. To confirm, type {user.email}.")

    for key in sorted({user.id, *_partners(db, user)}):
        order.lock_submissions_of(db, key)
    roles.lock_all_teams(staff)
    for module_id in (module_ids := standings.modules_of(db, [user.id])):
        standings.lock_standings(db, module_id)
    lock(db, "follow-ups")
    roles.apply(staff, [user], Role.DROPPED)
    partners = _partners(db, user)
    before = dict(_deadlines(db, module_ids, partners))

    _hand_on_team_work(db, queue, user)
    notes = specimens.replace_those_of(staff, user)
    delete_with_dependents(db, Submission, Submission.user_id == user.id)
    wrote_on = select(Comment.submission_id).filter_by(author_id=user.id, by_staff=False)
    conversations = db.scalars(select(Submission).where(Submission.id.in_(wrote_on))).all()
    delete_dependents(db, User, User.id == user.id, keep=_STAYS)
    for submission in conversations:
        db.expire(submission, ["comments"])
        sum_up(db, submission)
    notes += _keep_deadlines(db, module_ids, partners, before)
    for module_id in module_ids:
        for key in partners:
            standings.refresh(db, module_id, key)

    addresses = scrub_the_log(db, user)
    _make_nameless(user)
    users.forget_if_unused(db, account)
    # While an account has the address, its tries must go on counting against guesses.
    is_in_use = exists().where(Account.email == SignInAttempt.email)
    db.execute(delete(SignInAttempt).where(SignInAttempt.email.in_(addresses), ~is_in_use))
    staff.record("; ".join([f"erased a person, who is now {user.email!r}", *notes]))
    queue.wake()


def _partners(db: Session, user: User) -> list[int]:
    theirs = select(_OTHER.submission_id).filter_by(user_id=user.id)
    owners = select(Owner.user_id).where(Owner.submission_id.in_(theirs), Owner.user_id != user.id)
    return sorted(db.scalars(owners.distinct()))


def _hand_on_team_work(db: Session, queue: Queue, user: User) -> None:
    """What they sent for a team is from now on filed under another of its owners."""
    shared = select(Owner.submission_id, Owner.user_id).join(Submission)
    shared = shared.where(Submission.user_id == user.id, Owner.user_id != user.id)
    heirs = {key: heir for key, heir in db.execute(shared.order_by(Owner.user_id.desc()))}  # noqa: C416
    for key, heir in heirs.items():
        facts = {"user_id": heir, "sender_is_erased": True, "idempotency_key": None}
        db.execute(update(Submission).filter_by(id=key).values(facts))
        db.execute(update(StoredSignature).filter_by(submission_id=key).values(user_id=heir))
    for heir in set(heirs.values()):
        if (waiting := order.next_of(db, heir)) and waiting.id in heirs:
            queue.add(db, waiting.id, waiting.priority, again=True)


def _deadlines(
    db: Session, module_ids: list[str], user_ids: list[int]
) -> Iterator[tuple[tuple[int, str, str], Deadline]]:
    """That of each of these people's submissions."""
    found = records(db, {key: rules_of(db, key) for key in module_ids}, user_ids)
    for (user_id, module_id), record in found.items():
        for entry in record.history:
            yield (user_id, module_id, entry.id), record.deadlines.get(entry.id, record.deadline)


def _keep_deadlines(
    db: Session,
    module_ids: list[str],
    user_ids: list[int],
    before: dict[tuple[int, str, str], Deadline],
) -> list[str]:
    """Work that their extension covered must not turn late. So its other owners inherit that."""
    inherited = {}
    for (user_id, module_id, key), deadline in _deadlines(db, module_ids, user_ids):
        old, received_at = before[user_id, module_id, key], db.get_one(Submission, key).received_at
        if deadline.lateness(received_at).kept < old.lateness(received_at).kept:
            inherited[user_id, module_id] = old.given_at
    notes = []
    for (user_id, module_id), due_at in inherited.items():
        standing = standings.standing_to_change(db, module_id, user_id)
        heir = db.get_one(User, user_id)
        standing.extended_to = due_at and due_at - timedelta(hours=heir.extra_hours)
        notes.append(f"{heir.email} keeps the team's deadline for {module_id} as an extension")
    return notes


def _make_nameless(user: User) -> None:
    for column in User.__table__.columns:
        if column.name not in _KEPT_COLUMNS:
            setattr(user, column.name, getattr(column.default, "arg", None))
    user.account, user.email = None, f"erased person {user.id}"
