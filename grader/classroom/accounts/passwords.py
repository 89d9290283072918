"""Setting and checking passwords, with a limit on wrong guesses."""

import functools
import threading
from datetime import timedelta

from pwdlib import PasswordHash
from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from grader.classroom.accounts import credentials, users
from grader.classroom.storage.database import lock
from grader.classroom.storage.tables import Account, Credential, Purpose, SignInAttempt, now
from grader.errors import TooSoonError, UsageError

MIN_CHARS, MAX_CHARS = 10, 1000
WINDOW = timedelta(minutes=15)
TRIES_PER_EMAIL = 10
# A whole campus may come from one address.
TRIES_PER_ADDRESS = 300

_ARGON2 = PasswordHash.recommended()
# Each hash takes 64 MiB.
_HASHING = threading.Semaphore(2)


def check_new(password: str) -> None:
    if not MIN_CHARS <= len(password) <= MAX_CHARS:
        raise UsageError(f"A password needs {MIN_CHARS} to {MAX_CHARS} characters.")


def change(session: Session, account: Account, password: str) -> None:
    """Set a new password, which also ends the account's sessions and links."""
    check_new(password)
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


def authenticate(session: Session, email: str, password: str, address: str) -> Account | None:
    """Each try is counted and committed before it is checked, so parallel tries gain nothing."""
    email = users.normal_email(email)
    lock(session, "sign-in")
    session.execute(delete(SignInAttempt).where(SignInAttempt.at < now() - WINDOW))
    tries = select(func.count(SignInAttempt.id))
    if (
        session.scalars(tries.filter_by(email=email)).one() >= TRIES_PER_EMAIL
        or session.scalars(tries.filter_by(address=address)).one() >= TRIES_PER_ADDRESS
    ):
        session.rollback()
        message = "Too many wrong passwords. Wait 15 minutes, or ask the staff for a reset link."
        raise TooSoonError(message, WINDOW.total_seconds())
    session.add(SignInAttempt(email=email, address=address))
    session.commit()

    account = users.find_account(session, email)
    stored = account.password_hash if account else None
    with _HASHING:
        # The decoy makes an unknown email address take as long as a known one.
        matches = _ARGON2.verify(_encoded(password), stored or _decoy())
    if not (stored and matches):
        return None
    session.execute(delete(SignInAttempt).filter_by(email=email))
    session.commit()
    return account


@functools.cache
def _decoy() -> str:
    return _ARGON2.hash("")


def _encoded(password: str) -> bytes:
    return password.encode(errors="surrogatepass")
