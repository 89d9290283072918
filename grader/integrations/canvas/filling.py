"""Fills the columns that an instructor already has in Canvas.

Canvas keeps its own points for those, so each grade is a percentage. It takes an empty cell as a
grade to erase, so a cell that is not ours to fill repeats what Canvas had.
"""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from sqlalchemy import select

from grader.classroom.gradebook.book import Book
from grader.classroom.gradebook.cells import Caveat, GradeCell
from grader.classroom.gradebook.sheets import as_text
from grader.classroom.storage.tables import User
from grader.errors import UsageError
from grader.integrations.canvas import choosing
from grader.integrations.canvas.choosing import NEW, Choice
from grader.integrations.canvas.pairing import pair
from grader.integrations.canvas.reading import (
    IDENTITY,
    POINTS_POSSIBLE,
    Assignment,
    CanvasFile,
    number_in,
)
from grader.reports.spreadsheet import spreadsheet

_TAKEN_FOR_A_TOTAL = re.compile("(Current|Final) (Score|Points|Grade)|Override (Score|Grade)")


@dataclass(frozen=True)
class Replaced:
    student: str
    old: str
    new: str
    new_points: float | None
    """If the file says what the column is worth."""


@dataclass
class FilledColumn:
    module: str
    choice: Choice
    caveats: dict[Caveat, int]
    has_hidden_tests: bool
    grades: int = 0
    zeros: int = 0
    """For missing work."""
    kept: int = 0
    """The cells that stay as Canvas has them."""
    excused: list[str] = field(default_factory=list)
    replaced: list[Replaced] = field(default_factory=list)
    """Where Canvas has another grade now."""


@dataclass(frozen=True)
class CanvasPreview:
    assignments: list[Assignment]
    columns: list[FilledColumn]
    not_released: list[str]
    matched: int
    only_in_canvas: list[str]
    only_here: list[str]
    unreadable: list[str]
    refusals: list[str]
    """While there is one, no file is made."""


