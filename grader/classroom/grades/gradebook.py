"""Every student's grade on every module, as a spreadsheet."""

from collections.abc import Iterable

from sqlalchemy import select

from grader.classroom.accounts.actor import Actor
from grader.classroom.storage.tables import Role, Standing, User
from grader.grading.percent import rounded_percent
from grader.reports.spreadsheet import spreadsheet


def gradebook(staff: Actor) -> str:
    """Grades in percent. A student with no attempt has an empty cell."""
    header = ["Email", "Name", "Student ID", "Section", *staff.course.modules]
    rows = (
        [s.email, s.name, s.student_id, s.section, *grades]
        for s, grades in grades_by_student(staff)
    )
    return spreadsheet([header, *rows])


def grades_by_student(staff: Actor) -> Iterable[tuple[User, list[str]]]:
    graded = select(Standing.user_id, Standing.module, Standing.grade)
    cells = {
        (user_id, module): f"{rounded_percent(grade):.2f}"
        for user_id, module, grade in staff.db.execute(graded)
        if grade is not None
    }
    students = select(User).filter_by(role=Role.STUDENT).order_by(User.name, User.email)
    for student in staff.db.scalars(students):
        yield student, [cells.get((student.id, module), "") for module in staff.course.modules]
