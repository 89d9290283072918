"""Users, and the secrets that identify them."""

import hashlib
import re
import secrets
from datetime import timedelta

from sqlalchemy import ColumnElement, delete, or_, select
from sqlalchemy.orm import Session

from grader.classroom.database import lock
from grader.classroom.tables import Credential, Purpose, Role, User, now
from grader.errors import ConflictError, NotFoundError, UsageError

FIRST_INSTRUCTOR = "instructor@localhost"

LIFETIMES = {
    Purpose.SESSION: timedelta(days=14),
    Purpose.SIGN_IN: timedelta(days=1),
    Purpose.PASSWORD: timedelta(days=14),
}


def normal_email(text: str) -> str:
    email = text.strip().lower()
    if len(email) > 254 or not re.fullmatch(r"[^@\s]+@[^@\s]+", email) or not email.isprintable():
        raise UsageError(f"{text[:80]!r} is not an email address.")
    return email


def find_user(session: Session, email: str) -> User | None:
    return session.scalar(select(User).where(User.email == normal_email(email)))


def add_user(session: Session, email: str, role: Role, name: str = "") -> User:
    if find_user(session, email):
        raise ConflictError(f"There is already a user {normal_email(email)}.")
    user = User(email=normal_email(email), role=role, name=name)
    session.add(user)
    session.flush()
    return user


def first_instructor(session: Session) -> User:
    lock(session, "first instructor")
    earliest = select(User).where(User.role == Role.INSTRUCTOR).order_by(User.id).limit(1)
    return session.scalar(earliest) or add_user(session, FIRST_INSTRUCTOR, Role.INSTRUCTOR)


def issue(session: Session, user: User, purpose: Purpose, label: str = "") -> str:
    """A new secret, which cannot be read back. A new link ends the one before it."""
    if purpose in (Purpose.PASSWORD, Purpose.SIGN_IN):
        revoke_all(session, user, purpose)
    secret = f"mg_{secrets.token_urlsafe(32)}"
    expires_at = now() + LIFETIMES[purpose] if purpose in LIFETIMES else None
    session.add(
        Credential(
            user_id=user.id,
            label=label,
            purpose=purpose,
            digest=_digest(secret),
            expires_at=expires_at,
        )
    )
    return secret


def identify(session: Session, secret: str, purpose: Purpose) -> User | None:
    credential = session.scalar(
        select(Credential).where(
            Credential.digest == _digest(secret),
            Credential.purpose == purpose,
            _is_current(),
        )
    )
    return credential.user if credential else None


def redeem(session: Session, secret: str, purpose: Purpose) -> User | None:
    """Use a secret up. Of two who try at once, one succeeds."""
    user = identify(session, secret, purpose)
    spent = delete(Credential).where(Credential.digest == _digest(secret)).returning(Credential.id)
    return user if user and session.scalar(spent) else None


def revoke_all(session: Session, user: User, *purposes: Purpose) -> None:
    theirs = Credential.user_id == user.id
    session.execute(delete(Credential).where(theirs, Credential.purpose.in_(purposes)))


def revoke(session: Session, user: User, credential_id: int) -> None:
    spent = delete(Credential).filter_by(id=credential_id, user_id=user.id).returning(Credential.id)
    if session.scalar(spent) is None:
        raise NotFoundError("You have no such session or token.")


def sessions_and_tokens(session: Session, user: User) -> list[Credential]:
    theirs = select(Credential).filter_by(user_id=user.id).order_by(Credential.id)
    kinds = Credential.purpose.in_((Purpose.SESSION, Purpose.API))
    return list(session.scalars(theirs.where(kinds, _is_current())))


def _is_current() -> ColumnElement[bool]:
    return or_(Credential.expires_at.is_(None), Credential.expires_at > now())


def _digest(secret: str) -> str:
    # 256 random bits need no slow hash.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
