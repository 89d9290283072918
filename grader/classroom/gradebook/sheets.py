"""The gradebook, and the steps of each of its grades, as spreadsheets."""

from collections.abc import Iterator

from grader.classroom.gradebook.book import Book, GradebookRow
from grader.classroom.gradebook.cells import GradeCell, Unit
from grader.classroom.grades.reading import records
from grader.classroom.grades.record import Record
from grader.course.model import Module
from grader.grading.percent import rounded_percent, rounded_points, signed_percent
from grader.reports.spreadsheet import spreadsheet

_WHO = ["Email", "Name", "Student ID", "Section"]
_TOTALS = ["Points earned", "Points possible", "Total percent", "Notes"]
_GRADE = ["Module", "Grade", "Points", "Out of", "Submission", "Received", "Notes"]
_STEP = ["Step", "Kind", "Description", "Change", "Running total"]


def grades_csv(book: Book, unit: Unit = "percent", with_totals: bool = False) -> str:
    """With totals, it has only the modules that they count."""
    modules = list(book.points if with_totals else book.staff.course.modules)
    rows = book.rows(book.staff.db.scalars(book.students()).all(), modules)
    lines = (
        [*_who(row), *(as_text(cell, unit) for cell in row.modules.values())]
        + (_totals(row) if with_totals else [])
        for row in rows
    )
    return spreadsheet([[*_WHO, *modules, *(_TOTALS if with_totals else [])], *lines])


def steps_csv(book: Book, module: Module | None = None) -> str:
    """A row for each step, and one row where there is no grade."""
    staff, modules = book.staff, [module.id] if module else list(book.points)
    rows = book.rows(staff.db.scalars(book.students()).all(), modules)
    found = records(staff.db, {key: staff.rules(key) for key in modules})
    lines = (
        [*_who(row), key, *line]
        for row in rows
        for key, cell in row.modules.items()
        for line in _steps(book, found[row.id, key], cell)
    )
    return spreadsheet([[*_WHO, *_GRADE, *_STEP], *lines])


def as_text(cell: GradeCell, unit: Unit) -> str:
    return _percent(cell.grade) if unit == "percent" else _number(cell.points)


def _steps(book: Book, record: Record, cell: GradeCell) -> Iterator[list[str]]:
    tally, out_of = record.tally(), record.rules.policy.points
    grade = tally.grade if tally.steps else cell.grade
    counted = next((each for each in record.history if each.id == tally.counted_id), None)
    received = counted and counted.received_at.astimezone(book.staff.zone)
    about = [
        *(_percent(grade), _number(grade and rounded_points(grade, out_of)), _number(out_of)),
        *(tally.counted_id or "", received.isoformat(" ", "seconds") if received else ""),
        ", ".join(cell.notes),
    ]
    if not tally.steps:
        yield [*about, *[""] * len(_STEP)]
    before = 0.0
    for number, step in enumerate(tally.steps, 1):
        # Between the totals as they are written, so that the column adds up.
        after = signed_percent(step.total)
        yield [*about, str(number), step.kind, step.text, _number(after - before), _number(after)]
        before = after


def _who(row: GradebookRow) -> list[str]:
    return [row.email, row.name, row.student_id, row.section]


def _totals(row: GradebookRow) -> list[str]:
    notes = (f"{key}: {', '.join(cell.notes)}." for key, cell in row.modules.items() if cell.notes)
    total = row.total
    return [_number(total.earned), _number(total.possible), _percent(total.share), " ".join(notes)]


def _percent(share: float | None) -> str:
    return "" if share is None else _number(rounded_percent(share))


def _number(number: float | None) -> str:
    return "" if number is None else f"{round(number, 2) + 0.0:.2f}"
