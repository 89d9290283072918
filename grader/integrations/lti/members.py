"""Enrols a linked course's people, at their launch or from its roster.

A role follows the platform only when it changes there, so that one which staff have set here stays.
"""

import hashlib

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.classroom.accounts import identities, users
from grader.classroom.accounts.actor import Actor
from grader.classroom.accounts.identities import Claim
from grader.classroom.accounts.links import NOBODY
from grader.classroom.grades import returning
from grader.classroom.membership import roles
from grader.classroom.storage.tables import (
    Account,
    CourseLink,
    Identity,
    LinkedMember,
    Platform,
    Role,
    User,
)
from grader.course.model import Course
from grader.errors import ConflictError, UsageError
from grader.integrations.lti.messages import Person

_RANKS = [Role.DROPPED, Role.STUDENT, Role.TA, Role.INSTRUCTOR]


def claim_of(platform: Platform, person: Person) -> Claim:
    """Someone whose address is withheld gets a made-up one, which only this platform can give."""
    issuer = platform.identity_issuer
    try:
        email = users.valid_email(person.email)
    except UsageError:
        email = ""
    if not email or email.endswith(".invalid"):
        name = hashlib.sha256(f"{issuer} {person.user_id}".encode()).hexdigest()[:16]
        return Claim(issuer, person.user_id, f"{name}@placeholder.invalid", True, person.full_name)
    is_proven = identities.is_believed(platform.domains, person.email, email)
    return Claim(issuer, person.user_id, email, is_proven, person.full_name)


def joined(db: Session, link: CourseLink, user_id: int | None = None) -> set[str]:
    """The members who still lead to their account. Its owner may have taken it back from one."""
    query = select(LinkedMember.subject).filter_by(link_id=link.id).join(LinkedMember.user)
    is_theirs = (Identity.subject == LinkedMember.subject) & (
        Identity.account_id == User.account_id
    )
    query = query.join(Identity, is_theirs).where(Identity.issuer == link.platform.identity_issuer)
    return set(db.scalars(query.where(User.id == user_id) if user_id else query))


class Members:
    """The session is the link's course's. The caller holds `lock_accounts`, and commits."""

    def __init__(self, db: Session, course: Course, link: CourseLink) -> None:
        self._db, self._course, self._link = db, course, link

    def enrol(self, person: Person, is_here: bool = False) -> User:
        """`is_here`: they have launched, and are about to get a session."""
        db, claim = self._db, claim_of(self._link.platform, person)
        member = db.get(LinkedMember, (self._link.id, person.user_id))
        account = self._account(claim, member)
        user = member.user if member else db.scalar(select(User).filter_by(account_id=account.id))
        if user is None:
            user = users.add_user(db, account.email, person.role)
            if user.is_staff:
                self._record(f"added {user.email} as {user.role}")
        user.name = person.full_name or user.name
        user.student_id = user.student_id or person.lis_person_sourcedid
        if is_here:
            identities.arrive(db, claim, account)
            # A higher place than the platform gives them may have been made for another.
            if user.awaits_link and _RANKS.index(user.role) <= _RANKS.index(person.role):
                self._let_in(claim, user)
        if member is None:
            before = self._role_there(user)
            member = LinkedMember(link_id=self._link.id, subject=person.user_id, role=person.role)
            member.user = user
            db.add(member)
            self._follow(user, before)
            returning.post_all_of(db, user)
        else:
            self.set_role(member, person.role)
        return user

    def set_role(self, member: LinkedMember, role: Role) -> None:
        if member.role != role:
            before, member.role = self._role_there(member.user), role
            self._follow(member.user, before)
            returning.post_all_of(self._db, member.user, afresh=role == Role.STUDENT)

    def _account(self, claim: Claim, member: LinkedMember | None) -> Account:
        account = identities.account_for(self._db, claim)
        if member is None:
            return account or identities.new_account(self._db, claim)
        if account is None or account.id != member.user.account_id:
            raise ConflictError(
                f"This course has {member.user.email}, whom {self._link.platform.name} knows as "
                f"{account.email if account else claim.email}. The course's staff can give them "
                "that address, by importing a roster."
            )
        return account

    def _let_in(self, claim: Claim, user: User) -> None:
        """For an address that is not proven."""
        account, trusted = users.account_of(user), users.instructors_accounts(self._db)
        if account.vouched_by != NOBODY and users.must_wait(account, trusted):
            identities.take_over(self._db, claim, account)
        user.awaits_link = False

    def _role_there(self, user: User) -> Role | None:
        """Their highest in any course that is linked to this one."""
        theirs = self._db.scalars(select(LinkedMember.role).filter_by(user_id=user.id))
        return max(theirs, key=_RANKS.index, default=None)

    def _follow(self, user: User, before: Role | None) -> None:
        role = self._role_there(user) or Role.DROPPED
        if before is None:
            # At first sight nobody is demoted, and nobody whom staff have dropped comes back.
            if user.role == Role.DROPPED or _RANKS.index(role) < _RANKS.index(user.role):
                return
        elif role == before:
            return
        try:
            did = roles.apply(self._instructor(), [user], role)
        except ConflictError:
            did = f"kept {user.email}, since no other instructor can sign in"
        if did:
            self._record(did)

    def _record(self, action: str) -> None:
        self._instructor().note(f"through the link to {self._link.platform.name}, {action}")

    def _instructor(self) -> Actor:
        """The one who made the link, while they teach the course."""
        teaching = self._db.scalars(select(User).filter_by(role=Role.INSTRUCTOR).order_by(User.id))
        user = min(teaching, key=lambda each: each.id != self._link.linked_by)
        return Actor(self._db, self._course, user)
