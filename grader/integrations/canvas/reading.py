"""Reads the gradebook that Canvas exports."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import chain, takewhile

from grader.errors import UsageError
from grader.integrations.roster.cells import identifier, is_rounded
from grader.integrations.roster.headers import named_columns, spelling
from grader.integrations.roster.reading import CANVAS_TEST_STUDENT, table_in
from grader.integrations.roster.table import Row

IDENTITY = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
POINTS_POSSIBLE = ["    Points Possible", "", "", "", ""]

_ASSIGNMENT = re.compile(r"(.*?) ?\(([0-9]{1,30})\)")
_HOW = "In Canvas, choose Grades, Export, Export Entire Gradebook, and send that file."


@dataclass(frozen=True)
class Assignment:
    id: str
    title: str
    points: str
    """As the file has it, or empty."""

    @property
    def header(self) -> str:
        return f"{self.title} ({self.id})"


@dataclass(frozen=True)
class CanvasStudent:
    line: int
    name: str
    canvas_id: str
    student_id: str
    login: str
    section: str
    cells: dict[str, str]
    """By the assignment's id."""


@dataclass
class CanvasFile:
    assignments: dict[str, Assignment]
    students: list[CanvasStudent] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """The rows that cannot be read, each with the reason."""


def read_gradebook(content: bytes) -> CanvasFile:
    # Students and assignments go by their ids, so a wrong guess at the encoding changes no grade.
    table, _ = table_in(content)
    header = [unicodedata.normalize("NFKC", cell) for cell in table.header]
    titled = {at: m for at, cell in enumerate(header) if (m := _ASSIGNMENT.fullmatch(cell))}
    who = _identity_columns(["" if at in titled else cell for at, cell in enumerate(header)])
    for key, times in Counter(found[2] for found in titled.values()).items():
        if times > 1:
            raise UsageError(f"{times} columns are of the assignment {key}. Keep only one.")
    points = _points_row(table.rows, who)
    read = CanvasFile({m[2]: _assignment(m, points.cell(at)) for at, m in titled.items()})
    places = {found[2]: at for at, found in titled.items()}
    rows = [row for row in table.rows if row is not points and not _is_nobody(row, who)]
    # Some programs leave out the empty cells at a row's end. Canvas does not.
    is_padded = any(not row.cells[-1] and len(row.cells) == table.width for row in table.rows)
    for row in rows:
        try:
            _check(row, who, table.width, is_padded or row is table.rows[-1])
            read.students.append(_student(row, who, places))
        except UsageError as problem:
            read.problems.append(f"Line {row.line}, {_name(row, who) or 'no name'}: {problem}")
    if not rows:
        raise UsageError(f"This file lists no student. {_HOW}")
    return read


def number_in(cell: str) -> float | None:
    """As Canvas reads it: the last point or comma is the decimal mark."""
    found = re.fullmatch(r"(-?[0-9][0-9.,]{0,20}?)(?:[.,]([0-9]{1,20}))?", cell)
    return float(f"{re.sub('[.,]', '', found[1])}.{found[2] or 0}") if found else None


def _plain(cell: str) -> str:
    """A number goes back to Canvas, so it loses the forms that a spreadsheet may have given it."""
    text = unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-")
    if re.fullmatch(r"-?[0-9]([.,][0-9]+)?[Ee][+-][0-9]{1,2}", text):
        return f"{Decimal(text.replace(',', '.')):f}"
    return re.sub("[ ']", "", text) if re.fullmatch(r"-?[0-9][0-9 '.,]*%?", text) else cell


def _assignment(header: re.Match[str], points: str) -> Assignment:
    points = _plain(points)
    return Assignment(header[2], header[1], "" if number_in(points) is None else points)


def _identity_columns(header: list[str]) -> dict[str, int]:
    named, spelt = named_columns(header), list(map(spelling, header))
    if "id" not in spelt or not ("student" in spelt or {"first", "last"} <= named.keys()):
        raise UsageError(f"This is no gradebook of Canvas's: it lacks Student or ID. {_HOW}")
    ids = {"canvas_id": "id", "student_id": "sisuserid", "login": "sisloginid", "name": "student"}
    columns = {key: named[key] for key in ("first", "last", "section") if key in named}
    return columns | {key: spelt.index(title) for key, title in ids.items() if title in spelt}


def _points_row(rows: list[Row], who: dict[str, int]) -> Row:
    """Canvas translates its title. Unless it was sorted, it stands above the students."""
    titled = (row for row in rows if _name(row, who).lower() == "points possible")
    above = takewhile(lambda row: _no_id(row, who), rows)
    numbered = (row for row in above if any(number_in(cell) for cell in row.cells))
    return next(chain(titled, numbered), Row(0, [], False))


def _is_nobody(row: Row, who: dict[str, int]) -> bool:
    name = _name(row, who).lower()
    return name in CANVAS_TEST_STUDENT or (not name and _no_id(row, who))


def _no_id(row: Row, who: dict[str, int]) -> bool:
    return not any(row.cell(who.get(key)) for key in ("canvas_id", "student_id", "login"))


def _name(row: Row, who: dict[str, int]) -> str:
    parts = ("name",) if "name" in who else ("last", "first")
    return ", ".join(filter(None, (row.cell(who[key]) for key in parts)))[:200]


def _check(row: Row, who: dict[str, int], width: int, must_be_whole: bool) -> None:
    """A grade that is kept must be the one that Canvas has, so no cell may have slipped."""
    if row.swallows_rows:
        raise UsageError("a quotation mark is not closed, so the next lines are lost in this one.")
    if any(row.cells[width:]):
        raise UsageError("it has more cells than the header.")
    if must_be_whole and len(row.cells) < width:
        raise UsageError("it has fewer cells than the header.")
    if not re.fullmatch("[0-9]{1,30}", identifier(cell := row.cell(who["canvas_id"]))):
        raise UsageError(f"its ID, {cell[:40]!r}, is not a whole number, as Canvas's are.")


def _student(row: Row, who: dict[str, int], places: dict[str, int]) -> CanvasStudent:
    canvas_id, student_id, login = (
        identifier(row.cell(who.get(key)))[:200] for key in ("canvas_id", "student_id", "login")
    )
    return CanvasStudent(
        row.line,
        _name(row, who),
        canvas_id,
        "" if is_rounded(student_id) else student_id,
        login,
        row.cell(who.get("section")),
        {key: _plain(row.cell(at)) for key, at in places.items()},
    )
