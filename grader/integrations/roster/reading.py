"""Turns each row of a roster into a person, or into the reason why it is left out."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from pydantic import ValidationError

from grader.classroom.accounts.matching import Listed
from grader.classroom.accounts.users import valid_email
from grader.errors import UsageError
from grader.integrations.roster.cells import address, holds_address, identifier, is_rounded
from grader.integrations.roster.columns import Columns
from grader.integrations.roster.encodings import ENCODINGS, encoding_of
from grader.integrations.roster.table import MAX_PEOPLE, Row, Table, read_table, too_long

CANVAS_TEST_STUDENT = ("student, test", "test student")
_USER_NAME = re.compile(r"\w[\w.+'-]*")


@dataclass
class Roster:
    encoding: str
    headers: list[str]
    columns: dict[str, int]
    """The column that each field is from, counted from 1."""
    notes: list[str]
    people: list[Listed] = field(default_factory=list)
    lines: dict[str, int] = field(default_factory=dict)
    """Each person's line, by their address."""
    problems: list[str] = field(default_factory=list)
    """The rows that are left out, each with the reason."""


class NoAddressesError(UsageError):
    """It has the roster as far as it was read, so that a page can offer the columns."""

    def __init__(self, roster: Roster) -> None:
        super().__init__(
            "No column of email addresses or user names was found in this file, read as "
            f"{roster.encoding}. Choose the column, and give a domain if it holds user names."
        )
        self.roster = roster


def read_roster(
    content: bytes, domain: str = "", encoding: str = "", chosen: Mapping[str, str] | None = None
) -> Roster:
    """`domain` turns user names into addresses. `chosen` gives a column for some of the fields."""
    table, used = table_in(content, encoding)
    columns = Columns(table, chosen or {})
    numbers = {name: at + 1 for name, at in columns.of.items()}
    roster = Roster(used, columns.headers, numbers, columns.notes)
    if not (encoding or used.startswith("utf")):
        roster.notes.append(
            f"The file is not Unicode, and was read as {ENCODINGS[used]}. "
            "If names look wrong, choose another encoding."
        )
    elif used == "utf-8" and not encoding.lower().startswith("utf") and encoding:
        roster.notes.append("The file is valid UTF-8, so it was read as that.")
    if "email" not in columns.of:
        raise NoAddressesError(roster)
    _add_people(roster, table, columns, domain.strip().lstrip("@"))
    return roster


def table_in(content: bytes, encoding: str = "") -> tuple[Table, str]:
    """With the encoding in which it was read."""
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UsageError("This is a workbook. Save it as CSV and send that.")
    used = encoding_of(content, encoding)
    table = read_table(content.decode(used, "replace").removeprefix("\ufeff").rstrip("\x1a"))
    if not table.width:
        raise UsageError("This file is empty.")
    return table, used


def _add_people(roster: Roster, table: Table, columns: Columns, domain: str) -> None:
    for row in table.above:
        if holds_address(cell := row.cell(columns.of["email"])):
            roster.problems.append(f"Line {row.line}: {cell} stands above the header.")
    seen: dict[str, Listed] = {}
    for row in table.rows:
        try:
            listed = _person(row, columns, domain)
            if listed and seen.setdefault(listed.email, listed) != listed:
                raise UsageError(f"{listed.email} is also above, with other details.")
            if listed:
                roster.lines.setdefault(listed.email, row.line)
        except UsageError as problem:
            roster.problems.append(f"Line {row.line}: {problem}")
    roster.people += seen.values()
    if len(roster.people) + len(roster.problems) > MAX_PEOPLE:
        raise too_long()


def _person(row: Row, columns: Columns, domain: str) -> Listed | None:
    cells = {name: row.cell(at) for name, at in columns.of.items()}
    if row.swallows_rows:
        raise UsageError("a quotation mark is not closed, so the next lines are lost in this one.")
    if _is_nobody(row, cells):
        return None
    if any(row.cells[len(columns.headers) :]):
        raise UsageError("it has more cells than the header. Put quotes round a name with a comma.")
    if any("\ufffd" in cell for cell in cells.values()):
        raise UsageError("some of its letters cannot be read. Choose another encoding.")
    name = _name(cells)
    if not cells["email"]:
        raise UsageError(f"{name[:80] or 'this row'} has no email address.")
    email = _email(cells["email"], domain if columns.takes_domain else None)
    ids = {key: identifier(cells.get(key, "")) for key in ("student_id", "canvas_id", "login")}
    for key in ("student_id", "canvas_id"):
        if is_rounded(ids[key]):
            raise UsageError(f"a spreadsheet has rounded the id to {ids[key]}.")
    try:
        return Listed(email=email, name=name, section=cells.get("section", ""), **ids)
    except ValidationError as error:
        raise UsageError("a cell is longer than 200 characters.") from error


def _is_nobody(row: Row, cells: dict[str, str]) -> bool:
    """Canvas's own rows, and those with nothing in the columns that are used."""
    if "canvas_id" in cells and _name(cells).lower() in CANVAS_TEST_STUDENT:
        return True
    if row.has_address:
        return False
    is_points = next(filter(None, row.cells)).lower() == "points possible"
    # Canvas translates those words, and gives every person an ID.
    has_no_id = "canvas_id" in cells and not any(
        cells.get(key) for key in ("canvas_id", "student_id", "email", "section")
    )
    return is_points or (has_no_id and any(row.cells[3:])) or not any(cells.values())


def _name(cells: dict[str, str]) -> str:
    name, first, last = (cells.get(key, "") for key in ("name", "first", "last"))
    if name and (first or last) and ("first" in cells) != ("last" in cells):
        # Beside Surname or Vorname alone, Name is the other part, unless it holds both.
        holds_both = f" {first or last} " in f" {name.replace(',', ' ')} " and " " in name
        return name if holds_both else f"{first} {name} {last}".strip()
    return name or f"{first} {last}".strip()


def _email(cell: str, domain: str | None) -> str:
    """`domain` is None for a column that does not hold user names."""
    if "@" in cell:
        return valid_email(address(cell))
    if domain is None:
        raise UsageError(f"{cell[:80]} is not an email address.")
    if not _USER_NAME.fullmatch(user_name := identifier(cell)):
        raise UsageError(f"{cell[:80]} is neither an email address nor a user name.")
    if not domain:
        raise UsageError(f"{cell[:80]} is not an email address. Give a domain to add to it.")
    return valid_email(f"{user_name}@{domain}")
