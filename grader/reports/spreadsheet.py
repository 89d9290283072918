"""CSV files that are safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence


def spreadsheet(rows: Iterable[Sequence[str]]) -> str:
    """CSV in which no cell is a formula, even for a program that splits it at semicolons."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [re.sub(r"(^|[;\t\n])(?=\s*[=+\-@])", r"\1'", cell) for cell in row] for row in rows
    )
    # Without the byte order mark, Excel does not read UTF-8.
    return "\ufeff" + text.getvalue()
