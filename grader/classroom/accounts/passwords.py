"""Setting and checking passwords."""

import functools
import threading

from pwdlib import PasswordHash
from sqlalchemy import delete, func
from sqlalchemy.orm import Session

from grader.classroom.accounts import credentials, guessing, users, ways_in
from grader.classroom.storage.tables import (
    Account,
    Credential,
    Purpose,
    SignInAttempt,
    now,
)
from grader.errors import UsageError

MIN_CHARS, MAX_CHARS = 10, 1000

_ARGON2 = PasswordHash.recommended()
# Each hash takes 64 MiB.
_HASHING = threading.Semaphore(2)


def check_new(password: str) -> None:
    if not MIN_CHARS <= len(password) <= MAX_CHARS:
        raise UsageError(f"A password needs {MIN_CHARS} to {MAX_CHARS} characters.")


def change(session: Session, account: Account, password: str) -> None:
    """Set a new password, which also ends the account's sessions and links."""
    ways_in.need_passwords(session)
    check_new(password)
    if account.password_hash:
        credentials.revoke_doubtful_identities(session, account)
    with _HASHING:
        account.password_hash = _ARGON2.hash(_encoded(password))
    account.password_set_at = now()
    credentials.revoke_all(session, account, Purpose.SESSION, Purpose.SIGN_IN)
    revoke_links(session, account)
    session.execute(delete(SignInAttempt).filter_by(email=account.email))


def revoke_links(session: Session, account: Account) -> None:
    # A course that waits for them has sent its link, which must go on working.
    waiting = [course.id for user, course in users.enrolments(session, account) if user.awaits_link]
    links = delete(Credential).filter_by(account_id=account.id, purpose=Purpose.PASSWORD)
    session.execute(links.where(func.coalesce(Credential.issued_in, 0).not_in(waiting)))


def authenticate(
    session: Session, email: str, password: str, source: guessing.Source
) -> Account | None:
    """Commits."""
    ways_in.need_passwords(session)
    guessing.count_try(session, email := users.normal_email(email), source)
    account = users.find_account(session, email)
    stored = account.password_hash if account else None
    with _HASHING:
        # The decoy makes an unknown email address take as long as a known one.
        matches = _ARGON2.verify(_encoded(password), stored or _decoy())
    if not (stored and matches):
        return None
    guessing.forgive(session, email, source)
    return account


@functools.cache
def _decoy() -> str:
    return _ARGON2.hash("")


def _encoded(password: str) -> bytes:
    return password.encode(errors="surrogatepass")
