"""A student's submissions are graded one at a time, oldest first.

So nobody holds more than one slot, and a dependency that was sent earlier has its result in time.
Only the submission whose turn it is has a job in the queue, and its end queues the next.
"""

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from grader.classroom.storage.tables import UNFINISHED, State, Submission, User


def lock_submissions_of(db: Session, user_id: int) -> None:
    """This write locks the user's row until the transaction ends."""
    db.execute(update(User).filter_by(id=user_id).values(role=User.role))


def next_of(db: Session, user_id: int) -> Submission | None:
    """The one that is being graded, or else the one to grade next. The caller holds the lock."""
    waiting = select(Submission).filter_by(user_id=user_id).where(UNFINISHED)
    first = (Submission.state != State.RUNNING, Submission.received_at, Submission.id)
    return db.scalar(waiting.order_by(*first).limit(1))
