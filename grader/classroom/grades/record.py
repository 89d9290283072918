"""One student's record on one module, and the grade and progress that follow from it."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from grader.classroom.grades.arithmetic import (
    ByStaff,
    GradeStep,
    Work,
    may_count,
    promise,
    work_out,
)
from grader.classroom.grades.deadlines import Deadline, Lateness, deadline_of
from grader.classroom.grades.rules import Rules
from grader.classroom.storage.tables import Progress, Standing, User
from grader.errors import NotFoundError
from grader.grading.report import Report, Status
from grader.grading.scoring import kills_below_the_bar

ATTEMPTS = (Status.PASS, Status.FAIL)
_NEVER = datetime.max.replace(tzinfo=UTC)


@dataclass(frozen=True)
class HistoryEntry:
    """What a record needs of a submission."""

    id: str
    received_at: datetime
    status: Status | None
    score: float | None
    assisted: bool
    blocked_on: str
    own_tests: float | None = None

    def with_result(self, report: Report) -> "HistoryEntry":
        return replace(
            self,
            own_tests=kills_below_the_bar(report),
            status=report.status,
            score=report.score,
            assisted=report.assisted,
        )


@dataclass(frozen=True)
class Marks:
    submission_id: str
    items: list[str]
    is_finished: bool = True
    """False while it has only what was applied to a whole group."""


@dataclass(frozen=True)
class Tally:
    progress: Progress = Progress.NOT_STARTED
    blocked_on: str = ""
    attempts: int = 0
    grade: float | None = None
    latest_id: str | None = None
    counted_id: str | None = None
    marked_id: str | None = None
    steps: list[GradeStep] = field(default_factory=list)

    @property
    def marks_are_stale(self) -> bool:
        """They were given to another submission than the one that counts, and apply to it."""
        return bool(self.marked_id and self.counted_id and self.marked_id != self.counted_id)


@dataclass(frozen=True)
class Record:
    rules: Rules
    user: User
    standing: Standing
    """Only what staff and the student have set is read. It may not be stored yet."""
    deadline: Deadline
    history: list[HistoryEntry]
    """The submissions that they own, oldest first."""
    deadlines: dict[str, Deadline] = field(default_factory=dict)
    """For each submission that has other owners than their present team."""
    markings: list[Marks] = field(default_factory=list)
    """Of those submissions, in the order in which they were saved."""
    teammates: list[User] = field(default_factory=list)
    others_history: list[HistoryEntry] = field(default_factory=list)
    """What teammates sent without them. It uses the team's attempts too."""
    extra_attempts: int = 0

    @property
    def has_a_teammates_deadline(self) -> bool:
        alone = deadline_of(self.rules.policy, self.deadline.zone, self.user, self.standing)
        return self.deadline.given_at != alone.given_at

    def entry(self, submission_id: str) -> HistoryEntry:
        for entry in self.history:
            if entry.id == submission_id:
                return entry
        raise NotFoundError("There is no such submission. It may just have been erased.")

    def tally(self) -> Tally:
        judged = [entry for entry in self.history if entry.status not in (None, Status.ERROR)]
        attempts = [entry for entry in judged if entry.status in ATTEMPTS]
        passes = [entry for entry in attempts if entry.status == Status.PASS]
        blocked_on = "" if passes or not judged else judged[-1].blocked_on
        if passes:
            progress = Progress.ASSISTED if all(p.assisted for p in passes) else Progress.PASSED
        elif judged:
            progress = Progress.BLOCKED if blocked_on else Progress.FAILING
        else:
            progress = Progress.NOT_STARTED
        ran = [entry.id for entry in judged if entry.status in (*ATTEMPTS, Status.BLOCKED)]

        counted = self._counted(attempts)
        marks = self.marks_for(counted.id if counted else None)
        marked_id = marks.submission_id if marks else None
        marked = next((entry for entry in self.history if entry.id == marked_id), None)
        # With nothing that counts, the steps show why, or what marks alone have earned.
        shown = counted or marked or (attempts[-1] if attempts else None)
        steps = self._steps(shown, self._by_staff)
        return Tally(
            progress=progress,
            blocked_on=blocked_on,
            attempts=len(attempts),
            grade=steps[-1].total if steps else None,
            latest_id=ran[-1] if ran else None,
            counted_id=shown.id if shown and (counted or marked) else None,
            marked_id=marked_id,
            steps=steps,
        )

    def worth(self, entry: HistoryEntry, tally: Tally) -> list[GradeStep]:
        """The grade's own steps if this submission counts, and else those that it would have."""
        if entry.id == tally.counted_id:
            return tally.steps
        return self.would_give(entry)

    def would_give(self, entry: HistoryEntry) -> list[GradeStep]:
        if entry.status not in ATTEMPTS:
            return []
        return self._steps(entry, replace(self._by_staff, override=None))

    def marks_for(self, submission_id: str | None) -> Marks | None:
        """Its own, or else the last that were saved for another."""
        own = (each for each in self.markings if each.submission_id == submission_id)
        return next(own, self.markings[-1] if self.markings else None)

    @property
    def attempts_used(self) -> list[HistoryEntry]:
        """The team's. One that is still waiting is among them, until its result turns out free."""
        return [e for e in (*self.history, *self.others_history) if e.status in (None, *ATTEMPTS)]

    @property
    def last_deadline(self) -> Deadline:
        """Work that they share with a former teammate must not tell that one of hidden tests."""
        deadlines = (self.deadline, *self.deadlines.values())
        return max(deadlines, key=lambda each: each.with_all_late_days.due_at or _NEVER)

    def lateness(self, entry: HistoryEntry) -> Lateness:
        return self.deadlines.get(entry.id, self.deadline).lateness(entry.received_at)

    @property
    def _by_staff(self) -> ByStaff:
        standing = self.standing
        return ByStaff(standing.adjustment, standing.override, standing.override_reason)

    def _counted(self, attempts: list[HistoryEntry]) -> HistoryEntry | None:
        """Of equals, the newest."""
        works = ((entry, self._work(entry)) for entry in reversed(attempts))
        candidates = [(entry, work) for entry, work in works if may_count(self.rules, work)]
        if not candidates:
            return None
        if self.rules.policy.counts == "latest":
            return candidates[0][0]
        return max(candidates, key=lambda each: promise(self.rules, each[1]))[0]

    def _work(self, entry: HistoryEntry) -> Work:
        score = (entry.score or 0) if entry.status in ATTEMPTS else None
        return Work(score, entry.own_tests, entry.assisted, self.lateness(entry))

    def _steps(self, entry: HistoryEntry | None, by_staff: ByStaff) -> list[GradeStep]:
        marks = self.marks_for(entry.id if entry else None)
        items = self.rules.rubric.among(marks.items if marks else ())
        return work_out(self.rules, self._work(entry) if entry else None, items, by_staff)
