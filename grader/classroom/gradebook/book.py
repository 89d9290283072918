"""The stored grades of a class or a section, as every table and export reads them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Select, column, func, select

from grader.classroom.access.viewer import Viewer
from grader.classroom.analytics.sections import in_section
from grader.classroom.gradebook.cells import Caveat, Gap, GradeCell, Missing, Total, about_marks
from grader.classroom.gradebook.due import Due
from grader.classroom.grades.reading import Key
from grader.classroom.storage.tables import (
    UNFINISHED,
    Marking,
    Owner,
    Role,
    Standing,
    Submission,
    User,
    now,
)
from grader.grading.percent import rounded_points
from grader.grading.report import Status

_ABOUT_MARKS = (
    Standing.counted_id.is_not(None),
    Standing.marked_id.is_not(None),
    Standing.marked_id.in_(select(Marking.submission_id).where(~Marking.is_finished)),
    Standing.counted_id != Standing.marked_id,
)
"""What `about_marks` takes."""


@dataclass(frozen=True)
class GradebookRow:
    id: int
    name: str
    email: str
    student_id: str
    section: str
    modules: dict[str, GradeCell]
    total: Total


class Book:
    def __init__(self, staff: Viewer, missing: Missing = "blank", section: str = "") -> None:
        self.staff, self.missing, self.section = staff, missing, section
        at = now()
        self.points = {
            key: staff.policy(key).points
            for key, module in staff.course.modules.items()
            if staff.is_out(module, at)
        }
        """Of the modules that totals count: no draft, and none before its release."""
        self._due = Due(staff, {key: staff.policy(key) for key in self.points}, at)
        self._waiting = self._owning(UNFINISHED)
        # A failure of the grader's own must not become a student's 0.
        self._failed = self._owning(Submission.status == Status.ERROR)

    def students(self) -> Select[User]:
        query = select(User).filter_by(role=Role.STUDENT).order_by(User.name, User.email)
        return query.filter_by(section=self.section) if self.section else query

    def rows(self, students: Sequence[User], modules: Iterable[str]) -> list[GradebookRow]:
        """With a cell for each of `modules`, and the total of those that totals count."""
        s, modules = Standing, list(modules)
        query = select(s.user_id, s.module, s.grade, s.counted_id, *_ABOUT_MARKS)
        query = query.where(s.user_id.in_([student.id for student in students]))
        stored = {(key, module): rest for key, module, *rest in self.staff.db.execute(query)}
        rows = []
        for who in students:
            cells = {key: self._cell(who, key, *stored.get((who.id, key), ())) for key in modules}
            total = Total.of(
                (cells[key].grade, self.points[key]) for key in cells if key in self.points
            )
            rows.append(
                GradebookRow(who.id, who.name, who.email, who.student_id, who.section, cells, total)
            )
        return rows

    def gap(self, user_id: int, section: str, module: str) -> Gap:
        """Why this student has no grade."""
        if module not in self.points:
            return "not released"
        if (user_id, module) in self._waiting:
            return "waiting"
        if (user_id, module) in self._failed:
            return "error"
        return "missing" if self._due.is_due(user_id, section, module) else "not due"

    @property
    def exceptions(self) -> set[int]:
        """Everyone else's gaps follow from their section alone."""
        return self._due.exceptions | {key for key, _ in self._waiting | self._failed}

    def caveats(self) -> dict[str, dict[Caveat, int]]:
        """For each module that totals count, how many students have each."""
        counts = {key: Counter[Caveat]() for key in self.points}
        if by_hand := [key for key in self.points if self.staff.rules(key).takes_marks]:
            s = Standing
            named = [fact.label(f"fact_{at}") for at, fact in enumerate(_ABOUT_MARKS)]
            query = select(s.module, *named, func.count()).where(s.module.in_(by_hand))
            # By name, since PostgreSQL takes a subquery that is written twice for two.
            query = query.group_by(s.module, *(column(fact.name) for fact in named))
            query = in_section(query, s.user_id, self.section)
            for key, *facts, students in self.staff.db.execute(query):
                for caveat in about_marks(self.staff.rules(key), *facts):
                    counts[key][caveat] += students
        for _, key in self._waiting:
            counts[key]["waiting"] += 1
        return {key: dict(found) for key, found in counts.items()}

    def _cell(
        self,
        who: User,
        module: str,
        grade: float | None = None,
        counted_id: str | None = None,
        *facts: bool,
    ) -> GradeCell:
        rules = self.staff.rules(module)
        notes: list[Gap | Caveat] = []
        if grade is None:
            notes.append(self.gap(who.id, who.section, module))
            if notes != ["missing"] or self.missing == "blank":
                return GradeCell(None, None, notes)
            return GradeCell(0.0, 0.0, notes)
        notes += about_marks(rules, *facts)
        if (who.id, module) in self._waiting:
            notes.append("waiting")
        return GradeCell(grade, rounded_points(grade, rules.policy.points), notes, counted_id)

    def _owning(self, which: ColumnElement[bool]) -> set[Key]:
        query = select(Owner.user_id, Submission.module, User.role, User.section).where(which)
        query = query.select_from(Submission).join(Owner).join(User, User.id == Owner.user_id)
        # With these as conditions, SQLite would start from the class, and read all its work.
        return {
            (key, module)
            for key, module, role, section in self.staff.db.execute(query)
            if role == Role.STUDENT and module in self.points and self.section in ("", section)
        }
