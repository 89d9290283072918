"""One student's grade on one module as the gradebook has it, and the total of several."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from grader.classroom.grades.rules import Rules
from grader.grading.percent import rounded_points

Unit = Literal["percent", "points"]
Missing = Literal["blank", "zero"]
Gap = Literal["missing", "not due", "waiting", "error", "not released"]
"""Why there is no grade. Only missing work is ever taken as 0."""
Caveat = Literal["unmarked", "unpublished", "stale marks", "waiting"]
"""Why a grade may not be the last word."""


@dataclass(frozen=True)
class GradeCell:
    grade: float | None
    """A share of the module. It is 0 for missing work, if that was asked for."""
    points: float | None
    notes: list[Gap | Caveat]
    submission: str | None = None
    """The one that counts."""


@dataclass(frozen=True)
class Total:
    earned: float
    """The sum of the points as they are shown, so that a row adds up."""
    possible: float
    share: float | None

    @classmethod
    def of(cls, grades: Iterable[tuple[float | None, float]]) -> "Total":
        """From each module's grade and points. One without a grade adds to neither side."""
        counted = [(grade, points) for grade, points in grades if grade is not None]
        exact = sum(grade * points for grade, points in counted)
        earned = sum(rounded_points(grade, points) for grade, points in counted)
        possible = sum(points for _, points in counted)
        return cls(round(earned, 9), round(possible, 9), share_of(exact, possible))


def share_of(earned: float, possible: float) -> float | None:
    # Unrounded, full marks could fall short of 1, and be shown as 99.99%.
    return round(earned / possible, 12) if possible else None


def about_marks(
    rules: Rules, is_counted: bool, is_marked: bool, is_unfinished: bool, is_stale: bool
) -> list[Caveat]:
    holds: dict[Caveat, bool] = {
        "unmarked": is_counted and (is_unfinished or not is_marked),
        "unpublished": is_marked and not rules.marks_published_at,
        "stale marks": is_stale,
    }
    return [caveat for caveat in holds if holds[caveat] and rules.takes_marks]
