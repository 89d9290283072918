"""Showing a module's marks to its students, all at once."""

from grader.classroom.accounts.actor import Actor
from grader.classroom.marking.locking import locked
from grader.classroom.storage.tables import now
from grader.course.model import Module


def publish(staff: Actor, module: Module) -> None:
    row = locked(staff.db, module.id)
    row.marks_published_at = row.marks_published_at or now()
    staff.record(f"published the marks of {module.id}")


def withdraw(staff: Actor, module: Module) -> None:
    locked(staff.db, module.id).marks_published_at = None
    staff.record(f"withdrew the marks of {module.id}")
