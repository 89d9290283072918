from collections.abc import Iterable

from sqlalchemy import select

from grader.classroom.tables import Role, Standing, User
from grader.classroom.viewer import Viewer
from grader.reports.spreadsheet import spreadsheet


def plain(staff: Viewer) -> str:
    """Grades in percent. A student with no attempt has an empty cell."""
    header = ["Email", "Name", "Student ID", "Section", *staff.course.modules]
    rows = ([s.email, s.name, s.student_id, s.section, *grades] for s, grades in _grades(staff))
    return spreadsheet([header, *rows])


def for_canvas(staff: Viewer) -> str:
    """Canvas matches students by ID, then by the SIS columns, and assignments by their title."""
    modules = list(staff.course.modules)
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *modules]
    points = ["    Points Possible", "", "", "", "", *["100.00"] * len(modules)]
    rows = (
        [s.shown_name, s.canvas_id, s.student_id, s.login or s.email, s.section, *grades]
        for s, grades in _grades(staff)
    )
    return spreadsheet([header, points, *rows])


def _grades(staff: Viewer) -> Iterable[tuple[User, list[str]]]:
    graded = select(Standing.user_id, Standing.module, Standing.grade)
    cells = {
        (user_id, module): f"{100 * grade:.2f}"
        for user_id, module, grade in staff.db.execute(graded)
        if grade is not None
    }
    students = select(User).filter_by(role=Role.STUDENT).order_by(User.name, User.email)
    for student in staff.db.scalars(students):
        yield student, [cells.get((student.id, module), "") for module in staff.course.modules]
