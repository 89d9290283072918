"""A link for a new password, which anyone may have mailed to an account's own address.

No limit refuses the owner, since a stranger could use it up. A request is left out only while the
mailbox has a fresh link, and the mail that one network asks for is spread out and never dropped.
"""

from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.classroom.accounts import credentials, guessing, handshakes, users
from grader.classroom.accounts.mailboxes import is_made_up
from grader.classroom.storage import outbox
from grader.classroom.storage.database import lock_for_writing
from grader.classroom.storage.scope import confine
from grader.classroom.storage.tables import (
    Account,
    Credential,
    Delivery,
    DeliveryState,
    Handshake,
    Message,
    Purpose,
    User,
    now,
)

LIFETIME = timedelta(hours=1)
FRESH = timedelta(minutes=15)
# A whole campus may come from one address.
AT_ONCE_PER_ADDRESS, THEN_ONE_IN = 50, timedelta(seconds=10)

_PACE = "pace of resets"


def ask(db: Session, email: str, address: str) -> None:
    """`address` is the asker's, on the network. The caller commits, and tells them nothing."""
    email = users.normal_email(email)
    lock_for_writing(db, "resets")
    account = users.find_account(db, email)
    if account is None or is_made_up(email) or has_fresh_link(db, account):
        return
    # Every delivery is of some course. Nothing shows this one there.
    for user, offering in users.enrolments(db, account)[:1]:
        confine(db, offering)
        subject, (pace, due_at) = subject_for(account), _next_turn(db, address)
        waiting = select(Delivery.id).filter_by(
            user_id=user.id, message=Message.RESET, subject=subject, state=DeliveryState.WAITING
        )
        # Asking again can bring a mail forward, and never puts it back.
        if not db.scalar(waiting.where((Delivery.due_at <= due_at) | (Delivery.tries > 0))):
            outbox.post(db, Message.RESET, [user.id], subject, due_at)
            pace.expires_at += THEN_ONE_IN
            db.add(pace)


def subject_for(account: Account) -> str:
    """It tells whether the account still has the address that was asked for."""
    return credentials.digest_of(account.email)


def has_fresh_link(db: Session, account: Account) -> bool:
    """One that the mail server has taken: a courier may have made a link and then died."""
    theirs = select(Credential.id).filter_by(
        account_id=account.id, purpose=Purpose.PASSWORD, label=Message.RESET
    )
    sent = select(Delivery.id).join(User).where(User.account_id == account.id)
    sent = sent.where(Delivery.message == Message.RESET, Delivery.sent_at >= Credential.created_at)
    fresh = theirs.where(Credential.created_at > now() - FRESH, sent.exists())
    return db.scalar(fresh.limit(1)) is not None


def _next_turn(db: Session, address: str) -> tuple[Handshake, datetime]:
    """An address's row expires when all that it has asked for would have gone, one at a time."""
    handshakes.forget(db, Handshake.kind == _PACE, Handshake.expires_at < now())
    key = credentials.digest_of(f"{_PACE} {guessing.source_of(None, address, '')}")
    pace = db.get(Handshake, key, with_for_update=True) or Handshake(
        digest=key, kind=_PACE, facts={}, address=_PACE, expires_at=now()
    )
    return pace, max(now(), pace.expires_at - (AT_ONCE_PER_ADDRESS - 1) * THEN_ONE_IN)
