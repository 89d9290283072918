"""The steps that follow a verdict: the line to look at, the signature, and the class's mutants."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from datetime import timedelta

import msgspec
from sqlalchemy import exists, select

from grader.classroom.access.additions import FoundLine, seen_on
from grader.classroom.access.viewer import Viewer
from grader.classroom.courses.catalogs import catalog_of
from grader.classroom.grades.rules import rules_of
from grader.classroom.jobs import heartbeats
from grader.classroom.jobs.context import JobContext
from grader.classroom.jobs.results import request_of
from grader.classroom.mistakes.groups import is_current, members_of
from grader.classroom.mistakes.planning import class_mutants
from grader.classroom.mistakes.signing import signed
from grader.classroom.mistakes.trials import Trial
from grader.classroom.storage import follow_ups
from grader.classroom.storage.tables import FollowUp, Step, StoredSignature, Submission
from grader.classroom.submissions.listing import uploads_of
from grader.course.model import Course, Module
from grader.errors import SandboxError, UsageError
from grader.grading.engine import TRIES, Grader, ScoreTests
from grader.grading.feedback.signatures import failures, smallest
from grader.grading.report import MutantResult, Status
from grader.mutation.learned.holes import missing_test
from grader.mutation.learned.making import for_scoring, learn
from grader.mutation.locating import locate
from grader.mutation.student_tests import score_against
from grader.sandbox.host.pool import GaveWay
from grader.submission.uploads import unpack

COMMON_SEED = 0
_PAUSES = {1: timedelta(seconds=10), 2: timedelta(minutes=2)}
"""After a failed try, by its number."""


def take_next(context: JobContext, course: Course, worker: str) -> bool:
    """False if there is nothing to do for now. A step that raises is tried again later."""
    with context.sessions.begin() as db:
        if (claimed := follow_ups.claim(db, worker, heartbeats.others(db, worker))) is None:
            return False
        submission = db.get_one(Submission, claimed.submission_id)
    try:
        result = _result(context, course, submission, claimed)
    except GaveWay:
        with context.sessions.begin() as db:
            follow_ups.give_back(db, claimed)
        return False
    except Exception:
        with context.sessions.begin() as db:
            follow_ups.postpone(db, claimed, _PAUSES.get(claimed.tries, timedelta()))
        raise
    with context.sessions.begin() as db:
        if not isinstance(result, StoredSignature):
            follow_ups.finish(db, claimed, msgspec.json.encode(result).decode() if result else None)
        elif follow_ups.finish(db, claimed, None):
            db.merge(result)
    return True


def _result(
    context: JobContext, course: Course, submission: Submission, claimed: FollowUp
) -> object:
    module = course.modules.get(submission.module)
    if module is None or claimed.tries > TRIES:
        return None
    steps = {Step.LINE: _line, Step.SIGNATURE: _signature, Step.MUTANT: _mutant, Step.KILLS: _kills}
    return steps[claimed.step](context, course, module, submission)


def _line(
    context: JobContext, course: Course, module: Module, submission: Submission
) -> FoundLine | None:
    """All that it goes by is the report as its owner sees it."""
    later = exists().where(
        Submission.user_id == submission.user_id,
        Submission.module == module.id,
        Submission.received_at > submission.received_at,
    )
    with context.sessions() as db:
        owner = Viewer(db, course, submission.user)
        if not owner.policy(module.id).show_line or db.scalar(select(later)):
            return None
        report = owner.report(db.get_one(Submission, submission.id))
        if report is None or report.course_version != course.version:
            return None
        request = request_of(submission.id, course, module, db)
    tests = sorted(test.name for test in report.tests)
    place = locate(context.grader(course), request, report, tests)
    return FoundLine(place, tests) if place else None


def _signature(
    context: JobContext, course: Course, module: Module, submission: Submission
) -> StoredSignature:
    with context.sessions() as db:
        request = replace(request_of(submission.id, course, module, db), seed=COMMON_SEED)
    grader = Grader(course, context.pool, _no_scorer)
    report = grader.grade(request)
    if report.status == Status.ERROR:
        raise SandboxError(f"submission {submission.id} could not be run for its signature")
    stored = signed(submission, catalog_of(course, module).key, report)
    if stored.is_hole:
        alike = select(StoredSignature.test_to_add).filter_by(key=stored.key)
        with context.sessions() as db:
            known = db.scalar(alike.where(is_current(course, module)).limit(1))
        shown_by = smallest(failures(report, informing=True)).name
        stored.test_to_add = missing_test(grader, request, shown_by) if known is None else known
    return stored


def _no_scorer(*_: object) -> AbstractContextManager[ScoreTests]:
    return nullcontext(lambda tasks: None)


def _mutant(context: JobContext, course: Course, module: Module, specimen: Submission) -> Trial:
    """Any member of the specimen's group will do."""
    catalog, problem = catalog_of(course, module).key, "The tests no longer show this mistake."
    with context.sessions() as db:
        stored = db.get_one(StoredSignature, specimen.id)
    if stored.catalog != catalog:  # Another worker may be at it, or may have failed.
        stored = _signature(context, course, module, specimen)
    with context.sessions() as db:
        failing = seen_on(stored, [test.name for test in module.tests])
        hidden = {*rules_of(db, module.id).policy.hidden_tests, *module.hidden_tests}
        members = (members_of(db, course, module, stored.key) or [stored]) if failing else []
        programs = [uploads_of(db.get_one(Submission, each.submission_id)) for each in members]
    for uploads in programs:
        try:
            return Trial(catalog, learn(context.pool, course, module, uploads, failing, hidden))
        except UsageError as error:
            problem = str(error)
    return Trial(catalog, problem=problem)


def _kills(
    context: JobContext, course: Course, module: Module, submission: Submission
) -> list[MutantResult] | None:
    with context.sessions() as db:
        if not (mutants := [for_scoring(module, code) for code in class_mutants(db, module.id)]):
            return None
        uploads = uploads_of(db.get_one(Submission, submission.id))
    score = score_against(context.pool, course, module, unpack(uploads), mutants, submission.seed)
    return score.mutants if score and score.tests else None
