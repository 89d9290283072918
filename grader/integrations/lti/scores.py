"""Sends one student's grade on one module to each column that is to have it."""

import json
import threading
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.grade import Grade
from pylti1p3.registration import Registration
from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.classroom.access.holding import hold_on
from grader.classroom.grades.reading import records
from grader.classroom.grades.record import Record, Tally
from grader.classroom.service import Classroom
from grader.classroom.storage.outbox import Claim, Outcome
from grader.classroom.storage.tables import (
    DeliveryState,
    GradeColumn,
    LinkedMember,
    Role,
    Sending,
    User,
    now,
)
from grader.grading.percent import rounded_percent
from grader.integrations.lti.connection import Connector, PlatformError, TokenError
from grader.integrations.lti.members import joined
from grader.integrations.lti.messages import SCORE_SCOPE
from grader.integrations.lti.platforms import registration_of

# A platform refuses grades for a course that is not published yet, and takes them once it is.
AFTER_A_REFUSAL = timedelta(hours=1)
# These answers are about the platform, and not about one grade.
_OUTAGES = (None, 408, 429, 502, 503, 504)
_NOT_LISTED = "The learning system does not list this student in a course that has the column."
_NOT_JOINED = (
    "Their account is no longer joined to the platform's user. They can join it again, "
    "by opening the grader from there."
)


@dataclass(frozen=True)
class Score:
    percent: float | None
    out_of: float
    awaits_marks: bool
    submitted_at: datetime | None

    @classmethod
    def of(cls, record: Record, tally: Tally) -> "Score":
        marks, is_overridden = (
            record.marks_for(tally.marked_id),
            record.standing.override is not None,
        )
        return cls(
            None if tally.grade is None else rounded_percent(tally.grade),
            record.rules.policy.points or 100,
            record.rules.takes_marks and not (is_overridden or (marks and marks.is_finished)),
            record.entry(tally.counted_id).received_at if tally.counted_id else None,
        )

    @property
    def receipt(self) -> str:
        return f"{self.percent} {self.awaits_marks} {self.submitted_at}"

    def for_(self, subject: str, at: datetime) -> Grade:
        grade = Grade().set_user_id(subject).set_timestamp(at.isoformat(timespec="microseconds"))
        if self.percent is None:
            return grade.set_activity_progress("Initialized").set_grading_progress("NotReady")
        grade.set_score_given(round(self.percent * self.out_of / 100, 9))
        grade.set_score_maximum(self.out_of).set_activity_progress("Completed")
        grade.set_grading_progress("PendingManual" if self.awaits_marks else "FullyGraded")
        if self.submitted_at:
            # Without this, the platform takes a regrade for late work.
            grade.set_submitted_at(self.submitted_at.isoformat(timespec="milliseconds"))
        return grade


@dataclass(frozen=True)
class _Cell:
    column: GradeColumn
    subject: str
    registration: Registration

    @property
    def key(self) -> str:
        return f"{self.column.id} {self.subject}"


class ScoreSender:
    def __init__(self) -> None:
        self._connectors: dict[tuple[int, str], Connector] = {}

    def close(self) -> None:
        for connector in list(self._connectors.values()):
            connector.http.close()

    def __call__(self, classroom: Classroom, claimed: Claim) -> Outcome:
        # A platform keeps the latest stamp, so a try that arrives after a later one loses.
        stamp = max(now(), claimed.sent_at or now())
        with classroom.sessions() as db:
            user, module_id = db.get(User, claimed.user_id), claimed.subject
            if user is None or user.role != Role.STUDENT:
                return Outcome.as_before() if claimed.sent_at else Outcome.needless()
            viewer = classroom.viewer(db, user)
            record = records(db, {module_id: viewer.rules(module_id)}, [user.id])[
                user.id, module_id
            ]
            score = Score.of(record, record.tally())
            if score.percent is None and not (claimed.sent_at or claimed.is_in_doubt):
                return Outcome.needless()
            theirs = _cells(db, user, module_id)
            wanted = [cell for cell in theirs if cell.column.sending != Sending.NONE]
            if theirs and not wanted:
                return Outcome.needless()
            cells = [c for c in wanted if c.subject in joined(db, c.column.link, user.id)]
            holds = [
                hold_on(viewer, module_id, record, c.column.sending == Sending.ALL) for c in cells
            ]
        if not cells:
            return Outcome.refused(_NOT_JOINED if wanted else _NOT_LISTED, now() + AFTER_A_REFUSAL)

        before: dict[str, str] = {} if claimed.is_in_doubt else json.loads(claimed.receipt or "{}")
        shown = [cell for cell, hold in zip(cells, holds, strict=True) if hold is None]
        news = [c for c in shown if before.get(c.key) != score.receipt]
        failures = {c.key: failure for c in news if (failure := self._put(c, score, stamp))}
        after = before | {cell.key: score.receipt for cell in news}
        # A column that has it is not sent it again at each try of another.
        known = {key: sent for key, sent in after.items() if key not in failures}
        receipt = json.dumps(known) if news and known else None
        if failures:
            failure = min(failures.values(), key=lambda each: each.state != DeliveryState.WAITING)
            return replace(failure, receipt=receipt)
        if hold := next(filter(None, holds), None):
            return replace(Outcome.held(hold.reason, hold.look_again_at), receipt=receipt)
        return Outcome.sent(receipt) if receipt else Outcome.as_before()

    def _put(self, cell: _Cell, score: Score, stamp: datetime) -> Outcome | None:
        service = AssignmentsGradesService(
            self._connector(cell.registration),
            {"scope": [SCORE_SCOPE], "lineitem": cell.column.url},  # type: ignore[list-item]
        )
        try:
            service.put_grade(score.for_(cell.subject, stamp))
        except PlatformError as error:
            if isinstance(error, TokenError) or error.status in _OUTAGES:
                return Outcome.outage(str(error), now() + error.wait)
            problem = f"For “{cell.column.label}”, {error}" if cell.column.label else str(error)
            # Canvas throttles with 403, and a stamp that is refused as old passes with time.
            if error.status in (200, 401, 403, 409) or (error.status or 0) >= 500:
                return Outcome.try_again(problem, now() + error.wait)
            return Outcome.refused(problem, now() + AFTER_A_REFUSAL)
        return None

    def _connector(self, registration: Registration) -> Connector:
        known, key = self._connectors, (threading.get_ident(), repr(vars(registration)))
        return known.get(key) or known.setdefault(key, Connector(registration))


def _cells(db: Session, user: User, module_id: str) -> list[_Cell]:
    theirs = (
        select(GradeColumn, LinkedMember.subject)
        .join(LinkedMember, LinkedMember.link_id == GradeColumn.link_id)
        .where(LinkedMember.user_id == user.id, LinkedMember.role == Role.STUDENT)
        .where(GradeColumn.module == module_id)
    )
    return [
        _Cell(column, subject, registration_of(db, column.link.platform))
        for column, subject in db.execute(theirs.order_by(GradeColumn.id)).all()
    ]
