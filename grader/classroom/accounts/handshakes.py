"""Facts that wait for a browser's return from another site, under a secret that works once."""

import secrets
from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, delete, func, select
from sqlalchemy.orm import Session

from grader.classroom.accounts.credentials import digest_of
from grader.classroom.storage.tables import Handshake, now
from grader.errors import TooSoonError

LIFETIME = timedelta(minutes=15)
# A whole campus may come from one address.
OPEN_PER_ADDRESS = 2000

Facts = dict[str, Any]


def begin(
    db: Session, kind: str, facts: Facts, address: str = "", lifetime: timedelta = LIFETIME
) -> str:
    """Returns the secret. The caller commits."""
    over = select(Handshake.digest).where(Handshake.expires_at < now())
    db.execute(
        delete(Handshake).where(Handshake.digest.in_(over.with_for_update(skip_locked=True)))
    )
    if (
        db.scalars(select(func.count()).where(Handshake.address == address)).one()
        >= OPEN_PER_ADDRESS
    ):
        message = "Too many sign-ins from your network are unfinished. Try again in a few minutes."
        raise TooSoonError(message, LIFETIME.total_seconds())
    secret, expires_at = secrets.token_urlsafe(32), now() + lifetime
    row = {"kind": kind, "facts": facts, "address": address, "expires_at": expires_at}
    db.add(Handshake(digest=digest_of(secret), **row))
    return secret


def find(db: Session, kind: str, secret: str) -> Facts | None:
    return db.scalars(select(Handshake.facts).where(_is(kind, secret))).first()


def redeem(db: Session, kind: str, secret: str) -> Facts | None:
    """If two requests try at once, only one succeeds. The caller commits."""
    return db.scalars(delete(Handshake).where(_is(kind, secret)).returning(Handshake.facts)).first()


def _is(kind: str, secret: str) -> ColumnElement[bool]:
    is_current = (Handshake.kind == kind) & (Handshake.expires_at > now())
    return (Handshake.digest == digest_of(secret)) & is_current
