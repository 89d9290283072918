"""What a verified launch does: it signs someone in, enrols them, and names a module."""

from dataclasses import dataclass

from sqlalchemy.orm import Session

from grader.classroom.accounts import identities, users
from grader.classroom.accounts.identities import Claim
from grader.classroom.service import Service
from grader.classroom.storage.scope import confine
from grader.classroom.storage.tables import Account, CourseLink, Offering, Role
from grader.course.model import Course
from grader.errors import ForbiddenError, NotFoundError
from grader.integrations.lti import links
from grader.integrations.lti.launching import Verified
from grader.integrations.lti.members import Members, claim_of
from grader.integrations.lti.messages import Launch


@dataclass(frozen=True)
class Entry:
    account: Account
    slug: str | None = None
    module_id: str = ""
    needs_setup: bool = False
    """An instructor is to link a course, or to choose modules."""


def enter(service: Service, db: Session, verified: Verified) -> Entry:
    """The caller commits. `MustSignInError` asks for the owner of an account."""
    platform, launch = verified.platform, verified.launch
    role, claim = launch.person.role, claim_of(platform, launch.person)
    if role == Role.DROPPED:
        raise ForbiddenError(
            f"{platform.name} does not list you as a student, TA or instructor of this course."
        )
    if launch.deep_linking and role != Role.INSTRUCTOR:
        raise ForbiddenError("Only an instructor can choose modules.")
    users.lock_accounts(db)
    if (link := links.find(db, platform, launch)) is None:
        return _to_link_a_course(db, verified, claim)
    confine(db, offering := db.get_one(Offering, link.course_id))
    course = service.classroom(offering.id).courses.current(db)
    if offering.archived:
        account = _known(db, claim, "This course is archived, so nobody can join it.")
        return Entry(account, offering.slug, launch.custom.module)

    user = Members(db, course, link).enrol(launch.person, is_here=True)
    module_id = note_resource(db, course, link, launch)
    lacks_a_module = launch.grades.lineitem and module_id not in course.modules
    needs_setup = bool(launch.deep_linking) or (role == Role.INSTRUCTOR and bool(lacks_a_module))
    return Entry(users.account_of(user), offering.slug, module_id, needs_setup)


def _to_link_a_course(db: Session, verified: Verified, claim: Claim) -> Entry:
    if verified.launch.person.role != Role.INSTRUCTOR:
        raise NotFoundError(
            f"This course of {verified.platform.name} is not linked to one here yet. "
            "Its instructor does that, by opening the grader from it."
        )
    refusal = (
        f"To link a course you must teach one here, and there is no account {claim.email}. "
        "Have one of that course's instructors, or the server's operator, add that address "
        "as an instructor."
    )
    return Entry(_known(db, claim, refusal), needs_setup=True)


def _known(db: Session, claim: Claim, refusal: str) -> Account:
    """For a launch that enrols nobody."""
    if (account := identities.account_for(db, claim)) is None:
        raise ForbiddenError(refusal)
    identities.arrive(db, claim, account)
    return account


def note_resource(db: Session, course: Course, link: CourseLink, launch: Launch) -> str:
    """The module that a launch is for, if any. Its column is from now on filled from that."""
    links.note_services(link, launch)
    if launch.deep_linking or launch.resource_link is None:
        return ""
    url, named = launch.grades.lineitem, launch.custom.module
    module_id = next((key for key in course.modules if key.casefold() == named.casefold()), "")
    if not module_id and (column := links.column_at(db, link, url)):
        module_id = column.module
    if url and module_id:
        links.note_column(db, link, module_id, url, launch.resource_link.title)
    return module_id or named
