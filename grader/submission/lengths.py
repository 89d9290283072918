"""How many lines a student's file has, counting those that no page shows."""

from grader.course.notebooks import read_cells
from grader.errors import NotebookError
from grader.submission.limited import Limit, TooCostlyError, limited
from grader.submission.notebooks import limit_for
from grader.text import source_text


def lines_in_script(content: bytes) -> int:
    """0 if it cannot be read."""
    try:
        return limited(Limit(cpu_seconds=1), _in_script, content)
    except (SyntaxError, ValueError, LookupError, TooCostlyError):
        return 0


def lines_in_cells(notebook: bytes) -> list[int]:
    """Empty if it cannot be read."""
    try:
        return limited(limit_for(notebook), _in_cells, notebook)
    except (NotebookError, TooCostlyError):
        return []


def _in_script(content: bytes) -> int:
    return _lines(source_text(content))


def _in_cells(notebook: bytes) -> list[int]:
    return [_lines(cell.source) for cell in read_cells(notebook)]


def _lines(text: str) -> int:
    return text.removesuffix("\n").count("\n") + 1
