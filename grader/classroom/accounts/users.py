"""Adding users, and finding them by their email address."""

import re

from email_validator import SPECIAL_USE_DOMAIN_NAMES, EmailNotValidError, validate_email
from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.classroom.storage.database import lock
from grader.classroom.storage.tables import Role, User
from grader.errors import ConflictError, NotFoundError, UsageError

FIRST_INSTRUCTOR = "instructor@localhost"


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
    if user := session.get(User, user_id):
        return user
    raise NotFoundError("There is no such person.")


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
