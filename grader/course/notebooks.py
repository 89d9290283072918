"""Reads a Jupyter notebook, and makes one script of its code.

All of this can take any time and memory, so a student's file gets here only through `limited`.
"""

import ast
import bisect
import inspect
import re
import warnings
from dataclasses import dataclass, field
from types import CodeType
from typing import Any

import msgspec

from grader.errors import NotebookError
from grader.parsing import syntax_tree
from grader.text import clean

# These run the rest of their line or cell among the notebook's names.
_TIMED_LINE = re.compile(r"^(\s*(?:[\w., ]+=\s*)?)%time\s+")
_RUNS_ITS_BODY = ("time", "capture", "prun")
_COMMAND = re.compile(
    r"\s*([\w., ]+=\s*)?[%!?]|\s*[\w.*%]+\?\??\s*$|\s*(pip3?|conda|cd|ls|cat|mkdir|rm)\s+[\w./~-]"
)
MAX_CELLS = 10_000


class Cell(msgspec.Struct):
    cell_type: str
    source: str = ""
    metadata: dict[str, Any] = {}
    outputs: list[dict[str, Any]] = []
    attachments: dict[str, Any] = {}


@dataclass(frozen=True)
class Cells:
    """Where a script's lines came from. Cells of every kind count, from 1."""

    numbers: tuple[int, ...] = ()
    first_lines: tuple[int, ...] = ()

    def place(self, line: int) -> tuple[int, int]:
        """The cell, and the line within it."""
        at = max(0, bisect.bisect_right(self.first_lines, line) - 1)
        return self.numbers[at], max(1, line - self.first_lines[at] + 1)


@dataclass(frozen=True)
class BrokenCell:
    number: int
    line: int
    problem: str


@dataclass
class Script:
    code: bytes = b""
    cells: Cells = Cells()
    set_aside: list[tuple[int, str]] = field(default_factory=list)
    """The commands that only Jupyter knows, each with its cell."""
    broken: list[BrokenCell] = field(default_factory=list)
    """The cells that are not Python, and are left out."""


def read_cells(content: bytes) -> list[Cell]:
    # nbformat's own `reads` also validates, which takes long and refuses nothing.
    import nbformat

    if content.count(b'"cell_type"') > MAX_CELLS:
        raise NotebookError(f"has more than {MAX_CELLS:,} cells.")
    library: Any = nbformat
    try:
        with warnings.catch_warnings(action="ignore"):
            notebook = library.reader.reads(content)
            if notebook.nbformat != 4:
                notebook = library.convert(notebook, 4)
        language = notebook.metadata.get("kernelspec", {}).get("language", "python")
        cells = msgspec.convert(notebook.cells, list[Cell])
    except MemoryError:
        raise
    except Exception as error:  # Its errors have no common base.
        cause = clean(str(error.__cause__ or error), 120)
        raise NotebookError(f"is damaged or is no notebook ({cause}). Save it again.") from error
    if not str(language).lower().startswith("python"):
        raise NotebookError(f"is written in {clean(str(language), 40)}, and not in Python.")
    return cells


def as_notebook(cells: list[Cell]) -> bytes:
    """Without outputs."""
    import nbformat

    v4: Any = nbformat.v4
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = v4.new_notebook(metadata={"kernelspec": kernel})
    for number, cell in enumerate(cells, 1):
        is_code = cell.cell_type == "code"
        own: dict[str, Any] = {"outputs": [], "execution_count": None} if is_code else {}
        own |= {"attachments": cell.attachments} if cell.attachments and not is_code else {}
        common = {"cell_type": cell.cell_type, "source": cell.source, "metadata": cell.metadata}
        notebook.cells.append(v4.nbbase.NotebookNode({"id": f"cell-{number}", **common, **own}))
    return f"{v4.writes(notebook)}\n".encode(errors="replace")


def script_of(cells: list[Cell]) -> Script:
    """Each line of code keeps its place within its cell."""
    script, lines = Script(), [""]
    numbers, first_lines = [], []
    for number, cell in enumerate(cells, 1):
        if cell.cell_type == "code" and cell.source.strip():
            own = _python_in(cell.source, number, script)
            for node in reversed(_only_for_a_cell(own)):
                if isinstance(node, ast.ImportFrom):
                    lines[0] += f"{ast.unparse(node)};"
                elif not isinstance(node, ast.Global):
                    script.set_aside.append((number, "await"))
                _leave_out(node, own)
            lines += ["", f"# In[{number}]:"]
            numbers.append(number)
            first_lines.append(len(lines) + 1)
            lines += own
    script.code = "\n".join([*lines, ""]).encode(errors="replace")
    script.cells = Cells(tuple(numbers or [1]), tuple(first_lines or [1]))
    return script


def _python_in(source: str, number: int, script: Script) -> list[str]:
    lines = re.split(r"\r\n?|\n", source)
    first = next(at for at, line in enumerate(lines) if line.strip())
    # Jupyter takes the first line's indentation off them all.
    margin = lines[first].removesuffix(lines[first].lstrip())
    lines = [line.removeprefix(margin) for line in lines]
    while magic := re.match(r"%%(\w*)", lines[first]):
        if magic[1] not in _RUNS_ITS_BODY:
            script.set_aside.append((number, magic[0]))
            return []
        lines[first] = ""
        first = min(first + 1, len(lines) - 1)
    # Only Python can tell a command from a line such as `% 2` within brackets.
    while error := _syntax_error(lines):
        at = min(error.lineno or 1, len(lines)) - 1
        line = lines[at]
        if _TIMED_LINE.match(line):
            lines[at] = _TIMED_LINE.sub(r"\1", line)
        elif _COMMAND.match(line):
            script.set_aside.append((number, clean(line.strip(), 60)))
            lines[at] = line.removesuffix(line.lstrip()) + "pass"
            while line.endswith("\\") and (at := at + 1) < len(lines):
                line, lines[at] = lines[at], ""
        else:
            script.broken.append(BrokenCell(number, at + 1, clean(error.msg, 300)))
            return []
    return lines


def _only_for_a_cell(lines: list[str]) -> list[ast.stmt]:
    """The statements that are right in a cell, and wrong in the middle of a file."""
    with warnings.catch_warnings(action="ignore"):
        return [
            node
            for node in syntax_tree("\n".join(lines)).body
            if isinstance(node, ast.Global)
            or (isinstance(node, ast.ImportFrom) and node.module == "__future__")
            or _compiled(ast.Module([node], [])).co_flags & inspect.CO_COROUTINE
        ]


def _leave_out(node: ast.stmt, lines: list[str]) -> None:
    first, last = node.lineno - 1, (node.end_lineno or 0) - 1
    before, after = (
        lines[first].encode()[: node.col_offset],
        lines[last].encode()[node.end_col_offset :],
    )
    lines[first : last + 1] = [(before + b"pass" + after).decode(), *[""] * (last - first)]


def _compiled(code: str | ast.Module) -> CodeType:
    compiled: CodeType = compile(code, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, True)
    return compiled


def _syntax_error(lines: list[str]) -> SyntaxError | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            _compiled("\n".join(lines))
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError) as error:
        return SyntaxError(str(error))
    return None
