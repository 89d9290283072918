"""Staff adding people, inviting them and locking them out."""

from typing import Annotated

from pydantic import Field
from sqlalchemy import select

from grader.classroom.accounts import credentials, users
from grader.classroom.accounts.actor import Actor
from grader.classroom.fields import Input, Line
from grader.classroom.storage.tables import (
    Purpose,
    Role,
    User,
)
from grader.errors import UsageError


class NewPerson(Input):
    email: Annotated[str, Field(max_length=254)]
    role: Role = Role.STUDENT
    name: Line = ""


def add_person(staff: Actor, new: NewPerson) -> User:
    user = users.add_user(staff.db, new.email, new.role, new.name)
    staff.record(f"added {user.email} as {user.role}")
    return user


def invite(staff: Actor, user: User | None = None) -> list[tuple[User, str]]:
    """A secret for setting a password: for one person, or for each student who has none."""
    waiting = select(User).filter_by(role=Role.STUDENT, password_hash=None).order_by(User.email)
    invited = [user] if user else staff.db.scalars(waiting).all()
    secrets = [(each, credentials.issue(staff.db, each, Purpose.PASSWORD)) for each in invited]
    staff.record(f"made a password link for {user.email if user else f'{len(invited)} students'}")
    return secrets


def lock_out(staff: Actor, user: User) -> None:
    if user.id == staff.user.id:
        raise UsageError("You cannot lock yourself out.")
    user.password_hash = None
    credentials.revoke_all(staff.db, user, *Purpose)
    staff.record(f"revoked the password, sessions, tokens and links of {user.email}")
