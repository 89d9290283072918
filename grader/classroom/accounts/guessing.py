"""Limits wrong passwords, in such a way that a guesser uses up only their own tries.

Each try has a *source*: a browser that has signed in to the account before, the account's own
session, an instructor's link, or else a network address. An account's tries are counted by source,
and by kind of source, which bounds someone who has many.
"""

import hashlib
import hmac
import ipaddress
import secrets
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from grader.classroom.storage.database import lock
from grader.classroom.storage.tables import Account, SignInAttempt, now
from grader.errors import TooSoonError

WINDOW = timedelta(minutes=15)
TRIES_PER_SOURCE = 10
TRIES_PER_KIND = 50
# A whole campus may come from one address, so a busy one is slowed down and never shut out.
BUSY_ADDRESS, TRIES_WHEN_BUSY = 300, 2

MARK_LIFETIME = timedelta(days=365)
_MARKS_PER_BROWSER = 5


@dataclass(frozen=True)
class Source:
    kind: str
    which: str = ""

    def __str__(self) -> str:
        return f"{self.kind} {self.which}"[:100]


OWNER = Source("owner")


def source_of(account: Account | None, address: str, marks: str) -> Source:
    """`marks` are what the browser has kept of `marked`."""
    if account and (mark := _mark_among(marks, account)):
        return Source("browser", mark.partition("-")[0])
    with suppress(ValueError):
        # One machine has a whole /64 to choose from.
        full = ipaddress.IPv6Address(address)
        address = str(full.ipv4_mapped or ipaddress.IPv6Network((int(full), 64), strict=False))
    return Source("address", address)


def marked(marks: str, account: Account) -> str:
    """For a browser that has signed in. A change of password voids its account's marks."""
    if not account.password_hash or _mark_among(marks, account):
        return marks
    kept = [each for each in _split(marks) if each.replace("-", "").isalnum() and each.isascii()]
    return ".".join([_mark(account, secrets.token_hex(8)), *kept][:_MARKS_PER_BROWSER])


def count_try(db: Session, email: str, source: Source) -> None:
    """Each try is counted and committed before it is checked, so parallel tries gain nothing."""
    lock(db, "sign-in")
    db.execute(delete(SignInAttempt).where(SignInAttempt.at < now() - WINDOW))
    tries = select(func.count(SignInAttempt.id))
    from_there = tries.filter_by(address=str(source))
    of_the_kind = tries.where(SignInAttempt.address.startswith(f"{source.kind} "))
    is_busy = source.kind == "address" and db.scalars(from_there).one() >= BUSY_ADDRESS
    allowed = TRIES_WHEN_BUSY if is_busy else TRIES_PER_SOURCE
    if (
        db.scalars(from_there.filter_by(email=email)).one() >= allowed
        or db.scalars(of_the_kind.filter_by(email=email)).one() >= TRIES_PER_KIND
    ):
        db.rollback()
        raise TooSoonError("Too many wrong passwords. Wait 15 minutes.", WINDOW.total_seconds())
    db.add(SignInAttempt(email=email, address=str(source)))
    db.commit()


def forgive(db: Session, email: str, source: Source) -> None:
    """Only this source's tries: the owner's signing in gives a guesser no new ones."""
    db.execute(delete(SignInAttempt).filter_by(email=email, address=str(source)))
    db.commit()


def _split(marks: str) -> list[str]:
    return [each[:100] for each in marks.split(".")[:_MARKS_PER_BROWSER]]


def _mark_among(marks: str, account: Account) -> str | None:
    for mark in _split(marks) if account.password_hash and marks.isascii() else ():
        if hmac.compare_digest(mark, _mark(account, mark.partition("-")[0])):
            return mark
    return None


def _mark(account: Account, name: str) -> str:
    # The hash has a random salt, so it is a secret key that tells nothing of the password.
    key = str(account.password_hash).encode()
    return f"{name}-{hmac.new(key, name.encode(), hashlib.sha256).hexdigest()[:32]}"
