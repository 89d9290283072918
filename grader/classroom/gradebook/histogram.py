"""How the totals, or one module's grades, are spread. The database adds each student's up."""

import statistics
from collections import Counter
from dataclasses import dataclass

from sqlalchemy import Double, and_, case, func, literal

from grader.classroom.gradebook.book import Book
from grader.classroom.gradebook.cells import share_of
from grader.classroom.storage.tables import Standing, User
from grader.grading.percent import rounded_percent

_BINS = (*(f"{low} to under {low + 10}%" for low in range(0, 90, 10)), "90 to 100%")
_ABOVE = "above 100%"


@dataclass(frozen=True)
class Histogram:
    bins: dict[str, int]
    """How many students are in each tenth, and above 100% if any are."""
    students: int
    left_out: int
    """Those who have nothing to count."""
    mean: float | None
    median: float | None


def histogram(book: Book, module: str | None = None) -> Histogram:
    found = _shares(book, {module: 1.0} if module else book.points)
    shares = sorted(share for share in found if share is not None)
    bins = dict.fromkeys(_BINS, 0)
    for share, students in Counter(shares).items():
        label = _ABOVE if share > 1 else _BINS[min(int(rounded_percent(share) // 10), 9)]
        bins[label] = bins.get(label, 0) + students
    return Histogram(
        bins,
        students=len(shares),
        left_out=len(found) - len(shares),
        mean=round(statistics.fmean(shares), 12) if shares else None,
        median=round(statistics.median(shares), 12) if shares else None,
    )


def _shares(book: Book, weights: dict[str, float]) -> list[float | None]:
    """One for each student. A student's graded modules come as one text, which most share."""
    if not weights:
        return []
    s = Standing
    as_doubles = {key: literal(weight, Double) for key, weight in weights.items()}
    earned = func.sum(s.grade * case(as_doubles, value=s.module))
    query = (
        book.students()
        .with_only_columns(User.id, User.section, earned, func.aggregate_strings(s.module, "/"))
        .outerjoin(s, and_(s.user_id == User.id, s.grade.is_not(None), s.module.in_(weights)))
        .group_by(User.id, User.section)
        .order_by(None)
    )
    takes_zeros = book.missing == "zero"
    exceptions = book.exceptions if takes_zeros else set()
    possible: dict[tuple[int | None, str, str], float] = {}
    shares = []
    for key, section, points, graded in book.staff.db.execute(query).all():
        alike = (key if key in exceptions else None, section, graded)
        if alike not in possible:
            has = (graded or "").split("/")
            possible[alike] = sum(
                weight
                for module, weight in weights.items()
                if module in has or (takes_zeros and book.gap(key, section, module) == "missing")
            )
        shares.append(share_of(points or 0, possible[alike]))
    return shares
