"""Links that let people in, on a server whose instructors need not trust each other.

Whoever makes a link could use it themselves. So a link sets a password only where that takes
nothing from anyone: the account has never been used, or its maker teaches each of its courses.
Any other link only joins the account to its maker's course, and asks for the password. An account
whose password came from an instructor reaches another's course only after such a link.
"""

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from grader.classroom.accounts import credentials, guessing, passwords, ways_in
from grader.classroom.accounts.users import courses_taught_by, enrolments, lock_accounts
from grader.classroom.storage.scope import course_id_of
from grader.classroom.storage.tables import Account, Credential, Purpose, Role, User
from grader.errors import ConflictError, ForbiddenError, NotFoundError

SPENT = "This link has been used or has expired. The sign-in page says how to get a new one."
NOBODY = 0
"""The `vouched_by` of an account whose address only an untrusted issuer has given."""


def use(db: Session, secret: str, password: str) -> Account:
    """`password` is the new one, or the present one if the link only joins a course."""
    ways_in.need_passwords(db)
    if (link := credentials.find(db, secret, Purpose.PASSWORD)) is None:
        raise NotFoundError(SPENT)
    checked, source = link.account.password_hash, guessing.Source("link", str(link.issued_by))
    if sets_one := sets_a_password(db, link.issued_by, link.account):
        passwords.check_new(password)
    elif not passwords.authenticate(db, link.account.email, password, source):
        raise ForbiddenError("That is not the password of your account.")
    lock_accounts(db)
    db.expire_all()
    if credentials.find(db, secret, Purpose.PASSWORD) is None:
        raise NotFoundError(SPENT)
    account = link.account
    if (sets_one, checked) != (sets_a_password(db, link.issued_by, account), account.password_hash):
        raise ConflictError("Your account has just changed. Open the link again.")
    credentials.redeem(db, secret, Purpose.PASSWORD)
    if sets_one:
        _set_password(db, link, password)
    else:
        _join(db, link)
    return account


def can_join_by_session(db: Session, link: Credential) -> bool:
    """Whether being signed in stands for the password, which the account lacks.

    Not for one who proves their address: they may be signed in to an account that an instructor
    can get into as well. Their next sign-in ends that, and opens the course.
    """
    account = link.account
    return (
        not (account.password_hash and ways_in.has_passwords(db))
        and link.issued_in is not None
        and not ways_in.holds(db, ways_in.has_proven(db), account)
    )


def join_by_session(db: Session, secret: str, account: Account) -> Credential:
    lock_accounts(db)
    db.expire_all()
    if (link := credentials.redeem(db, secret, Purpose.PASSWORD)) is None:
        raise NotFoundError(SPENT)
    if link.account_id != account.id or not can_join_by_session(db, link):
        raise ForbiddenError("This link cannot be used in that way. Open it again.")
    _join(db, link)
    return link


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


def pass_back(db: Session, account: Account, former: int | None) -> None:
    """Whoever vouched for an instructor's account may have made its links, so they count as theirs.

    Otherwise they would serve in the courses that its owner teaches from now on.
    """
    if former in (None, account.id):
        return
    its_links = (Credential.purpose == Purpose.PASSWORD) & (Credential.issued_by == account.id)
    elsewhere = Credential.issued_in.not_in(courses_taught_by(db, former))
    db.execute(delete(Credential).where(its_links, elsewhere))
    db.execute(update(Credential).where(its_links).values(issued_by=former))
    db.execute(update(Account).filter_by(vouched_by=account.id).values(vouched_by=former))


def revoke_those_of_the_course(db: Session, *people: User) -> None:
    theirs = Credential.account_id.in_([user.account_id for user in people])
    db.execute(delete(Credential).filter_by(issued_in=course_id_of(db)).where(theirs))


def revoke_those_made_by(db: Session, instructors: list[User]) -> None:
    theirs = Credential.issued_by.in_([user.account_id for user in instructors])
    db.execute(delete(Credential).filter_by(issued_in=course_id_of(db)).where(theirs))


def _set_password(db: Session, link: Credential, password: str) -> None:
    account, theirs = link.account, enrolments(db, link.account)
    by_instructor, is_on_another_word = (
        link.issued_by is not None,
        link.issued_by != account.vouched_by,
    )
    is_awaited = any(user.awaits_link for user, _ in theirs)
    if is_on_another_word and (is_awaited or account.vouched_by == NOBODY):
        pass_back(db, account, account.vouched_by)
    if by_instructor and is_awaited:
        # Whoever had the account may not be the person for whom those courses have waited.
        credentials.revoke_lasting_access(db, account)
    account.vouched_by = link.issued_by
    taught = courses_taught_by(db, link.issued_by)
    for user, offering in theirs:
        user.awaits_link = by_instructor and offering.id not in taught
    credentials.revoke_doubtful_identities(db, account)
    passwords.change(db, account, password)
    if is_on_another_word:
        credentials.revoke_doubtful_access(db, account)


def _join(db: Session, link: Credential) -> None:
    for user, offering in enrolments(db, link.account):
        if offering.id == link.issued_in and user.awaits_link:
            user.awaits_link = False
            credentials.revoke_doubtful_access(db, link.account)


def _is_unused(db: Session, account: Account) -> bool:
    return not db.scalar(select(Account.id).filter_by(id=account.id).where(credentials.IS_IN_USE))
