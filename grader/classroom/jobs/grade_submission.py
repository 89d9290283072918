"""The job that grades a submission. Any step of it may be repeated after a crash."""

import contextlib
import logging
import time
from functools import partial

from sqlalchemy import update
from sqlalchemy.orm import Session

from grader.classroom.jobs.context import JobContext
from grader.classroom.jobs.results import make_report, sent_before, store_result
from grader.classroom.storage.tables import UNFINISHED, State, Submission, now

_WAIT_FOR_DEPENDENCIES_SECONDS = 2

_log = logging.getLogger(__name__)


def run_job(context: JobContext, submission_id: str) -> bool:
    """True if it was this call that gave the submission its result."""
    unfinished = (
        update(Submission).where(Submission.id == submission_id, UNFINISHED).returning(Submission)
    )
    begin = unfinished.values(state=State.RUNNING, tries=Submission.tries + 1)
    waiting = _after_its_dependencies(context, submission_id)
    if waiting is None:
        return False
    with context.second_tries if waiting.tries else contextlib.nullcontext():
        submission = context.retry_transaction(lambda db: db.scalar(begin))
        if submission is None:
            return False
        report = make_report(context, submission, submission.tries)

    def finish(db: Session) -> bool:
        if first := db.scalar(unfinished.values(state=State.DONE)):
            store_result(db, context.zone, first, report)
        return first is not None

    if stored := context.retry_transaction(finish):
        seconds = round((now() - submission.received_at).total_seconds(), 3)
        facts = {"status": report.status, "tries": submission.tries, "seconds": seconds}
        _log.info("graded", extra={"submission": submission_id, **facts})
    return stored


def _after_its_dependencies(context: JobContext, submission_id: str) -> Submission | None:
    """Wait until the dependencies that its owner sent earlier are graded.

    None if the submission is done already, or has been queued again behind them.
    """

    def look(db: Session) -> tuple[Submission, list[int]]:
        submission, course = db.get_one(Submission, submission_id), context.courses.current(db)
        module = course.modules.get(submission.module)
        needs = [needed.id for needed in course.dependencies(module)] if module else []
        ahead = sent_before(submission, *needs).where(UNFINISHED)
        return submission, list(db.scalars(ahead.with_only_columns(Submission.priority)))

    deadline = time.monotonic() + _WAIT_FOR_DEPENDENCIES_SECONDS
    while True:
        submission, ahead = context.retry_transaction(look)
        if submission.state == State.DONE:
            return None
        if not ahead:
            return submission
        if time.monotonic() > deadline:
            behind_them = max(submission.priority, *ahead)
            context.retry_transaction(
                partial(context.queue.add, job=submission.id, priority=behind_them, again=True)
            )
            return None
        time.sleep(0.05)
