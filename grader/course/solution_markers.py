"""Takes the solutions out of a notebook, by the markers of nbgrader and Otter."""

import contextlib
import io
import re
import tokenize
from collections.abc import Iterator

from msgspec.structs import replace

from grader.course.notebooks import Cell
from grader.errors import NotebookError

_MARKER = re.compile(
    r"""(?ix) \s* (?: \#+ | === | <!-- | (?:\"\"\"|\'\'\');?\s*\# ) \s* (?P<side> BEGIN|END ) \s+
    (?P<kind> SOLUTION | HIDDEN\s+TEST | MARK\s+SCHEME | IGNORE | PROMPT | TEST | QUESTION ) S?
    (?P<quiet> \s+ NO\s+PROMPT )? \W* $"""
)
_KEEPS_WHAT_IT_ENCLOSES = ("PROMPT", "QUESTION")
_AFTER_A_STATEMENT = re.compile(r"#\s*(SOLUTION\b(?P<quiet> NO PROMPT)?|(?P<seed>SEED\s*$))")
_IN_PROSE = re.compile(r"(?i)\s*\*\*solution:?\*\*")
_ASSIGNMENT = re.compile(r"\s*(return\b|[\w., \[\]]+=(?!=))")
_FOR_STAFF = re.compile(r"\s*#+\s*(ASSIGNMENT CONFIG|HIDDEN|HIDDEN TEST|IGNORE)\W*$", re.I)
_ANSWER_HERE = "*Your answer here.*"


def without_solutions(cells: list[Cell]) -> list[Cell] | None:
    """None if nothing is marked as a solution."""
    kept, has_solutions = [], False
    within: list[str] = []
    for number, cell in enumerate(cells, 1):
        text = cell.source.strip().removeprefix("```otter").removesuffix("```").strip()
        first, _, rest = text.partition("\n")
        # Otter puts the markers around whole cells into raw cells, with settings beneath them.
        is_raw = cell.cell_type == "raw" or text != cell.source.strip().removesuffix("```").strip()
        if (marker := _MARKER.match(first)) and (not rest or (is_raw and "END" not in rest)):
            _follow(marker, within, number)
        elif not _FOR_STAFF.match(first) and {*within} <= {"SOLUTION", *_KEEPS_WHAT_IT_ENCLOSES}:
            settings = cell.metadata.get("nbgrader")
            is_answer = "SOLUTION" in within or (
                isinstance(settings, dict) and settings.get("solution")
            )
            source, is_marked = _without_regions(cell, number)
            if is_answer and not is_marked:
                source = "\n".join(_prompt(cell, ""))
            has_solutions |= cell.cell_type == "code" and bool(is_answer or is_marked)
            attachments = {} if is_answer or is_marked else cell.attachments
            kept.append(replace(cell, source=source, attachments=attachments))
    return kept if has_solutions else None


def _follow(marker: re.Match[str], within: list[str], number: int) -> None:
    kind = marker["kind"].upper().split()[0]
    if marker["side"].upper() == "BEGIN":
        within.append(kind)
    elif not within or within.pop() != kind:
        raise NotebookError(f"has `{marker[0].strip()}` out of place, in cell {number}.")


def _without_regions(cell: Cell, number: int) -> tuple[str, bool]:
    """The cell's text, and whether it had a solution in it."""
    kept: list[str] = []
    within: list[str] = []
    is_marked, is_code = False, cell.cell_type == "code"
    for text in _statements(cell.source) if is_code else cell.source.splitlines():
        margin = text.removesuffix(text.lstrip())
        if marker := _MARKER.match(text):
            if marker["kind"].upper() not in _KEEPS_WHAT_IT_ENCLOSES:
                _follow(marker, within, number)
                is_marked |= "SOLUTION" in within
                kept += (
                    _prompt(cell, margin) if within == ["SOLUTION"] and not marker["quiet"] else ()
                )
        elif within:
            continue
        elif is_code and (after := _AFTER_A_STATEMENT.search(text)):
            is_marked |= not after["seed"]
            if not (after["quiet"] or after["seed"]):
                kept.append(
                    f"{start[0]} ..." if (start := _ASSIGNMENT.match(text)) else f"{margin}..."
                )
        elif not is_code and _IN_PROSE.match(text):
            return "\n".join([*kept, _ANSWER_HERE]), True
        elif re.search(r"\b(BEGIN|END)[ _-]+(SOLUTION|HIDDEN)", text):
            raise NotebookError(f"has a marker in cell {number} that is not on a line of its own.")
        else:
            kept.append(text)
    if within:
        raise NotebookError(f"has a BEGIN without its END, in cell {number}.")
    return "\n".join(kept), is_marked


def _statements(source: str) -> Iterator[str]:
    """Its lines, but that those of a statement with a marker after it come together."""
    lines, ends, first = source.splitlines(), {}, 0
    plain = "\n".join("pass" if line.lstrip()[:1] in "%!" else line.lstrip() for line in lines)
    with contextlib.suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(plain).readline):
            if token.type == tokenize.NEWLINE:
                ends[first - 1], first = token.end[0], 0
            elif token.type not in (tokenize.NL, tokenize.COMMENT):
                first = first or token.start[0]
    at = 0
    while at < len(lines):
        whole = "\n".join(lines[at : ends.get(at, at + 1)])
        text = whole if _AFTER_A_STATEMENT.search(whole) else lines[at]
        at += text.count("\n") + 1
        yield text


def _prompt(cell: Cell, margin: str) -> Iterator[str]:
    if cell.cell_type == "code":
        yield from (f"{margin}# YOUR CODE HERE", f"{margin}raise NotImplementedError()")
    else:
        yield _ANSWER_HERE
