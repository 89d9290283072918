"""Reads a roster: a class list as a learning system or a spreadsheet saves it."""

import _csv
import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import charset_normalizer
from pydantic import ValidationError

from grader.classroom.accounts.enrolment import Listed
from grader.classroom.accounts.users import normal_email
from grader.errors import LimitError, UsageError

MAX_PEOPLE = 5000
_HEADER_WITHIN_ROWS = 20

# Headers in lower case, with only their letters.
_COLUMNS = {
    "email": ("email", "emailaddress", "mail", "studentemail"),
    "login": ("sisloginid", "username", "login", "loginid"),
    "name": ("student", "name", "fullname", "studentname"),
    "first": ("firstname", "givenname"),
    "last": ("lastname", "surname", "familyname"),
    "section": ("section", "sections", "group", "groups"),
    "student_id": (
        "sisuserid",
        "studentid",
        "orgdefinedid",
        "idnumber",
        "sid",
        "studentnumber",
        "id",
    ),
}
_CANVAS_TEST_STUDENT = ("student, test", "test student")


@dataclass
class Roster:
    people: list[Listed] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """The rows that are left out, each with the reason."""


def read_roster(content: bytes, domain: str = "") -> Roster:
    """`domain` turns user names into email addresses, for lists that have none."""
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UsageError("This is a workbook. Save it as CSV and send that.")
    text = charset_normalizer.from_bytes(
        content, threshold=1, cp_isolation=["utf_8", "utf_16", "cp1252"]
    ).best()
    roster, seen = Roster(), dict[str, Listed]()
    for line, cells in _rows(str(text or "")):
        try:
            listed = _person(cells, domain.strip().lstrip("@"))
        except UsageError as problem:
            roster.problems.append(f"Line {line}: {problem}")
            continue
        if listed and listed.email not in seen:
            roster.people.append(seen.setdefault(listed.email, listed))
        elif listed and listed != seen[listed.email]:
            roster.problems.append(
                f"Line {line}: {listed.email} is also above, with other details."
            )
        if len(roster.people) + len(roster.problems) > MAX_PEOPLE:
            raise LimitError(f"The list has more than {MAX_PEOPLE} rows. Split it.")
    return roster


def _rows(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Cells by column. The separator is the one under which a row is the best header."""
    try:
        candidates = [
            (len(columns), -index, delimiter, columns)
            for delimiter in ",;\t|"
            for index, row in zip(
                range(_HEADER_WITHIN_ROWS), _reader(text, delimiter), strict=False
            )
            if (columns := _columns(row)).keys() & {"email", "login"}
        ]
        if not candidates:
            raise UsageError(
                "No column of email addresses or user names was found. "
                "The list needs a header in English, such as Email or Username."
            )
        _, minus_index, delimiter, columns = max(candidates, key=lambda found: found[:2])
        reader = _reader(text, delimiter)
        for index, row in enumerate(reader):
            if index > -minus_index and _columns(row) != columns:
                yield (
                    reader.line_num,
                    {n: _cell(row[at]) for n, at in columns.items() if at < len(row)},
                )
    except csv.Error as error:
        raise UsageError(f"This cannot be read as CSV: {error}.") from error


def _reader(text: str, delimiter: str) -> "_csv.Reader":
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)


def _columns(row: list[str]) -> dict[str, int]:
    headers = [re.sub("[^a-z]", "", cell.lower()) if len(cell) < 40 else "" for cell in row]
    names = _COLUMNS
    if "sisloginid" in headers:
        # In Canvas, ID is its own number for the person and not the school's.
        names = _COLUMNS | {"canvas_id": ("id",), "student_id": ("sisuserid",)}
    return {
        column: headers.index(present[0])
        for column, spellings in names.items()
        if (present := [spelling for spelling in spellings if spelling in headers])
    }


def _cell(text: str) -> str:
    # Excel's ="007" and Brightspace's #007 both protect leading zeros.
    return re.sub(r'^="(.*)"$|^#', r"\1", " ".join(text.split()))


def _person(cells: dict[str, str], domain: str) -> Listed | None:
    name = cells.pop("name", "") or f"{cells.get('first', '')} {cells.get('last', '')}".strip()
    is_test_student = "canvas_id" in cells and name.lower() in _CANVAS_TEST_STUDENT
    if (not any(cells.values()) and name.lower() in ("", "points possible")) or is_test_student:
        return None
    address = cells.pop("email", "") or cells.get("login", "")
    if not address:
        raise UsageError(f"{name[:80] or 'this row'} has no email address.")
    if "@" not in address and not domain:
        raise UsageError(f"{address[:80]} is not an email address. Give a domain to add to it.")
    if re.fullmatch(r"\d[.,]\d+E\+\d+", cells.get("student_id", "")):
        raise UsageError(f"a spreadsheet has rounded the id to {cells['student_id']}.")
    try:
        email = normal_email(address if "@" in address else f"{address}@{domain}")
        return Listed(email=email, name=name, **cells)
    except ValidationError as error:
        raise UsageError("a cell is longer than 200 characters.") from error
