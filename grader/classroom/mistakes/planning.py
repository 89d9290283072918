"""Says which follow-ups are due: after a result, and after a change of the course."""

import logging

from sqlalchemy import ColumnElement, bindparam, exists, func, select
from sqlalchemy.orm import Session

from grader.classroom.courses.catalogs import catalog_of
from grader.classroom.mistakes.signing import signed
from grader.classroom.mistakes.trials import trial_in
from grader.classroom.storage import follow_ups
from grader.classroom.storage.database import UNAVAILABLE
from grader.classroom.storage.follow_ups import Urgency
from grader.classroom.storage.tables import (
    FollowUp,
    NamedMistake,
    Result,
    Specimen,
    Step,
    StoredSignature,
    Submission,
)
from grader.course.model import Course, Module
from grader.grading.feedback.signatures import failures
from grader.grading.report import Report, Status

_RESULTS = select(func.count()).where(Result.submission_id == bindparam("id"))

_log = logging.getLogger(__name__)


def plan_follow_ups(db: Session, course: Course, submission: Submission, report: Report) -> None:
    """In the transaction that stores the report, which a fault here does not undo."""
    if is_regrade := db.scalars(_RESULTS, {"id": submission.id}).one() > 1:
        follow_ups.forget(db, submission, [Step.LINE, Step.KILLS])
    # sqlite3 begins a transaction only at a write, which a savepoint must come after.
    db.flush()
    try:
        with db.begin_nested():
            _plan(db, course, submission, report, is_regrade)
    except UNAVAILABLE:
        raise  # The whole transaction is tried again.
    except Exception:
        _log.exception("follow-ups were not planned", extra={"submission": submission.id})


def _plan(
    db: Session, course: Course, submission: Submission, report: Report, is_regrade: bool
) -> None:
    module = course.modules.get(submission.module)
    if module is None or report.status not in (Status.PASS, Status.FAIL):
        return
    urgency = Urgency.BACKLOG if is_regrade else Urgency.NEW
    if report.status == Status.FAIL:
        follow_ups.add(db, submission, Step.LINE, urgency if is_regrade else Urgency.LINE)
    if report.mutation and report.mutation.tests and class_mutants(db, module.id):
        follow_ups.add(db, submission, Step.KILLS, urgency)

    catalog = catalog_of(course, module)
    fails = failures(report) or failures(report, informing=True)
    if report.course_version != course.version or (fails and catalog.may_use_the_seed):
        follow_ups.add(db, submission, Step.SIGNATURE, urgency)
    else:
        db.merge(signed(submission, catalog.key, report))


def plan_signatures(db: Session, course: Course) -> None:
    """For the submissions that have none, or one from other tests. Likewise the class's mutants."""
    for module in course.modules.values():
        follow_ups.add_for_all(db, left_unsigned(course, module), Step.SIGNATURE, Urgency.BACKLOG)
        specimens = select(Specimen.submission_id).join(NamedMistake).filter_by(module=module.id)
        named = _is_stale(course, module) & Submission.id.in_(specimens)
        follow_ups.add_for_all(db, named, Step.SIGNATURE, Urgency.SPECIMEN)

        catalog = catalog_of(course, module).key
        rows = select(FollowUp).filter_by(step=Step.MUTANT)
        untried = [
            row.submission_id
            for row in db.scalars(rows.where(FollowUp.submission_id.in_(specimens)))
            if not (trial := trial_in(row)) or trial.catalog != catalog
        ]
        follow_ups.add_for_all(db, Submission.id.in_(untried), Step.MUTANT, Urgency.NEW)


def left_unsigned(course: Course, module: Module) -> ColumnElement[bool]:
    """The submissions that need a signature, and for which none is on its way."""
    informs = any(test.informs for test in module.tests)
    statuses = [Status.FAIL, Status.PASS] if informs else [Status.FAIL]
    is_planned = exists().where(
        FollowUp.submission_id == Submission.id,
        FollowUp.step == Step.SIGNATURE,
        FollowUp.urgency > 0,
    )
    return _is_stale(course, module) & Submission.status.in_(statuses) & ~is_planned


def _is_stale(course: Course, module: Module) -> ColumnElement[bool]:
    is_signed = exists().where(
        StoredSignature.submission_id == Submission.id,
        StoredSignature.catalog == catalog_of(course, module).key,
    )
    return (Submission.module == module.id) & ~is_signed


def class_mutants(db: Session, module_id: str) -> list[bytes]:
    """The code of the named groups that score students' tests."""
    chosen = select(Specimen.mutant).join(NamedMistake).where(NamedMistake.module == module_id)
    return [code for code in db.scalars(chosen.order_by(Specimen.id)) if code]
