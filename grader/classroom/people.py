"""Users, and the secrets that identify them."""

import hashlib
import re
import secrets
from datetime import timedelta

from sqlalchemy import delete, or_, select
from sqlalchemy.orm import Session

from grader.classroom.tables import Credential, Purpose, Role, User, now
from grader.errors import UsageError

FIRST_INSTRUCTOR = "instructor@localhost"

LIFETIMES = {Purpose.SESSION: timedelta(days=14), Purpose.SIGN_IN: timedelta(days=1)}


def normal_email(text: str) -> str:
    email = text.strip().lower()
    if len(email) > 254 or not re.fullmatch(r"[^@\s]+@[^@\s]+", email) or not email.isprintable():
        raise UsageError(f"{text[:80]!r} is not an email address.")
    return email


def find_user(session: Session, email: str) -> User | None:
    return session.scalar(select(User).where(User.email == normal_email(email)))


def add_user(session: Session, email: str, role: Role) -> User:
    if find_user(session, email):
        raise UsageError(f"There is already a user {normal_email(email)}.")
    user = User(email=normal_email(email), role=role)
    session.add(user)
    session.flush()
    return user


def first_instructor(session: Session) -> User:
    earliest = select(User).where(User.role == Role.INSTRUCTOR).order_by(User.id).limit(1)
    return session.scalar(earliest) or add_user(session, FIRST_INSTRUCTOR, Role.INSTRUCTOR)


def issue(session: Session, user: User, purpose: Purpose) -> str:
    """A new secret, which cannot be read back."""
    secret = f"mg_{secrets.token_urlsafe(32)}"
    expires_at = now() + LIFETIMES[purpose] if purpose in LIFETIMES else None
    session.add(
        Credential(user=user, purpose=purpose, digest=_digest(secret), expires_at=expires_at)
    )
    return secret


def identify(session: Session, secret: str, purpose: Purpose) -> User | None:
    credential = session.scalar(
        select(Credential).where(
            Credential.digest == _digest(secret),
            Credential.purpose == purpose,
            or_(Credential.expires_at.is_(None), Credential.expires_at > now()),
        )
    )
    return credential.user if credential else None


def redeem(session: Session, secret: str, purpose: Purpose) -> User | None:
    """Use a secret up. Of two who try at once, one succeeds."""
    user = identify(session, secret, purpose)
    spent = delete(Credential).where(Credential.digest == _digest(secret)).returning(Credential.id)
    return user if user and session.scalar(spent) else None


def _digest(secret: str) -> str:
    # 256 random bits need no slow hash.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
