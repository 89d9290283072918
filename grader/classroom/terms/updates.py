"""Updating a course: an upload is checked and shown, and then published or discarded."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import BinaryIO, Literal

import msgspec
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from grader.classroom.accounts.actor import Actor
from grader.classroom.courses import changes, proposals, stored, zips
from grader.classroom.courses.changes import FileChange, ModuleChange
from grader.classroom.courses.data import StoredData
from grader.classroom.courses.holds import reason_to_hold
from grader.classroom.fields import Input, Line
from grader.classroom.grades.drafts import drafts_in
from grader.classroom.grades.rules import all_rules
from grader.classroom.jobs import audits
from grader.classroom.service import Classroom
from grader.classroom.storage.database import lock_for_writing
from grader.classroom.storage.tables import (
    Origin,
    Owner,
    Review,
    Role,
    StoredAudit,
    Submission,
    User,
)
from grader.classroom.terms.archiving import refuse_if_archived
from grader.course.model import Course
from grader.errors import ConflictError, NotFoundError


@dataclass(frozen=True)
class ModuleUpdate(ModuleChange):
    students: int
    """Those who have submitted to it."""
    was_draft: bool
    is_draft: bool
    """Once the update is published."""
    audit: audits.AuditSummary | None


@dataclass(frozen=True)
class Preview:
    replaces: str
    """The version in use."""
    hold: str = ""
    """Why it could show a test that is hidden now."""
    modules: list[ModuleUpdate] = field(default_factory=list)
    files: list[FileChange] = field(default_factory=list)
    more_files: int = 0
    """How many change beyond those that are listed."""


@dataclass(frozen=True)
class Update:
    version: str
    uploaded_at: datetime
    state: Literal["checking", "refused", "ready"]
    problem: str
    """Why it was refused or, while it is being checked, what is being built."""
    preview: Preview | None


class Publication(Input):
    version: Line
    """The upload that you have looked at."""
    replaces: Line = ""
    """If given, it must still be the version in use."""
    despite_hold: bool = False


def upload(classroom: Classroom, staff: Actor, file: BinaryIO) -> None:
    """It takes the place of any upload that is waiting."""
    db = staff.db
    db.commit()  # No transaction waits for the unpacking.
    with zips.course_in(file) as course:
        if course.files == staff.course.files:
            raise ConflictError("These are the files that are in use, so nothing would change.")
        with StoredData(classroom.sessions).around_adding(course):
            try:
                lock_for_writing(db, "course")
                proposals.replace(db, classroom.queue, course)
                staff.record(f"uploaded version {course.version} of the course")
            finally:
                db.rollback()
    classroom.queue.wake()


def waiting(staff: Actor) -> Update | None:
    if (row := stored.proposal(staff.db)) is None:
        return None
    if row.review != Review.PROPOSED:
        is_refused = row.review == Review.REFUSED
        state: Literal["checking", "refused"] = "refused" if is_refused else "checking"
        return Update(row.version, row.offered_at, state, row.problem, None)
    proposed, its_audits = stored.unpacked(row), audits.of_version(staff.db, row.version)
    shown = preview(staff.db, staff.course, proposed, Origin.ZIP, its_audits)
    return Update(row.version, row.offered_at, "ready", "", shown)


def preview(
    db: Session,
    current: Course,
    course: Course,
    origin: Origin,
    its_audits: dict[str, audits.AuditSummary],
) -> Preview:
    senders = (
        select(Submission.module, func.count(Owner.user_id.distinct()))
        .join(Owner, Owner.submission_id == Submission.id)
        .join(User, User.id == Owner.user_id)
        .where(User.role == Role.STUDENT)
        .group_by(Submission.module)
    )
    changed = changes.module_changes(current, course)
    senders = senders.where(Submission.module.in_([each.module for each in changed]))
    students, rules = dict(db.execute(senders).all()), all_rules(db)
    before, after = drafts_in(current, rules), drafts_in(course, rules)
    if origin == Origin.ZIP:
        after |= course.modules.keys() - current.modules.keys()
    hold = reason_to_hold(db, current, course)
    db.commit()  # No transaction waits for the diffs.
    files = changes.file_changes(current, course)
    modules = [
        ModuleUpdate(
            **vars(each),
            students=students.get(each.module, 0),
            was_draft=each.module in before,
            is_draft=each.module in after,
            audit=its_audits.get(each.module),
        )
        for each in changed
    ]
    more = len(changes.changed_paths(current, course)) - len(files)
    return Preview(current.version, hold, modules, files, more)


def publish(classroom: Classroom, staff: Actor, asked: Publication) -> None:
    db = staff.db
    lock_for_writing(db, "course")
    row = stored.proposal(db)
    if row is None or row.version != asked.version:
        raise ConflictError(
            f"Version {asked.version} is not waiting. It has been published, discarded or replaced."
        )
    if row.review != Review.PROPOSED:
        how = "was refused" if row.review == Review.REFUSED else "is still being checked"
        raise ConflictError(f"Version {row.version} {how}.")
    course = stored.unpacked(row)
    # A new row, since the last one that was accepted is in use, and a folder's may be newer.
    hold = _take_up(classroom, db, course, Origin.ZIP, asked)
    db.delete(row)
    staff.record(f"published version {course.version} of the course{hold and ', despite: '}{hold}")


def publish_checked(
    classroom: Classroom,
    course: Course,
    asked: Publication,
    its_audits: dict[str, audits.AuditSummary],
) -> None:
    """For the operator's folder, whose references have passed."""
    with StoredData(classroom.sessions).around_adding(course), classroom.sessions() as db:
        refuse_if_archived(db)
        _take_up(classroom, db, course, Origin.COMMAND, asked)
        for key, summary in its_audits.items():
            document = msgspec.json.encode(summary).decode()
            db.add(StoredAudit(module=key, course_version=course.version, document=document))
        db.commit()


def _take_up(
    classroom: Classroom, db: Session, course: Course, origin: Origin, asked: Publication
) -> str:
    """Put a sound version in use. Returns the reason to hold it, if there was one."""
    lock_for_writing(db, "course")
    current = classroom.courses.current(db)
    if asked.replaces not in ("", current.version):
        raise ConflictError("The course has changed meanwhile. Look again at what would change.")
    if (hold := reason_to_hold(db, current, course)) and not asked.despite_hold:
        raise ConflictError(
            f"This version could show a test that is hidden now. {hold} "
            "To go on, say that it is to be published despite this."
        )
    if origin == Origin.ZIP:
        proposals.make_drafts(db, current, course)
    proposals.add_version(db, course, origin, Review.ACCEPTED)
    return hold


def discard(staff: Actor) -> None:
    lock_for_writing(staff.db, "course")
    if (row := stored.proposal(staff.db)) is None:
        raise NotFoundError("No upload is waiting.")
    proposals.remove(staff.db, row)
    staff.record(f"discarded version {row.version} of the course")
