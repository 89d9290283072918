"""A roster's text as a header and rows, whatever separates its cells or stands above them."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from grader.errors import LimitError, UsageError
from grader.integrations.roster.cells import holds_address, tidy
from grader.integrations.roster.headers import named_columns

MAX_PEOPLE = 5000
MAX_COLUMNS = 2000
_HEADER_WITHIN_ROWS = 30


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]
    swallows_rows: bool

    def cell(self, at: int | None) -> str:
        return self.cells[at] if at is not None and at < len(self.cells) else ""

    @property
    def has_address(self) -> bool:
        return any(map(holds_address, self.cells))


@dataclass(frozen=True)
class Table:
    above: list[Row]
    header: list[str]
    """Empty where the list has none."""
    rows: list[Row]

    @property
    def width(self) -> int:
        return len(self.header) or max((len(row.cells) for row in self.rows), default=0)

    def column(self, at: int) -> list[str]:
        return [cell for row in self.rows if (cell := row.cell(at))]


def read_table(text: str) -> Table:
    try:
        delimiter = max(",;\t|", key=lambda each: _fitness(text, each))
        rows = list(islice(_rows(text, delimiter), MAX_PEOPLE + 2 * _HEADER_WITHIN_ROWS))
    except csv.Error as error:
        raise UsageError(f"This cannot be read as CSV: {error}.") from error
    if len(rows) == MAX_PEOPLE + 2 * _HEADER_WITHIN_ROWS:
        raise too_long()
    at = _header_index(rows[:_HEADER_WITHIN_ROWS])
    if at is None:
        return Table([], [], rows)
    header = rows[at].cells
    return Table(rows[:at], header, [row for row in rows[at + 1 :] if row.cells != header])


def too_long() -> LimitError:
    return LimitError(f"The list has more than {MAX_PEOPLE} rows. Split it.")


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    line, width = 1, 2
    for raw in reader:
        if len(raw) > MAX_COLUMNS:
            raise LimitError(f"Line {line} has more than {MAX_COLUMNS} cells.")
        width = max(width, len(raw))
        if any(cells := [tidy(cell) for cell in raw]):
            further_lines = (part for cell in raw for part in cell.splitlines()[1:])
            yield Row(line, cells, any(p.count(delimiter) >= width - 1 for p in further_lines))
        line = reader.line_num + 1


def _fitness(text: str, delimiter: str) -> tuple[int, int, int]:
    try:
        rows = list(islice(_rows(text, delimiter), _HEADER_WITHIN_ROWS))
    except csv.Error:
        return -1, 0, 0
    return (
        max((_known_headers(row) for row in rows), default=0),
        sum(row.has_address for row in rows),
        sum(len(row.cells) > 1 for row in rows),
    )


def _known_headers(row: Row) -> int:
    """0 unless it is surely a header: a title may hold a word such as Section."""
    named = {} if row.has_address else named_columns(row.cells)
    return len(named) if len(named) > 1 or named.keys() & {"email", "login"} else 0


def _header_index(rows: list[Row]) -> int | None:
    def likelihood(at: int) -> tuple[int, int, int]:
        words = sum(any(map(str.isalpha, cell)) for cell in rows[at].cells)
        return _known_headers(rows[at]), words, -at

    first_address = next((at for at, row in enumerate(rows) if row.has_address), len(rows))
    widest = max((len(row.cells) for row in rows[first_address : first_address + 1]), default=0)
    candidates = [
        at
        for at, row in enumerate(rows)
        if _known_headers(row) > (at > first_address)
        # A title above a list without a header has fewer cells than its rows.
        or (at < first_address and 2 * sum(map(bool, row.cells)) > widest)
    ]
    return max(candidates, key=likelihood, default=None)
