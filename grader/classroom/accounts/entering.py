"""From an account to its person in one course."""

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from grader.classroom.accounts import ways_in
from grader.classroom.accounts.users import enrolments
from grader.classroom.storage.scope import ALL_COURSES, confine
from grader.classroom.storage.tables import FIRST_COURSE, STAFF, Account, Offering, Role, User
from grader.errors import ForbiddenError, NotFoundError

_STAFF_ROLE = (
    select(User.id)
    .where(User.account_id == bindparam("account"), User.role.in_(STAFF))
    .limit(1)
    .execution_options(**ALL_COURSES)
)


class NotInCourseError(NotFoundError):
    """A course that one is not in is refused just like one that does not exist."""


def enter(db: Session, account: Account, slug: str | None) -> User:
    """Confine the session to the course of that slug, or to the first, if the account is in it."""
    for user, offering in enrolments(db, account):
        if offering.id == FIRST_COURSE if slug is None else offering.slug == slug.lower():
            if user.role == Role.DROPPED:
                raise NotInCourseError("You are no longer in this course.")
            if user.awaits_link and ways_in.holds(db, ways_in.proves_address(db), account):
                raise ForbiddenError(
                    "You are on this course's list. To enter it, sign out, and sign in again "
                    "through your school or its learning system."
                )
            if user.awaits_link:
                raise ForbiddenError(
                    "You are on this course's list. To enter it, open the link that its staff "
                    "have sent you, or ask them for one."
                )
            confine(db, offering)
            return user
    if slug is None:
        ways = [f"/courses/{offering.slug}" for _, offering in open_to(db, account)]
        raise NotInCourseError(
            "This address is that of the server's first course, which you are not in."
            + f" Add your course to it: {', '.join(ways)}" * bool(ways)
        )
    raise NotInCourseError("There is no such course, or you are not in it.")


def open_to(db: Session, account: Account) -> list[tuple[User, Offering]]:
    return [
        (user, offering)
        for user, offering in enrolments(db, account)
        if user.role != Role.DROPPED and not user.awaits_link
    ]


def is_staff_anywhere(db: Session, account: Account) -> bool:
    return db.scalar(_STAFF_ROLE, {"account": account.id}) is not None
