"""Staff adding people, inviting them and locking them out."""

from typing import Annotated

from pydantic import Field
from sqlalchemy import delete, select

from grader.classroom.accounts import credentials, instructors, invitations, links, passwords, users
from grader.classroom.accounts.actor import Actor
from grader.classroom.fields import Input, Line
from grader.classroom.storage.tables import (
    Account,
    Credential,
    Purpose,
    Role,
    User,
)
from grader.errors import ConflictError, UsageError


class NewPerson(Input):
    email: Annotated[str, Field(max_length=254)]
    role: Role = Role.STUDENT
    name: Line = ""


def add_person(staff: Actor, new: NewPerson) -> User:
    if new.role == Role.DROPPED:
        raise UsageError("Add them as a student, a TA or an instructor.")
    user = users.add_user(staff.db, new.email, new.role, new.name)
    staff.record(f"added {user.email} as {user.role}")
    return user


def invite(staff: Actor, user: User) -> str:
    """A link's secret. It replaces this person's earlier links from the course, and no other's."""
    account = users.account_of(user)
    if user.role == Role.DROPPED:
        raise ConflictError(f"{user.email} was dropped. Take them back first.")
    if links.governs(staff.db, staff.user.account_id, account):
        operators = {"account_id": account.id, "purpose": Purpose.PASSWORD, "issued_in": None}
        staff.db.execute(delete(Credential).filter_by(**operators))
    links.revoke_those_of_the_course(staff.db, user)
    [secret] = credentials.issue_links(staff.db, [user], staff.user)
    staff.record(f"made a password link for {user.email}")
    return secret


def invite_all(staff: Actor) -> list[tuple[User, str]]:
    """A link's secret for each student who cannot sign in yet. Earlier links go on working."""
    students = select(User).join(Account).where(User.role == Role.STUDENT, users.CANNOT_SIGN_IN)
    waiting = staff.db.scalars(students.order_by(User.email)).all()
    secrets = credentials.issue_links(staff.db, waiting, staff.user)
    staff.record(f"made a password link for {len(secrets)} students")
    return list(zip(waiting, secrets, strict=True))


def lock_out(staff: Actor, user: User) -> None:
    """Someone who is also in another's course keeps their account, and loses only this course."""
    if user.id == staff.user.id:
        raise UsageError("You cannot lock yourself out.")
    instructors.lock_people(staff)
    account = users.account_of(user)
    links.revoke_those_of_the_course(staff.db, user)
    invitations.call_off(staff.db, user)
    if links.governs(staff.db, staff.user.account_id, account):
        account.password_hash = None
        credentials.revoke_lasting_access(staff.db, account)
        credentials.revoke_all(staff.db, account, Purpose.SESSION, Purpose.SIGN_IN)
        passwords.revoke_links(staff.db, account)
        staff.record(f"revoked the password, sessions, tokens and links of {user.email}")
    else:
        user.awaits_link = True
        staff.record(f"locked {user.email} out of this course")
