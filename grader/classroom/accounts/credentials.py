"""The secrets that identify a user: API tokens, sessions and single-use links."""

import hashlib
import secrets
from datetime import timedelta

from sqlalchemy import bindparam, delete, or_, select
from sqlalchemy.orm import Session

from grader.classroom.storage.tables import Credential, Purpose, User, now
from grader.errors import NotFoundError

LIFETIMES = {
    Purpose.SESSION: timedelta(days=14),
    Purpose.SIGN_IN: timedelta(days=1),
    Purpose.PASSWORD: timedelta(days=14),
}
_IS_CURRENT = or_(
    Credential.expires_at.is_(None), Credential.expires_at > bindparam("now", callable_=now)
)
_OWNER = (
    select(User)
    .join(Credential)
    .filter_by(digest=bindparam("digest"), purpose=bindparam("purpose"))
    .where(_IS_CURRENT)
)


def issue(session: Session, user: User, purpose: Purpose, label: str = "") -> str:
    """A new secret, which cannot be read back. A new link revokes the user's last one."""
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
    return session.scalar(_OWNER, {"digest": _digest(secret), "purpose": purpose})


def redeem(session: Session, secret: str, purpose: Purpose) -> User | None:
    """Use a secret up, and give its user. If two requests try at once, only one succeeds."""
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
    return list(session.scalars(theirs.where(kinds, _IS_CURRENT)))


def _digest(secret: str) -> str:
    # 256 random bits need no slow hash.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