class Filling:
    def __init__(self, book: Book, file: CanvasFile, chosen: Mapping[str, str] | None) -> None:
        """`chosen` has a column for some of the modules. Without it, columns are suggested."""
        self._book, self._file, staff = book, file, book.staff
        self._modules = [staff.course.modules[key] for key in book.points]
        self._choices = self._choose(chosen)
        self._pairing = pair(
            file.students, staff.db.scalars(select(User).order_by(User.name, User.email)).all()
        )
        caveats = book.caveats()
        self._columns = [
            FilledColumn(
                m.id,
                self._choices[m.id],
                caveats[m.id],
                bool(m.hidden_tests or staff.policy(m.id).hidden_tests),
            )
            for m in self._modules
        ]
        self._filled = [each for each in self._columns if each.choice.column]
        self._lines = self._fill()

    def preview(self) -> CanvasPreview:
        return CanvasPreview(
            assignments=list(self._file.assignments.values()),
            columns=self._columns,
            not_released=[k for k in self._book.staff.course.modules if k not in self._book.points],
            matched=len(self._pairing.pairs),
            only_in_canvas=self._pairing.only_in_canvas,
            only_here=[f"{u.name} <{u.email}>".strip() for u in self._pairing.only_here],
            unreadable=self._file.problems,
            refusals=self._refusals(),
        )

    def export(self) -> str:
        """The file to import. The choice of columns is remembered."""
        if refusals := self._refusals():
            raise UsageError(" ".join(refusals))
        if guessed := [each.module for each in self._filled if each.choice.basis == "guessed"]:
            raise UsageError(f"The column for {', '.join(guessed)} is only a guess. Choose it.")
        staff, assignments = self._book.staff, self._file.assignments
        chosen = {module: choice.column for module, choice in self._choices.items()}
        choosing.remember(staff.db, self._modules, assignments, chosen)
        headers, points = [], []
        for each in self._filled:
            existing = assignments.get(each.choice.column)
            headers.append(existing.header if existing else each.module)
            points.append(existing.points if existing else f"{self._book.points[each.module]:.2f}")
        filled = (f"{c.module} as {h}" for c, h in zip(self._filled, headers, strict=True))
        zeros = ", with 0 for missing work" * (self._book.missing == "zero")
        staff.record(f"exported grades for Canvas's columns: {', '.join(filled)}{zeros}")
        return spreadsheet([[*IDENTITY, *headers], [*POINTS_POSSIBLE, *points], *self._lines])

    def _choose(self, chosen: Mapping[str, str] | None) -> dict[str, Choice]:
        staff, assignments = self._book.staff, self._file.assignments
        if chosen is None:
            return choosing.suggest(staff.db, self._modules, assignments)
        chosen = {staff.module(key).id: column for key, column in chosen.items()}
        for key, column in chosen.items():
            if column and key not in self._book.points:
                raise UsageError(f"{key} is not released, so its grades cannot go to Canvas.")
            if column not in ("", NEW, *assignments):
                raise UsageError(f"The file has no assignment with the id {column[:40]!r}.")
        return {key: Choice(chosen.get(key, ""), "chosen") for key in self._book.points}

    def _fill(self) -> list[list[str]]:
        pairs = self._pairing.pairs
        rows = self._book.rows([user for _, user in pairs], [c.module for c in self._filled])
        return [
            [s.name, s.canvas_id, s.student_id, s.login, s.section]
            + [
                self._cell(c, s.name, s.cells.get(c.choice.column, ""), row.modules[c.module])
                for c in self._filled
            ]
            for (s, _), row in zip(pairs, rows, strict=True)
        ]

    def _cell(self, column: FilledColumn, student: str, old: str, ours: GradeCell) -> str:
        is_excused, is_missing = old.upper() in ("EX", "EXCUSED"), "missing" in ours.notes
        if is_excused:
            column.excused.append(student)
        # N/A stands for work that was not assigned to them.
        if is_excused or ours.grade is None or (is_missing and old.upper() == "N/A"):
            column.kept += 1
            return old
        column.zeros += is_missing
        column.grades += not is_missing
        new = f"{as_text(ours, 'percent')}%"
        if old:
            out_of = number_in(self._file.assignments[column.choice.column].points)
            if not _is_the_same(old, ours.grade, out_of):
                points = out_of and round(ours.grade * out_of, 2)
                column.replaced.append(Replaced(student, old, new, points))
        return new

    def _refusals(self) -> list[str]:
        assignments, found = self._file.assignments, []
        titled = {each.title.casefold(): each for each in assignments.values()}
        for each in self._filled:
            if existing := assignments.get(each.choice.column):
                found += _unfit(existing)
            elif namesake := titled.get(each.module.casefold()):
                found.append(f"Canvas would take a new {each.module} for {namesake.header}.")
            elif not self._book.points[each.module]:
                found.append(f"{each.module} has no points, so a new column would hold only 0.")
        for key, times in Counter(each.choice.column for each in self._filled).items():
            if times > 1 and key != NEW:
                found.append(f"{assignments[key].header} is chosen for {times} modules.")
        if not self._filled:
            found.append("Choose a column for at least one module.")
        if not self._pairing.pairs:
            found.append("No student of this file is in this course.")
        return found


def _unfit(assignment: Assignment) -> list[str]:
    if _TAKEN_FOR_A_TOTAL.search(assignment.title):
        return [f"Canvas's import would skip {assignment.header} as a total. Rename it there."]
    if number_in(assignment.points) == 0:
        return [f"{assignment.header} is worth 0 points, so each grade would be 0. Give it points."]
    return []


def _is_the_same(old: str, grade: float, points: float | None) -> bool:
    out_of = 100 if old.endswith("%") else points
    theirs = number_in(old.removesuffix("%").strip())
    # We round the percentage to hundredths, and Canvas then rounds the points.
    return bool(
        out_of and theirs is not None and abs(theirs - grade * out_of) <= 0.005 + out_of / 1e4
    )
