"""The job that grades a submission. Any step of it may be repeated after a crash."""

import contextlib
import logging

from sqlalchemy import bindparam, select, update
from sqlalchemy.orm import Session

from grader.classroom.jobs.context import JobContext
from grader.classroom.jobs.results import make_report, store_result
from grader.classroom.storage.tables import UNFINISHED, State, Submission, now
from grader.classroom.submissions import order

_OWNER_AND_TRIES = select(Submission.user_id, Submission.tries).filter_by(id=bindparam("id"))
_FINISH = (
    update(Submission)
    .where(Submission.id == bindparam("key"), UNFINISHED)
    .values(state=State.DONE)
    .returning(Submission)
    .execution_options(synchronize_session=False)
)

_log = logging.getLogger(__name__)


def run_job(context: JobContext, submission_id: str) -> bool:
    """True if it was this call that gave the submission its result."""
    waiting = context.retry_transaction(
        lambda db: db.execute(_OWNER_AND_TRIES, {"id": submission_id}).one_or_none()
    )
    if waiting is None:
        return False  # Its student has been erased.

    def begin(db: Session) -> Submission | None:
        order.lock_submissions_of(db, waiting.user_id)
        first = order.next_of(db, waiting.user_id)
        if first is None or first.id != submission_id:
            return None  # It is done, or it will be queued again when its turn comes.
        first.state, first.tries = State.RUNNING, first.tries + 1
        return first

    with context.second_tries if waiting.tries else contextlib.nullcontext():
        submission = context.retry_transaction(begin)
        if submission is None:
            return False
        report = make_report(context, submission, submission.tries)

    def finish(db: Session) -> bool:
        order.lock_submissions_of(db, waiting.user_id)
        if first := db.scalar(_FINISH, {"key": submission_id}):
            if first.user_id != waiting.user_id:  # A teammate has it from an erased sender.
                order.lock_submissions_of(db, first.user_id)
            store_result(db, context, first, report)
            if following := order.next_of(db, first.user_id):
                context.queue.add(db, following.id, following.priority, again=True)
        return first is not None

    if stored := context.retry_transaction(finish):
        seconds = round((now() - submission.received_at).total_seconds(), 3)
        facts = {"status": report.status, "tries": submission.tries, "seconds": seconds}
        _log.info("graded", extra={"submission": submission_id, **facts})
    return stored
