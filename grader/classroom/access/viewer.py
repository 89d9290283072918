"""The one filter on which modules, tests, submissions and results a person may see."""

from datetime import datetime
from functools import cached_property

from sqlalchemy import Select, bindparam, select
from sqlalchemy.orm import selectinload

from grader.classroom.access import redaction
from grader.classroom.access.hiding import hidden_from, never_shown
from grader.classroom.accounts.actor import Actor
from grader.classroom.grades.deadlines import Deadline
from grader.classroom.grades.drafts import drafts_in, kept_from_students
from grader.classroom.grades.policy import Policy
from grader.classroom.grades.reading import records
from grader.classroom.grades.record import HistoryEntry
from grader.classroom.grades.rules import Rules, all_rules, read
from grader.classroom.storage.tables import (
    EARLIER_TERMS,
    Owner,
    State,
    Submission,
    User,
    now,
)
from grader.course.model import CatalogTest, Module
from grader.errors import NotFoundError, UnknownModuleError
from grader.grading.hidden_tests import without_tests
from grader.grading.report import Report, Status
from grader.reports.stored import from_json

_SUBMISSION = select(Submission).filter_by(id=bindparam("id"))
_PLACEHOLDER = select(User.id).filter_by(email=EARLIER_TERMS).correlate(None)


class Viewer(Actor):
    def rules(self, module_id: str) -> Rules:
        return self._rules.get(module_id) or self._no_rules

    def policy(self, module_id: str) -> Policy:
        return self.rules(module_id).policy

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

    @cached_property
    def drafts(self) -> set[str]:
        return drafts_in(self.course, self._rules)

    @cached_property
    def kept_from_students(self) -> set[str]:
        return kept_from_students(self.course, self._rules)

    def is_out(self, module: Module, at: datetime) -> bool:
        """Whether students have it by then."""
        is_kept = module.id in self.kept_from_students
        return not is_kept and self.policy(module.id).is_released(at)

    def milestones(self) -> dict[str, tuple[str, ...]]:
        """One that takes a draft is left out whole, or it could be shown as met too soon."""
        milestones = self.course.manifest.milestones.items()
        return {name: taken for name, taken in milestones if self.unknown_modules.isdisjoint(taken)}

    def tests(self, module: Module) -> list[CatalogTest]:
        hidden = self.hidden_tests(module.id)
        return [test for test in module.judged_tests if test.name not in hidden]

    def submissions(self) -> Select[Submission]:
        everything = select(Submission)
        if self.user.is_staff:
            return everything.where(Submission.user_id.not_in(_PLACEHOLDER))
        if self.unknown_modules:
            everything = everything.where(Submission.module.not_in(self.unknown_modules))
        own = Submission.id.in_(select(Owner.submission_id).filter_by(user_id=self.user.id))
        return everything.where(own).options(selectinload(Submission.results))

    def owns(self, submission: Submission) -> bool:
        key = self.user.id
        return submission.user_id == key or any(each.user_id == key for each in submission.owners)

    def submission(self, submission_id: str) -> Submission:
        """Another student's submission is refused just like one that does not exist."""
        found = self.db.scalar(_SUBMISSION, {"id": submission_id})
        if found is None or not (self.user.is_staff or self._is_open_to_them(found)):
            raise NotFoundError("There is no such submission.")
        return found

    def report(self, submission: Submission, result: int = -1) -> Report | None:
        if submission.state != State.DONE:
            return None
        report = from_json(submission.results[result].report)
        if self.user.is_staff:
            return report
        if self._hides_verdicts(submission.module, submission.status):
            report = redaction.without_verdicts(report)
        restricted = [
            used.module
            for used in report.dependencies
            if self.policy(used.module).limits_attempts
            or self.hidden_tests(used.module)
            or not self._is_released(used.module)
        ]
        report = redaction.without_details_of(report, restricted)
        module = self.course.modules.get(submission.module)
        # A test that the course hid stays hidden in old reports once it has been renamed.
        present = {test.name for test in module.tests} if module else set()
        gone = [t.name for t in report.tests if t.visibility != "visible" and t.name not in present]
        return without_tests(report, module, [*self.hidden_tests(submission.module), *gone])

    def entry(self, submission: Submission) -> HistoryEntry:
        """The submission with the status and score that this person is shown."""
        status, score = submission.status, submission.score
        if self.sees_less_of(submission.module, status) and (report := self.report(submission)):
            status, score = report.status, report.score
        s = submission
        return HistoryEntry(
            s.id, s.received_at, status, score, s.assisted, s.blocked_on, s.own_tests
        )

    def sees_less_of(self, module_id: str, status: Status | None) -> bool:
        """Whether such a submission's status or score may differ for this person."""
        return bool(self.hidden_tests(module_id)) or self._hides_verdicts(module_id, status)

    def hidden_tests(self, module_id: str) -> list[str]:
        policy = self.policy(module_id)
        module = self.course.modules.get(module_id)
        by_course = module.hidden_tests if module else {}
        if self.user.is_staff or not (policy.hidden_tests or by_course):
            return []
        return hidden_from(self._own_deadline(module_id), module, now())

    def tests_never_shown(self, module: Module) -> list[str]:
        return never_shown(self.policy(module.id), module)

    def _is_released(self, module_id: str) -> bool:
        is_out = self.policy(module_id).is_released(now())
        return self.user.is_staff or (is_out and module_id not in self.unknown_modules)

    def _is_open_to_them(self, submission: Submission) -> bool:
        return self.owns(submission) and submission.module not in self.unknown_modules

    @property
    def unknown_modules(self) -> set[str]:
        """The modules of which this person is told nothing."""
        return set() if self.user.is_staff else self.kept_from_students

    def _hides_verdicts(self, module_id: str, status: Status | None) -> bool:
        limited = self.policy(module_id).limits_attempts
        return limited and status == Status.BLOCKED and not self.user.is_staff

    def _own_deadline(self, module_id: str) -> Deadline:
        if not (policy := self.policy(module_id)).has_deadlines:
            return Deadline(policy, self.zone, None)
        return self._own_deadlines[module_id]

    @cached_property
    def _rules(self) -> dict[str, Rules]:
        return all_rules(self.db)

    @cached_property
    def _no_rules(self) -> Rules:
        return read(self.db, None)

    @cached_property
    def _own_deadlines(self) -> dict[str, Deadline]:
        own = records(self.db, self._rules, [self.user.id])
        return {module_id: record.last_deadline for (_, module_id), record in own.items()}
