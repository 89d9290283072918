"""Takes the solutions out of a notebook, by the markers of nbgrader and Otter."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from grader.course.notebooks import Cell
from grader.errors import NotebookError

_MARKER = re.compile(
    r"""(?ix) \s* (?: \#+ | === | <!-- | (?:\"\"\"|\'\'\');?\s*\# ) \s* (?P<side> BEGIN|END ) \s+
    (?P<kind> SOLUTIONS? | HIDDEN\s+TESTS? | MARK\s+SCHEME | IGNORE | PROMPT | TESTS | QUESTION )
    (?P<quiet> \s+ NO\s+PROMPT )? \W* $"""
)
_ONE_LINE = re.compile(r"(?P<code>.*?)#\s*(SOLUTION(?P<quiet> NO PROMPT)?|(?P<seed>SEED))\s*$")
_ASSIGNMENT = re.compile(r"\s*(return\b|[\w., \[\]]+=(?!=))")
_FOR_STAFF = re.compile(r"\s*#+\s*(ASSIGNMENT CONFIG|HIDDEN|HIDDEN TEST|IGNORE)\W*$", re.I)
_ANSWER_HERE = "*Your answer here.*"


def without_solutions(cells: list[Cell]) -> list[Cell] | None:
    """None if nothing is marked as a solution."""
    kept, within = [], ""
    has_solutions = False
    for number, cell in enumerate(cells, 1):
        first = cell.source.strip().partition("\n")[0]
        # Otter puts the markers around whole cells into raw cells.
        is_raw = cell.cell_type == "raw" or first.lower() == "```otter"
        text = cell.source.strip().removeprefix("```otter").strip().partition("\n")[0]
        if is_raw and (marker := _MARKER.match(text)):
            within = marker["kind"].upper() if marker["side"].upper() == "BEGIN" else ""
        elif not (_FOR_STAFF.match(text) or within == "TESTS"):
            is_answer = bool(cell.metadata.get("nbgrader", {}).get("solution"))
            is_answer |= within == "SOLUTION"
            source, is_marked = _without_regions(cell, number)
            if is_answer and not is_marked:
                source = "\n".join(_prompt(cell, ""))
            has_solutions |= cell.cell_type == "code" and (is_answer or is_marked)
            kept.append(replace(cell, source=source, **{"attachments": {}} if is_answer else {}))
    return kept if has_solutions else None


def _without_regions(cell: Cell, number: int) -> tuple[str, bool]:
    """The cell's text, and whether it had a solution in it."""
    kept: list[str] = []
    within, is_marked = "", False
    for line in cell.source.splitlines():
        margin = line.removesuffix(line.lstrip())
        marker = _MARKER.match(line)
        if marker and marker["kind"].upper() not in ("PROMPT", "QUESTION", "TESTS"):
            kind, begins = marker["kind"].upper()[:4], marker["side"].upper() == "BEGIN"
            if within != ("" if begins else kind):
                raise NotebookError(f"has `{line.strip()}` out of place, in cell {number}.")
            within = kind if begins else ""
            is_marked |= kind == "SOLU"
            kept += _prompt(cell, margin) if within == "SOLU" and not marker["quiet"] else ()
        elif within or marker:
            continue
        elif cell.cell_type == "code" and (one := _ONE_LINE.match(line)):
            is_marked |= not one["seed"]
            start = _ASSIGNMENT.match(line)
            kept += (
                []
                if one["quiet"] or one["seed"]
                else [f"{start[0]} ..." if start else f"{margin}..."]
            )
        elif re.search(r"\b(BEGIN|END)[ _-]+(SOLUTION|HIDDEN)", line):
            raise NotebookError(f"has a marker in cell {number} that is not on a line of its own.")
        else:
            kept.append(line)
    if within:
        raise NotebookError(f"has a BEGIN without its END, in cell {number}.")
    return "\n".join(kept), is_marked


def _prompt(cell: Cell, margin: str) -> Iterator[str]:
    if cell.cell_type == "code":
        yield from (f"{margin}# YOUR CODE HERE", f"{margin}raise NotImplementedError()")
    else:
        yield _ANSWER_HERE
