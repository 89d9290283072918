"""An archived course can be read, exported, copied and deleted, and nothing else."""

from sqlalchemy import event, select
from sqlalchemy.orm import Session

from grader.classroom.accounts.actor import Actor
from grader.classroom.courses.stored import in_use_and_pending
from grader.classroom.storage.database import lock_for_writing
from grader.classroom.storage.scope import course_id_of, offering_of
from grader.classroom.storage.tables import (
    UNFINISHED,
    Comparison,
    Offering,
    Regrade,
    StoredAudit,
    Submission,
)
from grader.errors import ConflictError, NotFoundError

_ARCHIVED = "This course is archived, so nothing in it can be changed."


def refuse_if_archived(db: Session) -> None:
    """Now, and at each of the session's commits, since it may be archived meanwhile."""
    if offering_of(db).archived:
        raise ConflictError(_ARCHIVED)
    event.listen(db, "before_commit", _look_again)


def _look_again(db: Session) -> None:
    db.flush()  # On SQLite, this takes the lock for writing.
    its_state = select(Offering.archived).filter_by(id=course_id_of(db))
    if (archived := db.scalar(its_state.with_for_update(read=True))) is None:
        raise NotFoundError("The course has been deleted.")
    if archived:
        raise ConflictError(_ARCHIVED)


def set_archived(staff: Actor, archived: bool) -> None:
    db, offering = staff.db, staff.offering
    lock_for_writing(db, "course")
    # This waits for the changes that are being committed, and later ones wait for it.
    db.refresh(offering, with_for_update={"key_share": True})
    if offering.archived == archived:
        return
    if archived and (work := unfinished_work(db)):
        raise ConflictError(f"The course cannot be archived while {work}.")
    offering.archived = archived
    staff.record("archived the course" if archived else "took the course out of the archive")


def unfinished_work(db: Session) -> str:
    """Empty if there is none."""
    if any(pending for _, pending in in_use_and_pending(db).values()):
        return "a version of it is being checked"
    kinds = {
        "submissions are waiting or being graded": select(Submission.id).where(UNFINISHED),
        "a regrade is under way": select(Regrade.id).where(
            Regrade.done < Regrade.total, ~Regrade.cancelled
        ),
        "an audit is under way": select(StoredAudit.id).filter_by(document=None),
        "a comparison is under way": select(Comparison.id).filter_by(finished_at=None),
    }
    return next((words for words, rows in kinds.items() if db.scalar(rows.limit(1))), "")
