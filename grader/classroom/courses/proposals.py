"""An upload waits as a proposal, which changes nothing for students until it is published.

Whoever changes one holds the lock "course".
"""

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from grader.classroom.courses.changes import changed_modules
from grader.classroom.courses.data import digests_in, forget_unused
from grader.classroom.courses.stored import packed, proposal
from grader.classroom.storage.queue import Queue
from grader.classroom.storage.scope import course_id_of
from grader.classroom.storage.tables import Origin, Review, StoredAudit, StoredCourse, StoredPolicy
from grader.course.model import Course


def add_version(db: Session, course: Course, origin: Origin, review: Review) -> StoredCourse:
    stored = StoredCourse(
        files=packed(course), version=course.version, origin=origin, review=review
    )
    db.add(stored)
    db.flush()
    return stored


def remove(db: Session, stored: StoredCourse) -> None:
    """With its unfinished audits, and the data that only it has."""
    digests = digests_in(stored.files)
    if stored.review == Review.PROPOSED:
        db.execute(delete(StoredAudit).filter_by(course_version=stored.version, document=None))
    db.delete(stored)
    db.flush()
    forget_unused(db, digests)


def replace(db: Session, queue: Queue, course: Course) -> None:
    earlier = proposal(db)
    stored = add_version(db, course, Origin.ZIP, Review.PENDING)
    if earlier:
        remove(db, earlier)
    queue.add_course_review(db, stored.id)


def start_audits(db: Session, queue: Queue, current: Course, proposed: Course) -> None:
    keys = filter(proposed.modules.__contains__, changed_modules(current, proposed))
    db.add_all(StoredAudit(module=key, course_version=proposed.version) for key in keys)
    queue_next_audit(db, queue, proposed.version)


def queue_next_audit(db: Session, queue: Queue, version: str) -> None:
    """One at a time, or an update of every module would fill every slot for minutes."""
    waiting = select(func.min(StoredAudit.id)).filter_by(course_version=version, document=None)
    if key := db.scalar(waiting):
        queue.add_audit(db, key)


def make_drafts(db: Session, current: Course | None, course: Course) -> None:
    """Of the modules that are new in `course`."""
    for key in course.modules.keys() - (current.modules.keys() if current else set()):
        row = db.get(StoredPolicy, (course_id_of(db), key)) or StoredPolicy(module=key)
        row.is_draft = True
        db.add(row)
