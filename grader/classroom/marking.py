"""A submission's way to its final state. Any step of it may be repeated after a crash."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from sqlalchemy import Select, select, update
from sqlalchemy.orm import Session

from grader.classroom import standings
from grader.classroom.database import UNAVAILABLE
from grader.classroom.service import Classroom
from grader.classroom.submissions import uploads_of
from grader.classroom.tables import UNFINISHED, Result, State, Submission, now
from grader.course.model import Module
from grader.errors import UnknownModuleError
from grader.grading.dependencies import StoredPass
from grader.grading.engine import TRIES, Grader, Request
from grader.grading.report import Report, Status
from grader.reports.as_json import to_json
from grader.sandbox.pool import Pool

T = TypeVar("T")

_WAIT_FOR_EARLIER_SECONDS = 2

_log = logging.getLogger(__name__)


class Marker:
    def __init__(self, classroom: Classroom, pool: Pool) -> None:
        self.sessions = classroom.sessions
        self.courses = classroom.courses
        self.queue = classroom.queue
        self.pool = pool
        self._zone = classroom.settings.timezone
        self._suspects = threading.Lock()

    def mark(self, submission_id: str) -> bool:
        """True if it was this call that gave the submission its result."""
        unfinished = (
            update(Submission)
            .where(Submission.id == submission_id, UNFINISHED)
            .returning(Submission)
        )
        begin = unfinished.values(state=State.RUNNING, tries=Submission.tries + 1)
        waiting = self._when_its_turn_comes(submission_id)
        if waiting is None:
            return False
        # Second tries go one at a time, so that one which kills workers uses up no other's tries.
        with self._suspects if waiting.tries else contextlib.nullcontext():
            submission = self.insist(lambda db: db.scalar(begin))
            if submission is None:
                return False
            report = self.report(submission, submission.tries)

        def finish(db: Session) -> bool:
            if first := db.scalar(unfinished.values(state=State.DONE)):
                self.store(db, first, report)
            return first is not None

        if stored := self.insist(finish):
            seconds = round((now() - submission.received_at).total_seconds(), 3)
            facts = {"status": report.status, "tries": submission.tries, "seconds": seconds}
            _log.info("graded", extra={"submission": submission_id, **facts})
        return stored

    def insist(self, transaction: Callable[[Session], T]) -> T:
        """A database that is away or full is waited for, and costs no try."""
        while True:
            try:
                with self.sessions.begin() as db:
                    return transaction(db)
            except UNAVAILABLE as error:
                _log.warning("waiting for the database", extra={"cause": str(error.orig)})
                time.sleep(1)

    def report(self, submission: Submission, tries: int) -> Report:
        grader = Grader(self.insist(self.courses.current), self.pool)
        error = partial(grader.ungraded, submission.module, submission.seed, Status.ERROR)
        if tries > TRIES:
            return error(f"Grading was cut short {TRIES} times, through no fault of yours.")
        try:
            module = grader.course.module(submission.module)
        except UnknownModuleError as gone:
            return error(str(gone))
        needs = [needed.id for needed in grader.course.dependencies(module)]
        return grader.grade(self.insist(partial(_request, submission, module, needs)))

    def store(self, session: Session, submission: Submission, report: Report) -> None:
        submission.status, submission.score = report.status, report.score
        submission.assisted = report.assisted
        submission.blocked_on = report.needs
        session.add(Result(submission_id=submission.id, report=to_json(report)))
        standings.take_in(session, self._zone, submission, report)

    def _when_its_turn_comes(self, submission_id: str) -> Submission | None:
        """After the dependencies that its owner sent before it. None if done, or queued anew."""

        def look(db: Session) -> tuple[Submission, list[int]]:
            submission, course = db.get_one(Submission, submission_id), self.courses.current(db)
            module = course.modules.get(submission.module)
            needs = [needed.id for needed in course.dependencies(module)] if module else []
            ahead = _earlier(submission, *needs).where(UNFINISHED)
            return submission, list(db.scalars(ahead.with_only_columns(Submission.priority)))

        deadline = time.monotonic() + _WAIT_FOR_EARLIER_SECONDS
        while True:
            submission, ahead = self.insist(look)
            if submission.state == State.DONE:
                return None
            if not ahead:
                return submission
            if time.monotonic() > deadline:
                behind_them = max(submission.priority, *ahead)
                self.insist(
                    partial(self.queue.add, job=submission.id, priority=behind_them, again=True)
                )
                return None
            time.sleep(0.05)


def _request(submission: Submission, module: Module, needs: list[str], db: Session) -> Request:
    """With all that it needs of the database, so that no outage can touch a verdict."""
    passes = {
        needed: StoredPass(found.id, uploads_of(found))
        for needed in needs
        if (found := db.scalar(_earlier(submission, needed).filter_by(status=Status.PASS).limit(1)))
    }
    uploads = uploads_of(db.get_one(Submission, submission.id))
    return Request(module, uploads, submission.seed, submission.ref_deps, passes.get)


def _earlier(submission: Submission, *modules: str) -> Select[Submission]:
    return (
        select(Submission)
        .where(Submission.user_id == submission.user_id, Submission.module.in_(modules))
        .where(Submission.received_at < submission.received_at)
        .order_by(Submission.received_at.desc())
    )
