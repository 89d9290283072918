"""The gradebook in the form that Canvas imports."""

from grader.classroom.accounts.actor import Actor
from grader.classroom.grades.gradebook import grades_by_student
from grader.reports.spreadsheet import spreadsheet


def canvas_gradebook(staff: Actor) -> str:
    """Canvas matches students by ID, then by the SIS columns, and assignments by their title."""
    modules = list(staff.course.modules)
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *modules]
    points = ["    Points Possible", "", "", "", "", *["100.00"] * len(modules)]
    rows = (
        [s.shown_name, s.canvas_id, s.student_id, s.login or s.email, s.section, *grades]
        for s, grades in grades_by_student(staff)
    )
    return spreadsheet([header, points, *rows])
