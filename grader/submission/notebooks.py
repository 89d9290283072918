"""A student's notebook: its code, and the cell that each line of that came from."""

import re
from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec

from grader.course.notebooks import Cells, Script, read_cells, script_of
from grader.errors import InvalidSubmissionError, NotebookError
from grader.submission.limited import Limit, TooCostlyError, limited
from grader.submission.uploads import File

T = TypeVar("T")

_NOTES_SHOWN = 5


def limit_for(content: bytes) -> Limit:
    mebibytes = len(content) / 2**20
    return Limit(4 + 0.05 * mebibytes, 256 + 16 * mebibytes)


def read_notebook(file: File) -> Script:
    try:
        return limited(limit_for(file.content), _script, file.content)
    except NotebookError as error:
        raise InvalidSubmissionError(f"{file.name} {error}") from error
    except TooCostlyError as error:
        message = f"{file.name} takes too much time or memory to read. Clear its outputs."
        raise InvalidSubmissionError(message) from error


def _script(content: bytes) -> Script:
    return script_of(read_cells(content))


def notes_on(script: Script, name: str) -> list[str]:
    notes = [
        f"{name}, cell {cell.number}, line {cell.line}: syntax error: {cell.problem}. "
        "The cell was skipped."
        for cell in script.broken[:_NOTES_SHOWN]
    ]
    if (more := len(script.broken) - _NOTES_SHOWN) > 0:
        notes.append(f"So were {more} more of its cells.")
    commands = [f"`{line}` (cell {number})" for number, line in script.set_aside[:_NOTES_SHOWN]]
    if (more := len(script.set_aside) - _NOTES_SHOWN) > 0:
        commands.append(f"and {more} more")
    return notes + (
        [f"{name}: Jupyter's commands were set aside: {', '.join(commands)}."] if commands else []
    )


def in_cells(value: T, notebooks: Mapping[str, Cells]) -> T:
    """A text or a record, with each line of these notebooks' scripts named by its cell."""
    if not notebooks:
        return value
    names = "|".join(map(re.escape, notebooks))
    mention = re.compile(
        rf'(?P<file>{names})(?P<quote>"?)(, line |:)(?P<line>\d{{1,9}})'
        rf"|line (?P<other_line>\d{{1,9}}) of (?P<other_file>{names})"
    )

    def reworded(found: re.Match[str]) -> str:
        file = found["file"] or found["other_file"]
        cell, line = notebooks[file].place(int(found["line"] or found["other_line"]))
        return f"{file}{found['quote'] or ''}, cell {cell}, line {line}"

    def walked(node: Any) -> Any:
        if isinstance(node, dict):
            node = {key: walked(each) for key, each in node.items()}
            if node.get("file") in notebooks and node.get("line") and not node.get("cell"):
                node["cell"], node["line"] = notebooks[node["file"]].place(node["line"])
        elif isinstance(node, list | tuple):
            node = list(map(walked, node))
        return mention.sub(reworded, node) if isinstance(node, str) else node

    return msgspec.convert(walked(msgspec.to_builtins(value)), type(value))
