"""Making and storing a submission's result, for its first grade and for a regrade."""

from functools import partial

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from grader.classroom.courses.catalogs import catalog_of
from grader.classroom.grades import standings
from grader.classroom.grades.record import ATTEMPTS
from grader.classroom.grades.rules import rules_of
from grader.classroom.jobs.context import JobContext
from grader.classroom.mistakes.planning import plan_follow_ups
from grader.classroom.storage.tables import Owner, Result, Submission
from grader.classroom.submissions.listing import uploads_of
from grader.course.model import Course, Module
from grader.errors import UnknownModuleError
from grader.grading.dependencies import DependencyRules, StoredPass
from grader.grading.engine import TRIES, Request
from grader.grading.hidden_tests import without_tests
from grader.grading.report import Report, Status
from grader.grading.scoring import kills_below_the_bar
from grader.reports.stored import from_json, to_json

_EARLIER = (
    select(Submission)
    .where(Submission.id.in_(select(Owner.submission_id).filter_by(user_id=bindparam("user"))))
    .filter_by(module=bindparam("module"))
    .where(Submission.received_at < bindparam("before"))
    .order_by(Submission.received_at.desc())
)
_EARLIER_ATTEMPTS = _EARLIER.where(Submission.status.in_(ATTEMPTS))
_LAST_PASS = _EARLIER.filter_by(status=Status.PASS).limit(1)


def make_report(context: JobContext, submission: Submission, tries: int) -> Report:
    grader = context.grader(context.retry_transaction(context.courses.current))
    error = partial(grader.ungraded, submission.module, submission.seed, Status.ERROR)
    if tries > TRIES:
        return error(f"Grading was cut short {TRIES} times, through no fault of yours.")
    try:
        module = grader.course.module(submission.module)
    except UnknownModuleError as gone:
        return error(str(gone))
    return grader.grade(
        context.retry_transaction(partial(request_of, submission.id, grader.course, module))
    )


def store_result(db: Session, context: JobContext, submission: Submission, report: Report) -> None:
    submission.status, submission.score = report.status, report.score
    submission.assisted, submission.own_tests = report.assisted, kills_below_the_bar(report)
    submission.blocked_on = report.needs
    course = context.courses.last_seen
    module = (
        course.modules.get(submission.module) if course.version == report.course_version else None
    )
    submission.graded_by = catalog_of(course, module).files if module else ""
    db.add(Result(submission_id=submission.id, report=to_json(report)))
    standings.count_result(db, submission, report)
    plan_follow_ups(db, course, submission, report)


def request_of(submission_id: str, course: Course, module: Module, db: Session) -> Request:
    """Read all that grading needs now, so that a later outage cannot touch a verdict."""
    submission = db.get_one(Submission, submission_id)
    needs = course.dependencies(module)
    its = {needed.id: rules_of(db, needed.id) for needed in needs}
    hidden = {n.id: [*its[n.id].policy.hidden_tests, *n.hidden_tests] for n in needs}
    passes = {n.id: _pass_of_an_owner(db, submission, n, hidden[n.id]) for n in needs}
    closed = {
        n.id
        for n in needs
        if its[n.id].policy.limits_attempts or not its[n.id].is_released(n, submission.received_at)
        if not submission.user.is_staff
    }
    # A regrade judges the files that the first grade did, whatever the policies have become.
    for earlier in submission.results if closed else ():
        closed -= {
            used.module for used in from_json(earlier.report).dependencies if not used.closed
        }
    rules = DependencyRules(closed, hidden)
    uploads = uploads_of(submission)
    return Request(module, uploads, submission.seed, submission.ref_deps, passes.get, rules)


def _pass_of_an_owner(
    db: Session, before: Submission, module: Module, hidden: list[str]
) -> StoredPass | None:
    """The sender's, or else a teammate's, so that it does not matter who sends a team's work."""
    if own := _latest_pass(db, before.user_id, before, module, hidden):
        return own
    mates = (owner.user_id for owner in before.owners if owner.user_id != before.user_id)
    return next(
        filter(None, (_latest_pass(db, key, before, module, hidden) for key in mates)), None
    )


def _latest_pass(
    db: Session, user_id: int, before: Submission, module: Module, hidden: list[str]
) -> StoredPass | None:
    """The latest that its owner sees as a pass. Any other choice would tell of hidden tests."""
    whose = {"user": user_id, "module": module.id, "before": before.received_at}
    for each in db.scalars(_EARLIER_ATTEMPTS if hidden else _LAST_PASS, whose).all():
        if each.status == Status.PASS or (
            without_tests(from_json(each.results[-1].report), module, hidden).status == Status.PASS
        ):
            return StoredPass(each.id, uploads_of(each))
    return None
