"""A submission's way to its final state. Any step of it may be repeated after a crash."""

import time
from functools import partial
from zoneinfo import ZoneInfo

from sqlalchemy import Select, select, update
from sqlalchemy.orm import Session, sessionmaker

from grader.classroom import standings
from grader.classroom.submissions import uploads_of
from grader.classroom.tables import Result, State, Submission
from grader.errors import UnknownModuleError
from grader.grading.dependencies import StoredPass
from grader.grading.engine import TRIES, Grader, Request
from grader.grading.report import Report, Status
from grader.reports.as_json import to_json

_WAIT_FOR_EARLIER_SECONDS = 60


class Marker:
    def __init__(self, sessions: sessionmaker[Session], grader: Grader, zone: ZoneInfo) -> None:
        self.sessions = sessions
        self.grader = grader
        self._zone = zone

    def mark(self, submission_id: str) -> None:
        unfinished = (
            update(Submission)
            .where(Submission.id == submission_id, Submission.state != State.DONE)
            .returning(Submission)
        )
        with self.sessions.begin() as session:
            submission = session.scalar(
                unfinished.values(state=State.RUNNING, tries=Submission.tries + 1)
            )
        if submission is None:
            return
        report = self.report(submission, submission.tries)
        with self.sessions.begin() as session:
            if submission := session.scalar(unfinished.values(state=State.DONE)):
                self.store(session, submission, report)

    def report(self, submission: Submission, tries: int) -> Report:
        error = partial(self.grader.ungraded, submission.module, submission.seed, Status.ERROR)
        if tries > TRIES:
            return error(f"Grading was cut short {TRIES} times, through no fault of yours.")
        try:
            module = self.grader.course.module(submission.module)
        except UnknownModuleError as gone:
            return error(str(gone))
        for needed in self.grader.course.dependencies(module):
            self._wait_for_earlier(submission, needed.id)
        with self.sessions() as session:
            uploads = uploads_of(session.get_one(Submission, submission.id))
        stored = partial(self._latest_pass, submission)
        return self.grader.grade(
            Request(module, uploads, submission.seed, submission.ref_deps, stored)
        )

    def store(self, session: Session, submission: Submission, report: Report) -> None:
        submission.status, submission.score = report.status, report.score
        submission.assisted = report.assisted
        submission.blocked_on = report.needs
        session.add(Result(submission_id=submission.id, report=to_json(report)))
        standings.take_in(session, self._zone, submission, report)

    def _wait_for_earlier(self, submission: Submission, module_id: str) -> None:
        """Someone who sends a dependency and then its user has not sent them in the wrong order."""
        unfinished = _earlier(submission, module_id).where(Submission.state != State.DONE)
        deadline = time.monotonic() + _WAIT_FOR_EARLIER_SECONDS
        while time.monotonic() < deadline:
            with self.sessions() as session:
                if session.scalar(unfinished) is None:
                    return
            time.sleep(0.05)

    def _latest_pass(self, submission: Submission, module_id: str) -> StoredPass | None:
        passes = _earlier(submission, module_id).where(Submission.status == Status.PASS)
        with self.sessions() as session:
            found = session.scalar(passes)
            return StoredPass(found.id, uploads_of(found)) if found else None


def _earlier(submission: Submission, module_id: str) -> Select[Submission]:
    return (
        select(Submission)
        .where(Submission.user_id == submission.user_id, Submission.module == module_id)
        .where(Submission.received_at < submission.received_at)
        .order_by(Submission.received_at.desc())
        .limit(1)
    )
