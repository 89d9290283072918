"""Showing a module's marks to its students, all at once."""

from collections.abc import Collection

from sqlalchemy import update
from sqlalchemy.orm import Session

from grader.classroom.accounts.actor import Actor
from grader.classroom.conversations.news import announce_marks
from grader.classroom.grades import returning
from grader.classroom.marking.locking import locked
from grader.classroom.storage.tables import Marking, StoredPolicy, now
from grader.course.model import Module


def publish(staff: Actor, module: Module) -> None:
    """Doing it twice moves no date, and tells nobody again."""
    row = locked(staff.db, module.id)
    if row.marks_published_at is None:
        row.marks_published_at = now()
        announce_marks(staff.db, module.id)
        returning.post_module(staff.db, module.id)
    staff.record(f"published the marks of {module.id}")


def withdraw(staff: Actor, module: Module) -> None:
    locked(staff.db, module.id).marks_published_at = None
    staff.record(f"withdrew the marks of {module.id}")


def tell_of_change(db: Session, row: StoredPolicy, submission_ids: Collection[str]) -> None:
    """Call it once the standings are refreshed. It gives them time to dispute the change."""
    if row.marks_published_at and submission_ids:
        announce_marks(db, row.module, submission_ids)
        changed = update(Marking).where(Marking.submission_id.in_(submission_ids))
        db.execute(changed.values(announced_at=now()))
