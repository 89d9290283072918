"""Keeps a course from losing its last instructor."""

from sqlalchemy import exists, select

from grader.classroom.accounts import credentials
from grader.classroom.accounts.actor import Actor
from grader.classroom.accounts.users import lock_accounts
from grader.classroom.storage.tables import Account, Credential, Role, User
from grader.errors import ConflictError, ForbiddenError


def lock_people(staff: Actor) -> None:
    """Of two instructors who remove each other at once, the second is stopped here."""
    lock_accounts(staff.db)
    staff.db.expire_all()
    is_signed_in = exists().where(Credential.account_id == staff.user.account_id)
    still = staff.user.role == Role.INSTRUCTOR and not staff.user.awaits_link
    if not (still and staff.db.scalar(select(is_signed_in))):
        raise ForbiddenError("You are no longer an instructor of this course.")


def check_another_can_enter(staff: Actor) -> None:
    others = select(User.id).join(Account).where(User.id != staff.user.id, credentials.IS_IN_USE)
    if not staff.db.scalar(others.where(User.role == Role.INSTRUCTOR, ~User.awaits_link).limit(1)):
        raise ConflictError(
            "You are the course's only instructor who can sign in. First make someone else one."
        )
