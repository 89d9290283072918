"""The one filter on which modules, tests, submissions and results a person may see."""

from functools import cached_property

from sqlalchemy import Select, bindparam, select
from sqlalchemy.orm import selectinload

from grader.classroom.access import redaction
from grader.classroom.accounts.actor import Actor
from grader.classroom.grades.policy import Policy
from grader.classroom.grades.standings import HistoryEntry
from grader.classroom.storage.tables import (
    Standing,
    State,
    StoredPolicy,
    Submission,
    User,
    now,
)
from grader.course.model import CatalogTest, Module
from grader.errors import NotFoundError, UnknownModuleError
from grader.grading.hidden_tests import without_tests
from grader.grading.report import Report, Status
from grader.reports.stored import from_json

_POLICIES = select(StoredPolicy.module, StoredPolicy.document)
_SUBMISSION = select(Submission).filter_by(id=bindparam("id"))


class Viewer(Actor):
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
        hidden = self.hidden_tests(module.id)
        return [test for test in module.judged_tests if test.name not in hidden]

    def submissions(self) -> Select[Submission]:
        everything = select(Submission)
        if self.user.is_staff:
            return everything
        return everything.filter_by(user_id=self.user.id).options(selectinload(Submission.results))

    def submission(self, submission_id: str) -> Submission:
        """Another student's submission is refused just like one that does not exist."""
        found = self.db.scalar(_SUBMISSION, {"id": submission_id})
        if found is None or not (self.user.is_staff or found.user_id == self.user.id):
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
        redacted = self.hidden_tests(submission.module) or self._hides_verdicts(submission)
        if redacted and (report := self.report(submission)):
            status, score = report.status, report.score
        s = submission
        return HistoryEntry(s.id, s.received_at, status, score, s.assisted, s.blocked_on)

    def days_late(self, submission: Submission) -> int:
        standing = self.db.get(
            Standing, {"user_id": submission.user_id, "module": submission.module}
        )
        extension = standing.extension_days if standing else 0
        return self.policy(submission.module).days_late(
            submission.received_at, self.zone, extension
        )

    def hidden_tests(self, module_id: str) -> list[str]:
        policy = self.policy(module_id)
        module = self.course.modules.get(module_id)
        by_course = module.hidden_tests if module else {}
        if self.user.is_staff or not (policy.hidden_tests or by_course):
            return []
        standing = self._own_standings.get(module_id)
        is_over = policy.days_late(now(), self.zone, standing.extension_days if standing else 0)
        is_published = policy.reveal == "after the deadline" and is_over
        # As on Gradescope, the due date is the last day on which work counts.
        is_closed = is_published or (is_over and not policy.share_kept(is_over))
        shown = {"hidden": False, "after_due_date": is_closed, "after_published": is_published}
        still = [name for name, when in by_course.items() if not shown[when]]
        return [*([] if is_published else policy.hidden_tests), *still]

    def stored_standings(self, user: User) -> dict[str, Standing]:
        theirs = self.db.scalars(select(Standing).filter_by(user_id=user.id))
        return {standing.module: standing for standing in theirs}

    def _is_released(self, module_id: str) -> bool:
        return self.user.is_staff or self.policy(module_id).is_released(now())

    def _hides_verdicts(self, submission: Submission) -> bool:
        limited = self.policy(submission.module).limits_attempts
        return limited and submission.status == Status.BLOCKED and not self.user.is_staff

    @cached_property
    def _policies(self) -> dict[str, Policy]:
        stored = self.db.execute(_POLICIES)
        return {row.module: Policy.model_validate_json(row.document) for row in stored}

    @cached_property
    def _own_standings(self) -> dict[str, Standing]:
        return self.stored_standings(self.user)
