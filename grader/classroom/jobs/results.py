"""Making and storing a submission's result, for its first grade and for a regrade."""

from functools import partial
from zoneinfo import ZoneInfo

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from grader.classroom.grades import standings
from grader.classroom.jobs.context import JobContext
from grader.classroom.storage.tables import Result, Submission
from grader.classroom.submissions.listing import uploads_of
from grader.course.model import Module
from grader.errors import UnknownModuleError
from grader.grading.dependencies import StoredPass
from grader.grading.engine import TRIES, Request
from grader.grading.report import Report, Status
from grader.reports.stored import to_json


def make_report(context: JobContext, submission: Submission, tries: int) -> Report:
    grader = context.grader(context.retry_transaction(context.courses.current))
    error = partial(grader.ungraded, submission.module, submission.seed, Status.ERROR)
    if tries > TRIES:
        return error(f"Grading was cut short {TRIES} times, through no fault of yours.")
    try:
        module = grader.course.module(submission.module)
    except UnknownModuleError as gone:
        return error(str(gone))
    needs = [needed.id for needed in grader.course.dependencies(module)]
    return grader.grade(context.retry_transaction(partial(_request, submission, module, needs)))


def store_result(db: Session, zone: ZoneInfo, submission: Submission, report: Report) -> None:
    submission.status, submission.score = report.status, report.score
    submission.assisted = report.assisted
    submission.blocked_on = report.needs
    db.add(Result(submission_id=submission.id, report=to_json(report)))
    standings.count_result(db, zone, submission, report)


def _request(submission: Submission, module: Module, needs: list[str], db: Session) -> Request:
    """Read all that grading needs now, so that a later outage cannot touch a verdict."""
    passes = {
        needed: StoredPass(found.id, uploads_of(found))
        for needed in needs
        if (
            found := db.scalar(
                sent_before(submission, needed).filter_by(status=Status.PASS).limit(1)
            )
        )
    }
    uploads = uploads_of(db.get_one(Submission, submission.id))
    return Request(module, uploads, submission.seed, submission.ref_deps, passes.get)


def sent_before(submission: Submission, *modules: str) -> Select[Submission]:
    """The same owner's earlier submissions to these modules, newest first."""
    return (
        select(Submission)
        .where(Submission.user_id == submission.user_id, Submission.module.in_(modules))
        .where(Submission.received_at < submission.received_at)
        .order_by(Submission.received_at.desc())
    )
