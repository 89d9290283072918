"""From a student's submissions to their standing on a module."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from zoneinfo import ZoneInfo

from sqlalchemy import bindparam, delete, insert, select
from sqlalchemy.orm import Session

from grader.classroom.grades.policy import Policy
from grader.classroom.storage.database import lock
from grader.classroom.storage.tables import (
    LatestFailure,
    Progress,
    Role,
    Standing,
    StoredPolicy,
    Submission,
    User,
)
from grader.grading.report import Report, Status
from grader.sandbox.host.outcomes import Verdict

ATTEMPTS = (Status.PASS, Status.FAIL)
SUSPECTED = "suspected"


@dataclass(frozen=True)
class HistoryEntry:
    """What a standing needs of a submission."""

    id: str
    received_at: datetime
    status: Status | None
    score: float | None
    assisted: bool
    blocked_on: str


_STANDINGS = select(Standing).filter_by(module=bindparam("module"))
_HISTORIES = (
    select(Submission.user_id, *(getattr(Submission, name) for name in HistoryEntry.__match_args__))
    .filter_by(module=bindparam("module"))
    .join(User)
    .where(User.role == Role.STUDENT)
    .order_by(Submission.user_id, Submission.received_at)
)
_STANDING = _STANDINGS.where(Standing.user_id == bindparam("user_id"))
_HISTORY = _HISTORIES.where(Submission.user_id == bindparam("user_id"))
_FORGET_FAILURES = (
    delete(LatestFailure)
    .filter_by(user_id=bindparam("user_id"), module=bindparam("module"))
    .execution_options(dml_strategy="core_only")
)
_POLICY = select(StoredPolicy.document).filter_by(module=bindparam("module"))


@dataclass(frozen=True)
class Tally:
    """The part of a standing that follows from the submissions and the policy."""

    progress: Progress
    blocked_on: str
    attempts: int
    grade: float | None
    latest_id: str | None


def tally(
    entries: Sequence[HistoryEntry], policy: Policy, zone: ZoneInfo, set_by_staff: Standing
) -> Tally:
    """Work out a student's progress and grade from their `entries`, oldest first."""
    judged = [entry for entry in entries if entry.status not in (None, Status.ERROR)]
    attempts = [entry for entry in judged if entry.status in ATTEMPTS]
    passes = [entry for entry in attempts if entry.status == Status.PASS]
    blocked_on = "" if passes or not judged else judged[-1].blocked_on
    if passes:
        progress = Progress.ASSISTED if all(p.assisted for p in passes) else Progress.PASSED
    elif judged:
        progress = Progress.BLOCKED if blocked_on else Progress.FAILING
    else:
        progress = Progress.NOT_STARTED

    scores = []
    for entry in attempts:
        kept = policy.share_kept(
            policy.days_late(entry.received_at, zone, set_by_staff.extension_days)
        )
        # Work too late to earn anything is left out, or it would replace a latest score.
        if kept and (policy.assisted_counts or not entry.assisted):
            scores.append(kept * (entry.score or 0))
    earned = (max(scores) if policy.counts == "best" else scores[-1]) if scores else 0.0
    grade = set_by_staff.override
    if grade is None and attempts:
        grade = earned
    ran = [entry.id for entry in judged if entry.status in (*ATTEMPTS, Status.BLOCKED)]
    return Tally(progress, blocked_on, len(attempts), grade, ran[-1] if ran else None)


def policy_of(session: Session, module_id: str) -> Policy:
    stored = session.scalar(_POLICY, {"module": module_id})
    return Policy.model_validate_json(stored) if stored else Policy()


def new_standing(user_id: int, module_id: str) -> Standing:
    return Standing(user_id=user_id, module=module_id, extension_days=0, override_reason="")


def lock_standings(session: Session, module_id: str, user_id: int | None) -> None:
    """Lock one student's standing on a module or, without a `user_id`, everyone's."""
    lock(session, f"standings {module_id}", shared=user_id is not None)
    if user_id is not None:
        lock(session, f"standing {module_id} {user_id}")


def refresh(session: Session, zone: ZoneInfo, module_id: str, user_id: int | None = None) -> None:
    """Bring one student's standing, or everyone's, up to date. Staff have none."""
    lock_standings(session, module_id, user_id)
    whose = {"module": module_id, "user_id": user_id}
    policy = policy_of(session, module_id)
    stored = session.scalars(_STANDING if user_id else _STANDINGS, whose)
    standings = {standing.user_id: standing for standing in stored}
    rows = session.execute(_HISTORY if user_id else _HISTORIES, whose)
    entries = {
        key: [HistoryEntry(*row[1:]) for row in group]
        for key, group in groupby(rows, itemgetter(0))
    }
    for key in entries.keys() | standings.keys():
        standing = standings.get(key) or new_standing(key, module_id)
        for name, value in vars(tally(entries.get(key, []), policy, zone, standing)).items():
            setattr(standing, name, value)
        session.add(standing)


def refresh_where_due(session: Session, zone: ZoneInfo) -> None:
    """A stored grade may have been worked out in another zone, or by another release's rule."""
    for module_id in session.scalars(select(StoredPolicy.module).order_by("module")).all():
        if policy_of(session, module_id).due_at:
            refresh(session, zone, module_id)


def count_result(session: Session, zone: ZoneInfo, submission: Submission, report: Report) -> None:
    """Bring the owner's standing and latest failures up to date with a new result."""
    whose = {"user_id": submission.user_id, "module": submission.module}
    refresh(session, zone, submission.module, submission.user_id)
    standing = session.get(Standing, whose)
    if standing and standing.latest_id == submission.id:
        failures = [
            (test.verdict.value, test.name)
            for test in report.tests
            if test.verdict != Verdict.PASSED
        ]
        failures += [(SUSPECTED, row.id) for row in report.mutants if row.verdict == SUSPECTED]
        session.execute(_FORGET_FAILURES, whose)
        if rows := [whose | {"verdict": verdict, "name": name} for verdict, name in failures]:
            session.execute(insert(LatestFailure), rows)
