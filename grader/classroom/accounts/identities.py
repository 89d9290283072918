"""Joins the users of sign-on providers and learning systems to accounts.

An address is *proven* when an issuer that the operator trusts for its domain has verified it. Only
then does it lead to an account that is there already. Any other identity is joined by its account's
owner, who is signed in, or gets a new account, which rests on nobody's word. See `links.py`.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.classroom.accounts import credentials, users
from grader.classroom.storage.tables import Account, Identity, Platform, Purpose, now
from grader.errors import ConflictError, NotFoundError
from grader.settings import Settings

NOBODY = 0
"""The `vouched_by` of an account whose address only an untrusted issuer has given."""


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


def find(db: Session, claim: Claim) -> Identity | None:
    return db.scalar(select(Identity).filter_by(issuer=claim.issuer, subject=claim.subject))


def of_account(db: Session, account: Account) -> list[Identity]:
    return list(db.scalars(select(Identity).filter_by(account_id=account.id).order_by(Identity.id)))


def system_of(db: Session, settings: Settings, issuer: str) -> str:
    """What people call the issuer."""
    if issuer == settings.oidc_issuer:
        return settings.oidc_name
    spelt = "lti " + Platform.issuer + " " + Platform.client_id
    return db.scalar(select(Platform.name).where(spelt == issuer)) or issuer


def account_for(db: Session, claim: Claim) -> Account | None:
    """None if nobody here has the identity or its address. The caller holds `lock_accounts`."""
    if known := find(db, claim):
        return known.account
    if not (account := claim.email and users.find_account(db, claim.email)):
        return None
    if not claim.is_proven:
        raise MustSignInError(
            f"{claim.email} has an account here, and this system is not trusted to say whose it is."
        )
    rivals = (each for each in of_account(db, account) if each.issuer == claim.issuer)
    if any(each.proven_email == claim.email for each in rivals):
        # Schools give a former student's address to a new one.
        raise MustSignInError(f"The account of {claim.email} is another user's in this system.")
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
    if account.vouched_by == NOBODY or (waiting and account.vouched_by is not None):
        take_over(db, claim, account)
    for user in waiting:
        user.awaits_link = False


def take_over(db: Session, claim: Claim, account: Account) -> None:
    """End every way in that whoever vouched for the account may have, but for this identity."""
    account.password_hash, account.password_set_at = None, now()
    account.vouched_by = None if _proves(claim, account) else NOBODY
    credentials.revoke_all(db, account, Purpose.SESSION, Purpose.SIGN_IN)
    if known := find(db, claim):
        known.issued_by, known.created_at = account.vouched_by, now()
    credentials.revoke_instructors_links(db, account)
    credentials.revoke_doubtful_access(db, account)


def remove(db: Session, account: Account, identity_id: int) -> None:
    theirs = delete(Identity).filter_by(id=identity_id, account_id=account.id)
    if db.scalar(theirs.returning(Identity.id)) is None:
        raise NotFoundError("Your account has no such identity.")


def _proves(claim: Claim, account: Account) -> bool:
    return claim.is_proven and claim.email == account.email
