"""A module's markers take turns, since one student's marks may be a whole team's."""

from sqlalchemy.orm import Session

from grader.classroom.grades.rules import row_to_change
from grader.classroom.grades.standings import lock_standings
from grader.classroom.storage.tables import StoredPolicy


def locked(db: Session, module_id: str) -> StoredPolicy:
    """Until the commit, nobody else changes the module's rubric, marks, shares or standings."""
    lock_standings(db, module_id)
    row = row_to_change(db, module_id)
    db.flush()
    return row


def new_version(row: StoredPolicy) -> int:
    row.marks_version += 1
    return row.marks_version
