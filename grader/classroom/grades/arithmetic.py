"""The one function that works a grade out. Every page and export shows its steps."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from grader.classroom.grades.deadlines import Lateness
from grader.classroom.grades.rubric import RubricItem
from grader.classroom.grades.rules import Rules
from grader.grading.percent import percent

StepKind = Literal[
    "tests", "own tests", "mark", "limit", "late", "assisted", "adjustment", "override"
]


@dataclass(frozen=True)
class GradeStep:
    """`change` and `total` are shares of the module. The last step's total is the grade."""

    kind: StepKind
    text: str
    change: float
    total: float


@dataclass(frozen=True)
class Work:
    """What a grade needs of a submission."""

    score: float | None
    """None if it was no attempt, as when it is blocked."""
    own_tests: float | None = None
    """The share of the mutants that its own tests kill, if they miss the bar."""
    assisted: bool = False
    lateness: Lateness = field(default_factory=Lateness)


@dataclass(frozen=True)
class ByStaff:
    """What staff have set for one student."""

    adjustment: float = 0
    override: float | None = None
    reason: str = ""


def work_out(
    rules: Rules, work: Work | None, marks: Sequence[RubricItem], by_staff: ByStaff
) -> list[GradeStep]:
    """No steps means no grade."""
    policy, steps = rules.policy, _Steps(rules.policy.max_percent / 100)
    if work:
        weight = f", for {policy.tests_percent:g}% of the grade" * (policy.tests_percent != 100)
        text = f"Tests: score {percent(work.score or 0)}{weight}"
        text = "Tests: no score, since this was no attempt" if work.score is None else text
        steps.go_to("tests", text, (work.score or 0) * (policy.tests_percent / 100))
        if work.score is not None and work.own_tests is not None:
            text = (
                f"Own tests: they miss the bar, and kill {percent(work.own_tests)} of the mutants"
            )
            steps.add("own tests", text, -_cost_of_own_tests(rules, work))
        for item in marks:
            steps.add("mark", item.text, item.percent / 100)
        steps.keep_within_limits()
        if work.lateness.days:
            steps.go_to("late", work.lateness.text, work.lateness.kept * steps.total)
        if work.assisted and not policy.assisted_counts:
            steps.go_to("assisted", "Assisted work does not count", 0.0)
    if by_staff.adjustment:
        steps.add("adjustment", f"Adjusted by staff: {by_staff.reason}", by_staff.adjustment)
        steps.keep_within_limits()
    if by_staff.override is not None:
        steps.go_to("override", f"Set by staff: {by_staff.reason}", by_staff.override)
    return steps.taken


def may_count(rules: Rules, work: Work) -> bool:
    """Work that can earn nothing is left out, or it would replace a latest score."""
    allowed = rules.policy.assisted_counts or not work.assisted
    return work.score is not None and bool(work.lateness.kept) and allowed


def promise(rules: Rules, work: Work) -> tuple[float, float]:
    """Which work is best: as if all that is left to marks by hand were earned, then the earlier.

    The marks themselves have no say, or a deduction would make unmarked work count.
    """
    missed = (1 - (work.score or 0)) * rules.policy.tests_percent / 100
    earned = max(0, 1 - missed - _cost_of_own_tests(rules, work))
    return round(work.lateness.kept * earned, 12), work.lateness.kept


def _cost_of_own_tests(rules: Rules, work: Work) -> float:
    return 0 if work.own_tests is None else rules.own_tests_percent / 100 * (1 - work.own_tests)


class _Steps:
    def __init__(self, most: float) -> None:
        self.taken: list[GradeStep] = []
        self.total = 0.0
        self._most = most

    def go_to(self, kind: StepKind, text: str, total: float) -> None:
        self.taken.append(GradeStep(kind, text, round(total - self.total, 12) + 0.0, total))
        self.total = total

    def add(self, kind: StepKind, text: str, change: float) -> None:
        # Unrounded, 1 - 0.3 + 0.3 could fall short of 1, and be shown as 99.99%.
        self.go_to(kind, text, round(self.total + change, 12) + 0.0 if change else self.total)

    def keep_within_limits(self) -> None:
        if self.total < 0:
            self.go_to("limit", "No grade is below 0%", 0.0)
        elif self.total > self._most:
            self.go_to("limit", f"No grade is above {percent(self._most)}", self._most)
