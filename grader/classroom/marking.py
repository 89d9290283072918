"""A queued submission's way to its final state. Any step of it may be repeated after a crash."""

import time
from functools import partial

from sqlalchemy import Select, select, update
from sqlalchemy.orm import Session, sessionmaker

from grader.classroom.submissions import uploads_of
from grader.classroom.tables import Result, State, Submission
from grader.errors import UnknownModuleError
from grader.grading.dependencies import StoredPass
from grader.grading.engine import TRIES, Grader, Request
from grader.grading.report import Report, Status
from grader.reports.as_json import to_json

_WAIT_FOR_EARLIER_SECONDS = 60


class Marker:
    def __init__(self, sessions: sessionmaker[Session], grader: Grader) -> None:
        self._sessions = sessions
        self._grader = grader

    def mark(self, submission_id: str) -> None:
        with self._sessions.begin() as session:
            submission = session.get_one(Submission, submission_id)
            if submission.state == State.DONE:
                return
            submission.state, submission.tries = State.RUNNING, submission.tries + 1
        self._store(submission_id, self._report(submission))

    def _report(self, submission: Submission) -> Report:
        error = partial(self._grader.ungraded, submission.module, submission.seed, Status.ERROR)
        if submission.tries > TRIES:
            return error(f"Grading was cut short {TRIES} times, through no fault of yours.")
        try:
            module = self._grader.course.module(submission.module)
        except UnknownModuleError as gone:
            return error(str(gone))
        for needed in self._grader.course.dependencies(module):
            self._wait_for_earlier(submission, needed.id)
        with self._sessions() as session:
            uploads = uploads_of(session.get_one(Submission, submission.id))
        stored = partial(self._latest_pass, submission)
        return self._grader.grade(
            Request(module, uploads, submission.seed, submission.ref_deps, stored)
        )

    def _wait_for_earlier(self, submission: Submission, module_id: str) -> None:
        """Someone who sends a dependency and then its user has not sent them in the wrong order."""
        unfinished = _earlier(submission, module_id).where(Submission.state != State.DONE)
        deadline = time.monotonic() + _WAIT_FOR_EARLIER_SECONDS
        while time.monotonic() < deadline:
            with self._sessions() as session:
                if session.scalar(unfinished) is None:
                    return
            time.sleep(0.05)

    def _latest_pass(self, submission: Submission, module_id: str) -> StoredPass | None:
        passes = _earlier(submission, module_id).where(Submission.status == Status.PASS)
        with self._sessions() as session:
            found = session.scalar(passes)
            return StoredPass(found.id, uploads_of(found)) if found else None

    def _store(self, submission_id: str, report: Report) -> None:
        finish = (
            update(Submission)
            .where(Submission.id == submission_id, Submission.state != State.DONE)
            .values(state=State.DONE, status=report.status, score=report.score)
            .values(assisted=report.assisted)
            .returning(Submission.id)
        )
        with self._sessions.begin() as session:
            if session.scalar(finish):
                session.add(Result(submission_id=submission_id, report=to_json(report)))


def _earlier(submission: Submission, module_id: str) -> Select[Submission]:
    return (
        select(Submission)
        .where(Submission.user_id == submission.user_id, Submission.module == module_id)
        .where(Submission.received_at < submission.received_at)
        .order_by(Submission.received_at.desc())
        .limit(1)
    )
