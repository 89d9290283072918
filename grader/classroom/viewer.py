"""The one filter on what a person may see. Pages and API read nothing of a student's past it."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from zoneinfo import ZoneInfo

from sqlalchemy import Select, select
from sqlalchemy.orm import Session, selectinload

from grader.classroom import redaction
from grader.classroom.policy import Policy, day_around
from grader.classroom.standings import ATTEMPTS, Entry, Tally, blank, tally
from grader.classroom.tables import (
    LogEntry,
    Standing,
    State,
    StoredPolicy,
    Submission,
    User,
    now,
)
from grader.course.model import CatalogTest, Course, Module
from grader.errors import ForbiddenError, NotFoundError, TooSoonError, UnknownModuleError
from grader.grading.report import Report, Status
from grader.reports.as_json import from_json


@dataclass(frozen=True)
class Position:
    """Where someone stands on a module, as the viewer may know it."""

    module: Module
    policy: Policy
    tally: Tally
    set_by_staff: Standing
    deadline: datetime | None
    attempts_left: int | None
    attempts_left_today: int | None
    history: list[Entry]


class Viewer:
    def __init__(self, db: Session, course: Course, zone: ZoneInfo, user: User) -> None:
        self.db = db
        self.course = course
        self.zone = zone
        self.user = user

    def record(self, action: str) -> None:
        """Commit a member of staff's change together with its line in the log."""
        self.db.add(LogEntry(actor_id=self.user.id, action=action))
        self.db.commit()

    def policy(self, module_id: str) -> Policy:
        return self._policies.get(module_id) or Policy()

    def modules(self) -> list[Module]:
        return [module for module in self.course.modules.values() if self._is_released(module.id)]

    def module(self, module_id: str) -> Module:
        visible = {module.id.casefold(): module for module in self.modules()}
        if module_id.casefold() not in visible:
            known = ", ".join(module.id for module in visible.values()) or "none yet"
            raise UnknownModuleError(
                f"There is no module {module_id[:80]!r}. This course has {known}."
            )
        return visible[module_id.casefold()]

    def tests(self, module: Module) -> list[CatalogTest]:
        hidden = self._hidden_tests(module.id)
        return [test for test in module.tests if test.name not in hidden]

    def submissions(self) -> Select[Submission]:
        everything = select(Submission)
        if self.user.is_staff:
            return everything
        return everything.filter_by(user_id=self.user.id).options(selectinload(Submission.results))

    def submission(self, submission_id: str) -> Submission:
        """Another student's submission is as absent as one that never was."""
        found = self.db.scalar(self.submissions().where(Submission.id == submission_id))
        if found is None:
            raise NotFoundError("There is no such submission.")
        return found

    def report(self, submission: Submission, result: int = -1) -> Report | None:
        if submission.state != State.DONE:
            return None
        report = from_json(submission.results[result].report)
        if self.user.is_staff:
            return report
        if self._hides_verdicts(submission):
            report = redaction.without_verdicts(report)
        guarded = [
            used.module
            for used in report.dependencies
            if self.policy(used.module).limits_attempts
            or self._hidden_tests(used.module)
            or not self._is_released(used.module)
        ]
        report = redaction.without_details_of(report, guarded)
        return redaction.without_tests(report, self._hidden_tests(submission.module))

    def entry(self, submission: Submission) -> Entry:
        status, score = submission.status, submission.score
        redacted = self._hidden_tests(submission.module) or self._hides_verdicts(submission)
        if redacted and (report := self.report(submission)):
            status, score = report.status, report.score
        s = submission
        return Entry(s.id, s.received_at, status, score, s.assisted, s.blocked_on)

    def days_late(self, submission: Submission) -> int:
        standing = self.db.get(
            Standing, {"user_id": submission.user_id, "module": submission.module}
        )
        extension = standing.extension_days if standing else 0
        return self.policy(submission.module).days_late(
            submission.received_at, self.zone, extension
        )

    def positions(self, of: User, modules: list[Module]) -> list[Position]:
        theirs = self.submissions().filter_by(user_id=of.id).order_by(Submission.received_at)
        sent = self.db.scalars(theirs.where(Submission.module.in_(m.id for m in modules))).all()
        standings = self._standings_of(of)
        midnight, _ = day_around(now(), self.zone)
        positions = []
        for module in modules:
            policy = self.policy(module.id)
            standing = standings.get(module.id) or blank(of.id, module.id)
            history = [
                self.entry(submission) for submission in sent if submission.module == module.id
            ]
            # One that is still waiting holds its attempt until it turns out to be free.
            spent = [entry for entry in history if entry.status in (None, *ATTEMPTS)]
            today = [entry for entry in spent if entry.received_at >= midnight]
            positions.append(
                Position(
                    module=module,
                    policy=policy,
                    tally=tally(history, policy, self.zone, standing),
                    set_by_staff=standing,
                    deadline=policy.deadline(self.zone, standing.extension_days),
                    attempts_left=_left(policy.max_attempts, spent),
                    attempts_left_today=_left(policy.attempts_per_day, today),
                    history=history,
                )
            )
        return positions

    def position(self, module: Module) -> Position:
        return self.positions(self.user, [module])[0]

    def check_may_submit(self, module: Module) -> None:
        if self.user.is_staff or not self.policy(module.id).limits_attempts:
            return
        position = self.position(module)
        if position.attempts_left == 0:
            raise ForbiddenError(f"You have no attempts left at {module.id}.")
        if position.attempts_left_today == 0:
            message = f"You have no attempts left today. More come at midnight in {self.zone.key}."
            raise TooSoonError(message, (day_around(now(), self.zone)[1] - now()).total_seconds())

    def may_see_reference(self, module: Module) -> bool:
        if self.user.is_staff:
            return True
        if not self.policy(module.id).show_reference or self._hidden_tests(module.id):
            return False
        return any(entry.status == Status.PASS for entry in self.position(module).history)

    def reference(self, module: Module) -> bytes:
        if not self.may_see_reference(module):
            if self.policy(module.id).show_reference and not self._hidden_tests(module.id):
                raise ForbiddenError("The reference is shown only after a pass.")
            raise ForbiddenError(f"The course does not show the reference of {module.id} for now.")
        return module.reference

    def _is_released(self, module_id: str) -> bool:
        release_at = self.policy(module_id).release_at
        return self.user.is_staff or release_at is None or release_at <= now()

    def _hides_verdicts(self, submission: Submission) -> bool:
        limited = self.policy(submission.module).limits_attempts
        return limited and submission.status == Status.BLOCKED and not self.user.is_staff

    def _hidden_tests(self, module_id: str) -> list[str]:
        policy = self.policy(module_id)
        if self.user.is_staff or not policy.hidden_tests:
            return []
        standing = self._own_standings.get(module_id)
        deadline = policy.deadline(self.zone, standing.extension_days if standing else 0)
        revealed = policy.reveal == "after the deadline" and deadline and deadline < now()
        return [] if revealed else policy.hidden_tests

    @cached_property
    def _policies(self) -> dict[str, Policy]:
        stored = self.db.scalars(select(StoredPolicy))
        return {row.module: Policy.model_validate_json(row.document) for row in stored}

    @cached_property
    def _own_standings(self) -> dict[str, Standing]:
        return self._standings_of(self.user)

    def _standings_of(self, user: User) -> dict[str, Standing]:
        theirs = self.db.scalars(select(Standing).filter_by(user_id=user.id))
        return {standing.module: standing for standing in theirs}


def _left(limit: int | None, spent: list[Entry]) -> int | None:
    return limit and max(0, limit - len(spent))
