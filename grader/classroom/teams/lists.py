"""Reads a list of teams, as it is typed or pasted from a spreadsheet."""

import csv
import re
from dataclasses import dataclass, field

from grader.errors import UsageError
from grader.text import clean

MAX_CHARS = 500_000
MAX_LINE_CHARS = 15_000


@dataclass
class ListedTeam:
    name: str
    addresses: list[str] = field(default_factory=list)
    where: str = ""
    """It goes before a complaint."""


def read_list(text: str) -> list[ListedTeam]:
    """A line has addresses, and may have a name. Lines with the same name are one team."""
    teams: dict[str | int, ListedTeam] = {}
    for number, line in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
        where = f"Line {number}: "
        names, addresses = _read_line(line, where)
        if names and not addresses:
            raise UsageError(f"{where}there is no address. Leave out any line of headings.")
        if len(names) > 1:
            raise UsageError(
                f"{where}neither {names[0][:80]!r} nor {names[1][:80]!r} is an address, "
                "and a team has one name."
            )
        if addresses:
            name = clean(names[0], 200)[:200] if names else ""
            team = teams.setdefault(name.casefold() or number, ListedTeam(name, where=where))
            team.addresses += addresses
    if not teams:
        raise UsageError("The list has no team.")
    return list(teams.values())


def addresses_in(text: str) -> list[str]:
    """With `Ann Lee <ann@example.edu>`, as mail programs copy it, the name is passed over."""
    cells = (cell.rpartition("<")[2].replace(">", " ") for cell in re.split(r"[,;\t\n]", text))
    return [word for cell in cells for word in cell.split()]


def _read_line(line: str, where: str) -> tuple[list[str], list[str]]:
    if len(line) > MAX_LINE_CHARS:
        raise UsageError(f"{where}it has more than {MAX_LINE_CHARS:,} characters.")
    separator = next((each for each in "\t;" if each in line), ",")
    names, addresses = [], []
    for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), ()):
        name, _, rest = cell.rpartition(":") if "@" in cell else (cell, "", "")
        names += [name.strip()] if name.strip() else []
        addresses += addresses_in(rest)
    return names, addresses
