"""Facts that wait for a browser's return from another site, under a secret that works once."""

import secrets
from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, delete, select
from sqlalchemy.orm import Session

from grader.classroom.accounts.credentials import digest_of
from grader.classroom.storage.tables import Handshake, now

LIFETIME = timedelta(minutes=15)
# Past this the oldest go. A whole campus may come from one address, so a refusal would shut it out.
OPEN_PER_ADDRESS = 2000

Facts = dict[str, Any]


def begin(
    db: Session, kind: str, facts: Facts, address: str = "", lifetime: timedelta = LIFETIME
) -> str:
    """Returns the secret. The caller commits."""
    theirs = select(Handshake.digest).filter_by(kind=kind, address=address)
    surplus = theirs.order_by(Handshake.expires_at.desc()).offset(OPEN_PER_ADDRESS - 1)
    forget(db, Handshake.expires_at < now())
    forget(db, Handshake.digest.in_(surplus.correlate(None)))
    secret, expires_at = secrets.token_urlsafe(32), now() + lifetime
    row = {"kind": kind, "facts": facts, "address": address, "expires_at": expires_at}
    db.add(Handshake(digest=digest_of(secret), **row))
    return secret


def find(db: Session, kind: str, secret: str) -> Facts | None:
    return db.scalars(select(Handshake.facts).where(_is(kind, secret))).first()


def redeem(db: Session, kind: str, secret: str) -> Facts | None:
    """If two requests try at once, only one succeeds. The caller commits."""
    return db.scalars(delete(Handshake).where(_is(kind, secret)).returning(Handshake.facts)).first()


def forget(db: Session, *which: ColumnElement[bool]) -> None:
    """It waits for none that another transaction has."""
    over = select(Handshake.digest).where(*which).with_for_update(skip_locked=True)
    db.execute(delete(Handshake).where(Handshake.digest.in_(over)))


def _is(kind: str, secret: str) -> ColumnElement[bool]:
    is_current = (Handshake.kind == kind) & (Handshake.expires_at > now())
    return (Handshake.digest == digest_of(secret)) & is_current
