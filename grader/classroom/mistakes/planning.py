"""Says which follow-ups are due: after a result, and after a change of the course."""

from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session

from grader.classroom.courses.catalogs import catalog_of
from grader.classroom.mistakes.signing import signed
from grader.classroom.storage import follow_ups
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
from grader.course.model import Course
from grader.grading.feedback.signatures import failures
from grader.grading.report import Report, Status


def plan_follow_ups(db: Session, course: Course, submission: Submission, report: Report) -> None:
    """In the transaction that stores the report."""
    results = select(func.count()).where(Result.submission_id == submission.id)
    if is_regrade := db.scalars(results).one() > 1:
        follow_ups.forget(db, submission, [Step.LINE, Step.KILLS])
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
    """For the submissions that have none, or one from other tests."""
    for module in course.modules.values():
        informs = any(test.informs for test in module.tests)
        statuses = [Status.FAIL, Status.PASS] if informs else [Status.FAIL]
        is_signed = exists().where(
            StoredSignature.submission_id == Submission.id,
            StoredSignature.catalog == catalog_of(course, module).key,
        )
        is_planned = exists().where(
            FollowUp.submission_id == Submission.id,
            FollowUp.step == Step.SIGNATURE,
            FollowUp.urgency > 0,
        )
        stale = (Submission.module == module.id) & ~is_signed
        due = stale & Submission.status.in_(statuses) & ~is_planned
        follow_ups.add_for_all(db, due, Step.SIGNATURE, Urgency.BACKLOG)
        named = stale & Submission.id.in_(select(Specimen.submission_id))
        follow_ups.add_for_all(db, named, Step.SIGNATURE, Urgency.SPECIMEN)
        follow_ups.add_for_all(db, named, Step.MUTANT, Urgency.NEW)


def class_mutants(db: Session, module_id: str) -> list[bytes]:
    """The code of the named groups that score students' tests."""
    chosen = select(Specimen.mutant).join(NamedMistake).where(NamedMistake.module == module_id)
    return [code for code in db.scalars(chosen.order_by(Specimen.id)) if code]
