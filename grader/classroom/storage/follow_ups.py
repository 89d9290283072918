"""The follow-ups that wait, which workers take the most urgent and the newest first.

They are not in the job queue, where each would hold one of a worker's slots, and where a change of
the course would have to add a whole class's one by one.
"""

from collections.abc import Collection
from datetime import timedelta
from enum import IntEnum

from sqlalchemy import (
    ColumnElement,
    Select,
    Update,
    delete,
    exists,
    func,
    insert,
    literal,
    select,
    update,
)
from sqlalchemy.orm import Session

from grader.classroom.storage.database import lock
from grader.classroom.storage.tables import FollowUp, Step, Submission, now


class Urgency(IntEnum):
    DONE = 0
    BACKLOG = 1
    NEW = 2
    SPECIMEN = 3
    LINE = 4


def add(db: Session, submission: Submission, step: Step, urgency: Urgency) -> None:
    key = {"submission_id": submission.id, "step": step}
    db.merge(FollowUp(**key, dated=submission.received_at, **_afresh(urgency)))


def add_for_all(db: Session, which: ColumnElement[bool], step: Step, urgency: Urgency) -> None:
    """For the submissions that meet a condition. What a step has given is kept until it is done."""
    lock(db, "follow-ups")
    chosen = FollowUp.submission_id.in_(select(Submission.id).where(which).correlate(None))
    db.execute(update(FollowUp).filter_by(step=step).where(chosen).values(_afresh(urgency)))
    has_one = exists().where(FollowUp.submission_id == Submission.id, FollowUp.step == step)
    row = {"submission_id": Submission.id, "dated": Submission.received_at}
    same = {"step": literal(step.name), "urgency": literal(int(urgency))}
    rows = select(*row.values(), *same.values()).where(which, ~has_one)
    db.execute(insert(FollowUp).from_select([*row, *same], rows))


def forget(db: Session, submission: Submission, steps: Collection[Step]) -> None:
    lock(db, "follow-ups", shared=True)
    theirs = delete(FollowUp).filter_by(submission_id=submission.id)
    db.execute(theirs.where(FollowUp.step.in_(steps)))


def next_course(db: Session, among: Collection[int], other_workers: Collection[str]) -> int | None:
    """The course whose follow-up is next."""
    first = _free(other_workers).with_only_columns(Submission.course_id)
    # Without the sum, SQLite would go through all submissions of these courses.
    return db.scalar(first.where((Submission.course_id + 0).in_(among)))


def claim(db: Session, worker: str, other_workers: Collection[str]) -> FollowUp | None:
    """Take the course's next one that no other living worker has."""
    if (found := db.scalar(_free(other_workers))) is None:
        return None
    taken = _if_unchanged(found).values(worker=worker, tries=FollowUp.tries + 1)
    return db.scalar(taken.returning(FollowUp))


def give_back(db: Session, claimed: FollowUp) -> None:
    """That costs no try, but its place: a long step that is cut short must not hold up the rest.

    A new submission's line goes behind the other lines, and anything else behind everything.
    """
    urgency = int(Urgency.LINE if claimed.urgency == Urgency.LINE else Urgency.BACKLOG)
    last = db.scalar(select(func.min(FollowUp.dated)).where(FollowUp.urgency == urgency))
    place = {"urgency": urgency, "dated": (last or claimed.dated) - timedelta(seconds=1)}
    db.execute(_if_unchanged(claimed).values(worker="", tries=FollowUp.tries - 1, **place))


def postpone(db: Session, claimed: FollowUp, pause: timedelta) -> None:
    db.execute(_if_unchanged(claimed).values(worker="", not_before=now() + pause))


def finish(db: Session, claimed: FollowUp, document: str | None) -> bool:
    """False if it was asked for again meanwhile, so that the result may be out of date."""
    done = _if_unchanged(claimed).values(urgency=Urgency.DONE, worker="", document=document)
    return db.scalar(done.returning(FollowUp.submission_id)) is not None


def _free(other_workers: Collection[str]) -> Select[FollowUp]:
    free = select(FollowUp).join(Submission)
    free = free.where(FollowUp.urgency > 0, FollowUp.worker.not_in(other_workers))
    free = free.where(FollowUp.not_before.is_(None) | (FollowUp.not_before <= now()))
    # A submission's line goes before its signature, whose run has the hidden tests.
    return free.order_by(FollowUp.urgency.desc(), FollowUp.dated.desc(), FollowUp.step).limit(1)


def _afresh(urgency: Urgency) -> dict[str, object]:
    return {"urgency": int(urgency), "worker": "", "tries": 0, "not_before": None}


def _if_unchanged(row: FollowUp) -> Update:
    same = {"submission_id": row.submission_id, "step": row.step, "worker": row.worker}
    return update(FollowUp).filter_by(**same).where(FollowUp.urgency > 0)
