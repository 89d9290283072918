"""Deleting a course for good."""

import logging

from sqlalchemy import delete, select

from grader.classroom.accounts.actor import Actor
from grader.classroom.courses.data import digests_in, forget_unused
from grader.classroom.service import Service
from grader.classroom.storage.database import lock, lock_for_writing
from grader.classroom.storage.deleting import delete_with_dependents
from grader.classroom.storage.scope import ALL_COURSES
from grader.classroom.storage.tables import (
    FIRST_COURSE,
    Account,
    Credential,
    Offering,
    StoredCourse,
    User,
)
from grader.errors import ConflictError, UsageError

_AT_ONCE = 500

_log = logging.getLogger(__name__)


def delete_course(service: Service, staff: Actor, typed: str) -> None:
    db, key, slug = staff.db, staff.offering.id, staff.offering.slug
    if key == FIRST_COURSE:
        raise ConflictError("The server's first course cannot be deleted. It can be archived.")
    if typed.strip().lower() != slug:
        raise UsageError(f"Nothing was deleted. To delete the course, type its name: {slug}")
    facts = {"course": slug, "by": staff.user.email}
    lock_for_writing(db, "course")
    lock(db, "accounts")
    # No row can be added to the course from here on.
    db.execute(select(Offering.id).filter_by(id=key).with_for_update())
    accounts = [each for each in db.scalars(select(User.account_id)) if each]
    digests = {
        each for files in db.scalars(select(StoredCourse.files)) for each in digests_in(files)
    }

    db.execute(delete(Credential).filter_by(issued_in=key))
    delete_with_dependents(db, Offering, Offering.id == key)
    for start in range(0, len(accounts), _AT_ONCE):
        some = accounts[start : start + _AT_ONCE]
        elsewhere = select(User.account_id).where(User.account_id.in_(some))
        unused = set(some).difference(db.scalars(elsewhere, execution_options=ALL_COURSES))
        delete_with_dependents(db, Account, Account.id.in_(unused))
    forget_unused(db, digests)
    db.commit()
    service.forget(key)
    # The course's own log has gone with it.
    _log.warning("course deleted", extra=facts)
