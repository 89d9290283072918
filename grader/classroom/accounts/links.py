"""Links that let people in, on a server whose instructors need not trust each other.

Whoever makes a link could use it themselves. So a link sets a password only where that takes
nothing from anyone: the account has never been used, or its maker teaches each of its courses.
Any other link only joins the account to its maker's course, and asks for the password. An account
whose password came from an instructor reaches another's course only after such a link.
"""

from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from grader.classroom.accounts import credentials, passwords
from grader.classroom.accounts.users import courses_taught_by, enrolments
from grader.classroom.storage.tables import Account, Credential, Purpose, Role, User
from grader.errors import ForbiddenError, NotFoundError

SPENT = "This link has been used or has expired. Ask the course's staff for a new one."


def use(db: Session, secret: str, password: str, address: str) -> Account:
    """`password` is the new one, or the present one if the link only joins a course."""
    if (link := credentials.find(db, secret, Purpose.PASSWORD)) is None:
        raise NotFoundError(SPENT)
    if sets_one := sets_a_password(db, link.issued_by, link.account):
        passwords.check_new(password)
    elif not passwords.authenticate(db, link.account.email, password, address):
        raise ForbiddenError("That is not the password of your account.")
    if not credentials.redeem(db, secret, Purpose.PASSWORD):
        raise NotFoundError(SPENT)
    if sets_one:
        _set_password(db, link, password)
    else:
        _join(db, link)
    return link.account


def governs(db: Session, instructor_account_id: int | None, account: Account) -> bool:
    """Whether this instructor may take over the account, as a reset or a lock-out does."""
    at_stake = {
        offering.id
        for user, offering in enrolments(db, account)
        if user.role != Role.DROPPED and not user.awaits_link
        if user.is_staff or not offering.archived
    }
    return at_stake <= courses_taught_by(db, instructor_account_id)


def sets_a_password(db: Session, issued_by: int | None, account: Account) -> bool:
    return issued_by is None or _is_unused(db, account) or governs(db, issued_by, account)


def _set_password(db: Session, link: Credential, password: str) -> None:
    account, theirs = link.account, enrolments(db, link.account)
    if any(user.awaits_link for user, _ in theirs):
        # Whoever had the account may not be the person for whom those courses have waited.
        credentials.revoke_all(db, account, Purpose.API)
    account.vouched_by = link.issued_by
    taught = courses_taught_by(db, link.issued_by)
    for user, offering in theirs:
        user.awaits_link = link.issued_by is not None and offering.id not in taught
    passwords.change(db, account, password)


def _join(db: Session, link: Credential) -> None:
    for user, offering in enrolments(db, link.account):
        if offering.id == link.issued_in:
            user.awaits_link = False


def revoke_those_of_the_course(db: Session, user: User) -> None:
    theirs = delete(Credential).filter_by(account_id=user.account_id, issued_in=user.course_id)
    db.execute(theirs)


def _is_unused(db: Session, account: Account) -> bool:
    ways_in = exists().where(
        Credential.account_id == account.id,
        Credential.purpose != Purpose.PASSWORD,
        credentials.IS_CURRENT,
    )
    return not account.password_hash and not db.scalar(select(ways_in))
