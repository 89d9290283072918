"""CSV files that are safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

_NEGATIVE_NUMBER = re.compile(r"-[0-9]+([.,][0-9]+)*%?")
_BEFORE_A_FORMULA = re.compile(r"(^|[;\t\n]|\r(?!\n))(?=\s*[=+\-@])")


def spreadsheet(rows: Iterable[Sequence[str]]) -> str:
    """CSV in which no cell is a formula, even for a program that splits it at semicolons."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_harmless, row) for row in rows)
    # Without the byte order mark, Excel does not read UTF-8.
    return "\ufeff" + text.getvalue()


def _harmless(cell: str) -> str:
    return cell if _NEGATIVE_NUMBER.fullmatch(cell) else _BEFORE_A_FORMULA.sub(r"\1'", cell)
