"""The gradebook for a first import, from which Canvas makes an assignment of each module."""

from grader.classroom.gradebook.book import Book
from grader.classroom.gradebook.cells import Unit
from grader.classroom.gradebook.sheets import as_text
from grader.integrations.canvas.reading import IDENTITY, POINTS_POSSIBLE
from grader.reports.spreadsheet import spreadsheet


def canvas_gradebook(book: Book, unit: Unit = "percent") -> str:
    """Canvas publishes each assignment that it makes, so only released modules are here."""
    students = book.staff.db.scalars(book.students()).all()
    points = [f"{100 if unit == 'percent' else each:.2f}" for each in book.points.values()]
    lines = (
        [s.shown_name, s.canvas_id, s.student_id, s.login or s.email, s.section]
        + [as_text(cell, unit) for cell in row.modules.values()]
        for s, row in zip(students, book.rows(students, book.points), strict=True)
    )
    return spreadsheet([[*IDENTITY, *book.points], [*POINTS_POSSIBLE, *points], *lines])
