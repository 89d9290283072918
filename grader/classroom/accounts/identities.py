"""Joins the users of sign-on providers and learning systems to accounts.

An address is *proven* when an issuer that the operator trusts for its domain has verified it. Only
then does it lead to an account that is there already. Any other identity is joined by its account's
owner, who is signed in, or gets a new account, which rests on nobody's word. See `links.py`.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.classroom.accounts import credentials, links, users, ways_in
from grader.classroom.accounts.links import NOBODY
from grader.classroom.storage.tables import Account, Identity, Platform, Purpose, now
from grader.errors import ConflictError, NotFoundError
from grader.settings import Settings


@dataclass(frozen=True)
class Claim:
    """What an issuer says of someone."""

    issuer: str
    subject: str
    email: str
    """In its normal form, or empty."""
    is_proven: bool
    name: str = ""


class MustSignInError(ConflictError):
    """The address is that of an account, to which the claim alone does not lead."""


def is_trusted(domains: Iterable[str], email: str) -> bool:
    """`*.example.edu` stands for the subdomains alone."""
    domain = email.rpartition("@")[2]
    return any(
        domain.endswith(each[1:]) if each[:2] == "*." else domain == each for each in domains
    )


def is_believed(domains: Iterable[str], given: str, email: str) -> bool:
    """Whether the address that an issuer has given stands for `email`, its normal form."""
    # Lower case turns the Kelvin sign into a k, and so one address into another.
    return given.isascii() == email.isascii() and is_trusted(domains, email)


def find(db: Session, claim: Claim) -> Identity | None:
    return db.scalar(select(Identity).filter_by(issuer=claim.issuer, subject=claim.subject))


def of_account(db: Session, account: Account) -> list[Identity]:
    return list(db.scalars(select(Identity).filter_by(account_id=account.id).order_by(Identity.id)))


def system_of(db: Session, settings: Settings, issuer: str) -> str:
    """What people call the issuer."""
    if issuer == settings.oidc_issuer:
        return settings.oidc_name
    named = select(Platform.name).where(Platform.identity_issuer == issuer)
    return db.scalar(named) or issuer


def account_for(db: Session, claim: Claim) -> Account | None:
    """None if nobody here has the identity or its address. The caller holds `lock_accounts`."""
    if known := find(db, claim):
        return known.account
    if not (account := claim.email and users.find_account(db, claim.email)):
        return None
    if not claim.is_proven:
        raise MustSignInError(
            f"{claim.email} has an account here, and that system has not proven it to be yours."
        )
    if _is_recycled(db, claim):
        raise MustSignInError(f"The account of {claim.email} is another user's in that system.")
    join(db, claim, account)
    return account


def new_account(db: Session, claim: Claim) -> Account:
    db.add(account := Account(email=claim.email, vouched_by=None if claim.is_proven else NOBODY))
    db.flush()
    join(db, claim, account)
    return account


def join(db: Session, claim: Claim, account: Account) -> None:
    """For a proven address, or for the account's owner. The caller holds `lock_accounts`."""
    if known := find(db, claim):
        if known.account_id != account.id:
            raise ConflictError("You have another account here, to which this already leads.")
        return
    is_anothers = claim.is_proven and users.find_account(db, claim.email) not in (None, account)
    if is_anothers and not _is_recycled(db, claim):
        raise ConflictError(f"{claim.email} has an account of its own here. Sign in to that.")
    proven = claim.email if _proves(claim, account) else ""
    whose = {"issuer": claim.issuer, "subject": claim.subject, "account_id": account.id}
    db.add(Identity(**whose, proven_email=proven, issued_by=account.vouched_by))
    db.flush()


def arrive(db: Session, claim: Claim, account: Account) -> None:
    """Before a session begins. One who proves their address needs no link to enter any course."""
    if not _proves(claim, account):
        return
    if known := find(db, claim):
        known.proven_email = claim.email
    waiting = [user for user, _ in users.enrolments(db, account) if user.awaits_link]
    # A password that they chose at an instructor's link lasts until another course is at stake.
    may_keep = account.password_hash and account.vouched_by != NOBODY and not waiting
    if account.vouched_by is not None and not may_keep:
        take_over(db, claim, account)
    for user in waiting:
        user.awaits_link = False


def take_over(db: Session, claim: Claim, account: Account) -> None:
    """End every way in that whoever vouched for the account may have, but for this identity."""
    _take_back(db, account, None if _proves(claim, account) else NOBODY, find(db, claim))


def open_all_courses(db: Session, account: Account) -> bool:
    """On the operator's word. Returns whether the account's other ways in had to end for that."""
    users.lock_accounts(db)
    waiting = [user for user, _ in users.enrolments(db, account) if user.awaits_link]
    if is_doubtful := bool(waiting) and account.vouched_by is not None:
        _take_back(db, account, None)
    for user in waiting:
        user.awaits_link = False
    return is_doubtful


def remove(db: Session, account: Account, identity_id: int) -> None:
    """For the account's owner. The caller commits, unless this refuses."""
    users.lock_accounts(db)
    db.expire_all()
    theirs = select(Identity.id).filter_by(account_id=account.id)
    if db.scalar(theirs.filter_by(id=identity_id)) is None:
        raise NotFoundError("Your account has no such identity.")
    others = theirs.where(Identity.id != identity_id, ways_in.works(db))
    if not (db.scalar(others) or (account.password_hash and ways_in.has_passwords(db))):
        cure = " Set a password first." * ways_in.has_passwords(db)
        raise ConflictError(f"That is your last way to sign in, so it stays.{cure}")
    db.execute(delete(Identity).filter_by(id=identity_id))


def remove_all(db: Session, account: Account) -> list[Identity]:
    """For the operator. The sessions and tokens that they may have led to end as well."""
    users.lock_accounts(db)
    if theirs := of_account(db, account):
        db.execute(delete(Identity).filter_by(account_id=account.id))
        credentials.revoke_all(db, account, Purpose.SESSION, Purpose.API)
    return theirs


def _take_back(
    db: Session, account: Account, word: int | None, kept: Identity | None = None
) -> None:
    former, account.vouched_by = account.vouched_by, word
    account.password_hash, account.password_set_at = None, now()
    credentials.revoke_all(db, account, Purpose.SESSION, Purpose.SIGN_IN)
    if kept:
        kept.issued_by, kept.created_at = word, now()
    credentials.revoke_instructors_links(db, account)
    credentials.revoke_doubtful_access(db, account)
    links.pass_back(db, account, former)


def _is_recycled(db: Session, claim: Claim) -> bool:
    """Schools give a former student's address to a new one."""
    rivals = select(Identity.id).filter_by(issuer=claim.issuer, proven_email=claim.email)
    return bool(db.scalar(rivals.join(Account).where(Account.email == claim.email)))


def _proves(claim: Claim, account: Account) -> bool:
    return claim.is_proven and claim.email == account.email
