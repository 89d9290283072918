"""Who can sign in, given what the operator has turned on. The database session knows that."""

from sqlalchemy import ColumnElement, exists, or_, select
from sqlalchemy.orm import Session

from grader.classroom.storage.scope import settings_of
from grader.classroom.storage.tables import Account, Identity, Platform, User
from grader.errors import ForbiddenError

NO_PASSWORDS = "Passwords are turned off on this server."


def has_passwords(db: Session) -> bool:
    return settings_of(db).passwords


def need_passwords(db: Session) -> None:
    if not has_passwords(db):
        raise ForbiddenError(NO_PASSWORDS)


def can_sign_in(db: Session) -> ColumnElement[bool]:
    """Of a person joined to their account: they can enter their course without a link."""
    has_own = _identity(db) | (Account.password_hash.is_not(None) & has_passwords(db))
    return proves_address(db) | (has_own & ~User.awaits_link)


def proves_address(db: Session) -> ColumnElement[bool]:
    """Of an account: it has a way in that opens all its courses. See `identities.arrive`."""
    domains = settings.oidc_domains if (settings := settings_of(db)).oidc_issuer else []
    endings = (each[1:] if each[:2] == "*." else f"@{each}" for each in domains)
    return or_(
        has_proven(db),
        *(Account.email.endswith(ending, autoescape=True) for ending in endings),
    )


def has_proven(db: Session) -> ColumnElement[bool]:
    return _identity(db, Identity.proven_email == Account.email)


def holds(db: Session, condition: ColumnElement[bool], account: Account) -> bool:
    return db.scalar(select(Account.id).filter_by(id=account.id).where(condition)) is not None


def can_return(db: Session, user: User) -> bool:
    return bool(
        db.scalar(select(User.id).filter_by(id=user.id).join(Account).where(can_sign_in(db)))
    )


def works(db: Session) -> ColumnElement[bool]:
    """Of an identity: its issuer is still one of ours."""
    platforms = select(Platform.identity_issuer)
    return (Identity.issuer == (settings_of(db).oidc_issuer or "")) | Identity.issuer.in_(platforms)


def _identity(db: Session, *conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    theirs = exists().where(Identity.account_id == Account.id, works(db), *conditions)
    return theirs.correlate(Account)
