"""A student's submissions are graded one at a time, oldest first.

So nobody holds more than one slot, and a dependency that was sent earlier has its result in time.
Only the submission whose turn it is has a job in the queue, and its end queues the next.
"""

from sqlalchemy import bindparam, select, update
from sqlalchemy.orm import Session

from grader.classroom.storage.tables import UNFINISHED, Role, State, Submission, User

_LOCK = (
    update(User)
    .filter_by(id=bindparam("user"))
    .values(role=User.role)
    .returning(User.role)
    .execution_options(synchronize_session=False)
)
_NEXT = (
    select(Submission)
    .where(Submission.user_id == bindparam("user"), UNFINISHED)
    .order_by(Submission.state != State.RUNNING, Submission.received_at, Submission.id)
    .limit(1)
)


def lock_submissions_of(db: Session, user_id: int) -> Role | None:
    """This write locks the user's row until the transaction ends. Returns their role now."""
    return db.scalar(_LOCK, {"user": user_id})


def next_of(db: Session, user_id: int) -> Submission | None:
    """The one that is being graded, or else the one to grade next. The caller holds the lock."""
    return db.scalar(_NEXT, {"user": user_id})
