"""Adding people to a course, and finding them and their accounts."""

import re

from email_validator import SPECIAL_USE_DOMAIN_NAMES, EmailNotValidError, validate_email
from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.classroom.accounts import credentials
from grader.classroom.storage.database import lock, lock_for_writing
from grader.classroom.storage.deleting import delete_with_dependents
from grader.classroom.storage.scope import ALL_COURSES
from grader.classroom.storage.tables import Account, Offering, Role, User
from grader.errors import ConflictError, NotFoundError, UsageError

FIRST_INSTRUCTOR = "instructor@localhost"
CANNOT_SIGN_IN = ~credentials.HAS_A_WAY_IN | User.awaits_link


def normal_email(text: str) -> str:
    email = text.strip().lower()
    if len(email) > 254 or not re.fullmatch(r"[^@\s]+@[^@\s]+", email) or not email.isprintable():
        raise UsageError(f"{text[:80]!r} is not an email address.")
    return email


def valid_email(text: str) -> str:
    """Stricter than `normal_email`, which must go on finding every account that exists."""
    email = normal_email(text)
    # The library refuses names such as localhost and demo.invalid, and accounts may have those.
    is_reserved = re.split("[@.]", email)[-1] in SPECIAL_USE_DOMAIN_NAMES
    try:
        validate_email(f"{email}.example" if is_reserved else email, check_deliverability=False)
    except EmailNotValidError as error:
        raise UsageError(f"{text[:80]} is not an email address. {error}") from error
    return email


def find_user(session: Session, email: str) -> User | None:
    return session.scalar(select(User).where(User.email == normal_email(email)))


def get_user(session: Session, user_id: int) -> User:
    if user := session.scalar(select(User).where(User.id == user_id, User.account_id.is_not(None))):
        return user
    raise NotFoundError("There is no such person.")


def find_account(session: Session, email: str) -> Account | None:
    return session.scalar(select(Account).filter_by(email=normal_email(email)))


def account_of(user: User) -> Account:
    if user.account is None:
        raise ConflictError("This person has been erased.")
    return user.account


def enrolments(session: Session, account: Account) -> list[tuple[User, Offering]]:
    """In every course, the oldest first."""
    theirs = select(User, Offering).join(Offering).where(User.account_id == account.id)
    rows = session.execute(theirs.order_by(Offering.id), execution_options=ALL_COURSES)
    return [(user, offering) for user, offering in rows]


def courses_taught_by(session: Session, account_id: int | None) -> set[int]:
    teaching = select(User.course_id).filter_by(role=Role.INSTRUCTOR, awaits_link=False)
    theirs = teaching.where(User.account_id.in_([account_id]))
    return set(session.scalars(theirs, execution_options=ALL_COURSES))


def add_user(
    session: Session, email: str, role: Role, name: str = "", by_operator: bool = False
) -> User:
    """To the session's course, with the account that they have or with a new one."""
    lock_accounts(session)
    if known := find_user(session, email):
        dropped = ", who was dropped. Take them back on their page" * (known.role == Role.DROPPED)
        raise ConflictError(f"There is already a user {known.email}{dropped}.")
    user = User(email=normal_email(email), role=role, name=name)
    user.account = account = find_account(session, email) or Account(email=user.email)
    user.awaits_link = must_wait(account, instructors_accounts(session))
    if user.awaits_link and by_operator:
        user.awaits_link = False
        credentials.revoke_doubtful_access(session, account)
    session.add(user)
    session.flush()
    return user


def lock_accounts(session: Session) -> None:
    """For any change of who is in which course, or of whose word an account rests on."""
    lock_for_writing(session, "accounts")


def instructors_accounts(session: Session) -> set[int | None]:
    """Of the session's course."""
    teaching = select(User.account_id).filter_by(role=Role.INSTRUCTOR, awaits_link=False)
    return set(session.scalars(teaching))


def must_wait(account: Account, instructors: set[int | None]) -> bool:
    """Whether it needs a link to enter the course that has these instructors. See `links.py`."""
    return account.vouched_by is not None and account.vouched_by not in instructors


def forget_if_unused(session: Session, account: Account) -> None:
    """Delete an account that is in no course any more."""
    if not enrolments(session, account):
        delete_with_dependents(session, Account, Account.id == account.id)


def first_instructor(session: Session) -> User:
    lock(session, "first instructor")
    earliest = select(User).where(User.role == Role.INSTRUCTOR).order_by(User.id).limit(1)
    found = session.scalar(earliest) or find_user(session, FIRST_INSTRUCTOR)
    return found or add_user(session, FIRST_INSTRUCTOR, Role.INSTRUCTOR, by_operator=True)
