"""Where in a submission a comment is: on a file, a line, a cell, or a line of a cell."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from grader.classroom.fields import Input
from grader.classroom.storage.tables import Submission
from grader.classroom.submissions.source import unpacked
from grader.errors import UsageError
from grader.reports.wording import count
from grader.submission.file_names import is_code, is_notebook
from grader.submission.lengths import lines_in_cells, lines_in_script
from grader.submission.uploads import MAX_NAME_CHARS, File

Number = Annotated[int, Field(ge=1, lt=2**31)]


class AskedPlace(Input):
    """With none of these, the whole submission. Numbers count from 1."""

    file: Annotated[str, Field(max_length=MAX_NAME_CHARS)] | None = None
    """A name, with its folders if two files share it."""
    file_number: Number | None = None
    cell: Number | None = None
    line: Number | None = None


@dataclass(frozen=True)
class Place:
    file_number: int | None = None
    file: str | None = None
    cell: int | None = None
    line: int | None = None


def find_place(submission: Submission, asked: AskedPlace) -> Place:
    if not (asked.file or asked.file_number):
        if asked.cell or asked.line:
            raise UsageError("Say which file the line or the cell is in.")
        return Place()
    files = unpacked(submission)
    number = _number_of(files, asked)
    if asked.cell or asked.line:
        # Whoever marks anonymously gives the number, and must not be told the name.
        _check_within(files[number - 1], asked.file or f"File {number}", asked.cell, asked.line)
    return Place(number, files[number - 1].name, asked.cell, asked.line)


def _number_of(files: list[File], asked: AskedPlace) -> int:
    if asked.file_number:
        if asked.file:
            raise UsageError("Give `file` or `file_number`, and not both.")
        if asked.file_number > len(files):
            have = count(len(files), "file")
            raise UsageError(f"There is no file {asked.file_number}: the submission has {have}.")
        return asked.file_number
    numbered = list(enumerate(files, 1))
    found = [number for number, file in numbered if file.name == asked.file]
    found = found or [number for number, file in numbered if file.name.endswith(f"/{asked.file}")]
    if not found:
        raise UsageError(f"The submission has no file {asked.file!r}.")
    if len(found) > 1:
        choices = ", ".join(f"{number} for {files[number - 1].name}" for number in found[:5])
        raise UsageError(f"Several files are called {asked.file}. Give `file_number`: {choices}.")
    return found[0]


def _check_within(file: File, name: str, cell: int | None, line: int | None) -> None:
    if not is_code(file.name):
        raise UsageError(f"{name} is neither Python nor a notebook. Comment on the whole file.")
    if not is_notebook(file.name):
        if cell:
            raise UsageError(f"{name} is not a notebook, so it has no cell {cell}.")
        lines = lines_in_script(file.content)
    elif cell is None:
        raise UsageError(f"{name} is a notebook. Say which cell line {line} is in.")
    elif cell > len(cells := lines_in_cells(file.content)):
        raise UsageError(f"{name} has no cell {cell}: it has {count(len(cells), 'cell')}.")
    else:
        name, lines = f"Cell {cell} of {name}", cells[cell - 1]
    if line and line > lines:
        raise UsageError(f"{name} has no line {line}: it has {count(lines, 'line')}.")
