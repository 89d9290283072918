"""The secrets that identify an account: API tokens, sessions and single-use links."""

import hashlib
import secrets
from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import Delete, bindparam, delete, exists, insert, or_, select
from sqlalchemy.orm import Session

from grader.classroom.storage.tables import Account, Credential, Identity, Purpose, User, now
from grader.errors import NotFoundError

LIFETIMES = {
    Purpose.SESSION: timedelta(days=14),
    Purpose.SIGN_IN: timedelta(days=1),
    Purpose.PASSWORD: timedelta(days=14),
}
IS_CURRENT = or_(
    Credential.expires_at.is_(None), Credential.expires_at > bindparam("now", callable_=now)
)
HAS_A_WAY_IN = Account.password_hash.is_not(None) | exists().where(
    Identity.account_id == Account.id
)
IS_IN_USE = HAS_A_WAY_IN | exists().where(
    Credential.account_id == Account.id, Credential.purpose != Purpose.PASSWORD, IS_CURRENT
)
"""Someone can get into the account without a link."""
_CURRENT = (
    select(Credential)
    .filter_by(digest=bindparam("digest"), purpose=bindparam("purpose"))
    .where(IS_CURRENT)
)


def issue(
    session: Session, account: Account, purpose: Purpose, label: str = "", by: int | None = None
) -> str:
    """A new secret, which cannot be read back. `by` is its `issued_by`."""
    secret, facts = new_secret(purpose)
    session.add(Credential(account_id=account.id, label=label, issued_by=by, **facts))
    return secret


def issue_links(session: Session, people: Sequence[User], by: User) -> list[str]:
    """A secret for each of them, from an instructor of their course."""
    made = [new_secret(Purpose.PASSWORD) for _ in people]
    maker = {"issued_by": by.account_id, "issued_in": by.course_id}
    pairs = zip(people, made, strict=True)
    if rows := [{"account_id": user.account_id, **facts, **maker} for user, (_, facts) in pairs]:
        session.execute(insert(Credential), rows)
    return [secret for secret, _ in made]


def revoke_doubtful_access(session: Session, account: Account) -> None:
    """The tokens and identities that another may have added, under an earlier password."""
    if account.password_set_at:
        tokens = delete(Credential).filter_by(account_id=account.id, purpose=Purpose.API)
        is_older = Credential.created_at < account.password_set_at
        session.execute(tokens.where(Credential.issued_by.is_not(None), is_older))
        is_older = Identity.created_at < account.password_set_at
        session.execute(_unproven(account).where(Identity.issued_by.is_not(None), is_older))


def revoke_doubtful_identities(session: Session, account: Account) -> None:
    """Those that whoever vouched for the account may have joined, to outlast a new password."""
    session.execute(_unproven(account).where(Identity.issued_by.is_not(None)))


def revoke_lasting_access(session: Session, account: Account) -> None:
    """Every token, and every identity but those that have proven the account's address."""
    revoke_all(session, account, Purpose.API)
    session.execute(_unproven(account))


def revoke_instructors_links(session: Session, account: Account) -> None:
    theirs = delete(Credential).filter_by(account_id=account.id, purpose=Purpose.PASSWORD)
    session.execute(theirs.where(Credential.issued_by.is_not(None)))


def replace(session: Session, account: Account, purpose: Purpose) -> str:
    """The operator's new link, which revokes every earlier one of its kind."""
    revoke_all(session, account, purpose)
    return issue(session, account, purpose)


def find(session: Session, secret: str, purpose: Purpose) -> Credential | None:
    return session.scalar(_CURRENT, {"digest": digest_of(secret), "purpose": purpose})


def redeem(session: Session, secret: str, purpose: Purpose) -> Credential | None:
    """Use a secret up. If two requests try at once, only one succeeds."""
    found = find(session, secret, purpose)
    spent = (
        delete(Credential).where(Credential.digest == digest_of(secret)).returning(Credential.id)
    )
    return found if found and session.scalar(spent) else None


def revoke_all(session: Session, account: Account, *purposes: Purpose) -> None:
    theirs = Credential.account_id == account.id
    session.execute(delete(Credential).where(theirs, Credential.purpose.in_(purposes)))


def revoke(session: Session, account: Account, credential_id: int) -> None:
    spent = delete(Credential).filter_by(id=credential_id, account_id=account.id)
    if session.scalar(spent.returning(Credential.id)) is None:
        raise NotFoundError("You have no such session or token.")


def sessions_and_tokens(session: Session, account: Account) -> list[Credential]:
    theirs = select(Credential).filter_by(account_id=account.id).order_by(Credential.id)
    kinds = Credential.purpose.in_((Purpose.SESSION, Purpose.API))
    return list(session.scalars(theirs.where(kinds, IS_CURRENT)))


def _unproven(account: Account) -> Delete:
    theirs = delete(Identity).filter_by(account_id=account.id)
    return theirs.where(Identity.proven_email != account.email)


def new_secret(purpose: Purpose) -> tuple[str, dict[str, Purpose | str | datetime | None]]:
    secret = f"mg_{secrets.token_urlsafe(32)}"
    expires_at = now() + LIFETIMES[purpose] if purpose in LIFETIMES else None
    return secret, {"purpose": purpose, "digest": digest_of(secret), "expires_at": expires_at}


def digest_of(secret: str) -> str:
    # 256 random bits need no slow hash.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
