"""A new course, from a zip or from the operator's folder."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, BinaryIO

from pydantic import AfterValidator
from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.classroom.accounts import credentials, users
from grader.classroom.accounts.entering import open_to
from grader.classroom.courses import proposals, zips
from grader.classroom.courses.data import StoredData
from grader.classroom.fields import Input, Line
from grader.classroom.service import Service
from grader.classroom.storage.database import lock_for_writing
from grader.classroom.storage.scope import confine
from grader.classroom.storage.tables import Account, LogEntry, Offering, Origin, Review, Role, User
from grader.classroom.terms.settings import ZoneName
from grader.course.model import Course
from grader.errors import ConflictError, ForbiddenError
from grader.text import clean

MAX_TITLE_CHARS = 200


def _slug(typed: str) -> str:
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", slug := typed.strip().lower()):
        return slug
    raise ValueError("use up to 40 letters, digits, - and _, and begin with a letter or a digit")


Slug = Annotated[str, AfterValidator(_slug)]


class NewCourse(Input):
    slug: Slug
    """Its name in addresses."""
    title: Line = ""
    """By default, the one in its files."""
    term: Line = ""
    timezone: ZoneName | None = None
    """By default, the server's."""


def may_create(db: Session, account: Account) -> bool:
    return bool(users.courses_taught_by(db, account.id))


def check_may_create(db: Session, account: Account) -> None:
    if not may_create(db, account):
        raise ForbiddenError("Only an instructor of a course may create another.")


def check_is_free(db: Session, slug: str) -> None:
    if db.scalar(select(Offering.id).filter_by(slug=slug)):
        raise ConflictError(f"There is a course {slug} already. Choose another name.")


def add_offering(db: Session, offering: Offering) -> None:
    """From here on, the session sees only the new course."""
    lock_for_writing(db, "course")
    check_is_free(db, offering.slug)
    db.add(offering)
    db.flush()
    confine(db, offering)


def from_zip(
    service: Service, db: Session, account: Account, new: NewCourse, upload: BinaryIO
) -> Offering:
    """It can be used once a worker has accepted it."""
    check_may_create(db, account)
    check_is_free(db, new.slug)
    name = next((user.name for user, _ in open_to(db, account)[::-1] if user.name), "")
    db.commit()  # No transaction waits for the unpacking.
    with zips.course_in(upload) as course, _adding(service, new, course) as (own, offering):
        user = User(account_id=account.id, email=account.email, name=name, role=Role.INSTRUCTOR)
        own.add(user)
        credentials.revoke_doubtful_access(own, account)
        proposals.replace(own, service.queue, course)
        own.add(LogEntry(actor=user, action=f"created the course, at version {course.version}"))
    service.queue.wake()
    return offering


def from_checked(service: Service, new: NewCourse, course: Course) -> Offering:
    """For a course whose references have passed. It can be used at once."""
    with _adding(service, new, course) as (db, offering):
        proposals.add_version(db, course, Origin.COMMAND, Review.ACCEPTED)
    return offering


@contextmanager
def _adding(service: Service, new: NewCourse, course: Course) -> Iterator[tuple[Session, Offering]]:
    offering = Offering(
        slug=new.slug,
        title=new.title or clean(course.manifest.title)[:MAX_TITLE_CHARS] or new.slug,
        term=new.term,
        timezone=new.timezone or service.settings.timezone.key,
    )
    with StoredData(service.sessions).around_adding(course), service.sessions.begin() as db:
        add_offering(db, offering)
        yield db, offering
