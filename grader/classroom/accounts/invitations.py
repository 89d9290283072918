"""Invitations by mail: an instructor asks for them, and each person is told their own way in."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from enum import Enum, auto

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.classroom.accounts import credentials, links, users, ways_in
from grader.classroom.accounts.actor import Actor
from grader.classroom.accounts.mailboxes import is_made_up, new_link, signs_on
from grader.classroom.storage import outbox
from grader.classroom.storage.tables import (
    Account,
    Credential,
    Delivery,
    DeliveryState,
    Identity,
    Message,
    Role,
    User,
    now,
)
from grader.errors import ConflictError, TooSoonError
from grader.settings import Settings

PAUSE = timedelta(hours=1)
"""Between two invitations of a course to one person."""


class Way(Enum):
    SIGN_ON = auto()
    SIGN_IN = auto()
    JOIN = auto()
    CHOOSE_PASSWORD = auto()


@dataclass(frozen=True)
class Invited:
    """How many students of those who cannot sign in yet."""

    posted: int
    invited_before: int
    without_address: int


def invite(staff: Actor, settings: Settings, user: User) -> None:
    check_sends_mail(staff.db)
    if user.role == Role.DROPPED:
        raise ConflictError(f"{user.email} was dropped. Take them back first.")
    if is_made_up(user.email):
        raise ConflictError(f"{user.email} is a made-up address, which gets no mail.")
    way_in(staff.db, settings, user)
    last = latest(staff.db, [user.id]).get(user.id)
    if last and _was_just_sent(last, user):
        message = f"An invitation went to {user.email} within the last hour. Try again later."
        raise TooSoonError(message, PAUSE.total_seconds())
    if not (last and last.state == DeliveryState.WAITING):
        outbox.post(staff.db, Message.INVITATION, [user.id])
    staff.record(f"had an invitation mailed to {user.email}")


def invite_all(staff: Actor, settings: Settings, remind: bool) -> Invited:
    """Those whose invitation still works get another only as a reminder."""
    check_sends_mail(staff.db)
    # Those who could sign on and never have must be told so too.
    is_outside = users.CANNOT_SIGN_IN | ~ways_in.can_sign_in(staff.db)
    students = select(User).join(Account).where(User.role == Role.STUDENT, is_outside)
    waiting = staff.db.scalars(students).all()
    real = [user for user in waiting if not is_made_up(user.email)]
    earlier = latest(staff.db, [user.id for user in real])
    live = select(Credential.account_id).where(credentials.IS_CURRENT)
    with_links = set(
        staff.db.scalars(live.filter_by(issued_in=staff.user.course_id, label=Message.INVITATION))
    )

    def has_one(user: User) -> bool:
        if (last := earlier.get(user.id)) is None:
            return False
        if last.state == DeliveryState.WAITING or _was_just_sent(last, user):
            return True
        works = user.account_id in with_links or signs_on(settings, user.email)
        return works and last.receipt == user.email and not remind

    ids = [user.id for user in real if not has_one(user)]
    outbox.post(staff.db, Message.INVITATION, ids)
    staff.record(f"had invitations mailed to {len(ids)} students")
    return Invited(len(ids), len(real) - len(ids), len(waiting) - len(real))


def latest(db: Session, user_ids: Collection[int]) -> dict[int, Delivery]:
    theirs = select(Delivery).filter_by(message=Message.INVITATION)
    return {row.user_id: row for row in db.scalars(theirs.where(Delivery.user_id.in_(user_ids)))}


def call_off(db: Session, user: User) -> None:
    unsent = delete(Delivery).filter_by(user_id=user.id, message=Message.INVITATION)
    db.execute(unsent.where(Delivery.state != DeliveryState.SENT))


def check_sends_mail(db: Session) -> None:
    if not outbox.sends_mail(db):
        raise ConflictError("This site sends no mail. Whoever runs it can set that up.")


def way_in(db: Session, settings: Settings, user: User) -> Way:
    account = users.account_of(user)
    has_password = settings.passwords and bool(account.password_hash)
    if signs_on(settings, account.email):
        return Way.SIGN_ON
    if ways_in.can_return(db, user):
        return Way.SIGN_IN
    identities = select(Identity.id).filter_by(account_id=account.id).where(ways_in.works(db))
    if not has_password and db.scalar(identities.limit(1)) and _an_instructor(db):
        return Way.JOIN  # A new password might end that identity.
    if not settings.passwords:
        raise ConflictError(
            f"An invitation would give {account.email} no way in: passwords are off, and "
            "single sign-on does not serve that address."
        )
    can_join = has_password and not links.sets_a_password(db, _an_instructor(db), account)
    return Way.JOIN if can_join else Way.CHOOSE_PASSWORD


def link_for(db: Session, user: User, way: Way) -> str:
    """Its secret, if that way takes one. Only a link in an instructor's name merely joins."""
    if way not in (Way.JOIN, Way.CHOOSE_PASSWORD):
        return ""
    by = _an_instructor(db) if way == Way.JOIN else None
    return new_link(db, users.account_of(user), Message.INVITATION, user.course_id, by)


def _an_instructor(db: Session) -> int | None:
    return min(filter(None, users.instructors_accounts(db)), default=None)


def _was_just_sent(last: Delivery, user: User) -> bool:
    """To the address that they have now."""
    return last.receipt == user.email and bool(last.sent_at and last.sent_at > now() - PAUSE)
