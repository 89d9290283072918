"""Two values, set out so that their difference can be seen."""

import difflib
from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import Any

import numpy as np
from msgspec.structs import replace

from ...protocol.messages import Evidence, EvidenceMatrix, MatrixRole, Table
from .literals import MAX_CHARS, is_table

Show = Callable[[object], str]

_MATRIX_SIDE = 8
_TABLE_SIDE = 12
_FITS_A_GLANCE = 50
_LINES_COMPARED = 100
_LINES_SHOWN = 24
_LINE_CHARS = 150
_CONTEXT = 2
_CONTAINERS = (list, tuple, dict, set)


def added_to(evidence: Evidence, actual: Any, expected: Any, show: Show) -> Evidence:
    values: dict[MatrixRole, Any] = {"expected": expected, "actual": actual}
    return replace(
        evidence,
        diff=_diff(actual, expected, show),
        matrices=tuple(each for role in values for each in _matrices(role, values[role])),
        tables=tuple(each for role in values for each in _tables(role, values[role], show)),
    )


def _matrices(role: MatrixRole, value: Any) -> Iterator[EvidenceMatrix]:
    is_matrix = type(value) is np.ndarray and value.ndim == 2 and value.dtype.kind in "iuf"
    if is_matrix and value.size and max(value.shape) <= _MATRIX_SIDE:
        yield EvidenceMatrix(role, "", value.astype(float).tolist())


def _tables(role: MatrixRole, value: Any, show: Show) -> Iterator[Table]:
    if is_table(value):
        whole = value.to_frame() if value.ndim == 1 else value
        part = whole.iloc[:_TABLE_SIDE, :_TABLE_SIDE]
        rows = [["", *part.columns], *part.astype(object).itertuples(name=None)]
        cells = [[_cell(each, show) for each in row] for row in rows]
        size = "" if part.shape == whole.shape else "a part of {:,} by {:,}"
        yield Table(role, size.format(*whole.shape), cells)


def corners(value: Any) -> str:
    """Of an array or a data frame that is too large to write out."""
    if type(value) is np.ndarray and value.dtype.kind in "biufc" and value.ndim <= 3:
        with np.printoptions(threshold=0, edgeitems=3):
            return repr(value)
    return str(value.to_string(max_rows=_TABLE_SIDE))[:MAX_CHARS] if is_table(value) else ""


def where_they_differ(actual: Any, expected: Any, show: Show) -> str:
    """A sentence, for values that are too large to be read whole."""
    kind = type(actual)
    if kind is not type(expected):
        return ""
    if kind in _CONTAINERS and len(actual) != len(expected):
        return f"Its length is {len(actual):,}, and {len(expected):,} was expected."
    if (kind is np.ndarray or is_table(actual)) and actual.shape != expected.shape:
        return f"Its shape is {actual.shape}, and {expected.shape} was expected."
    if kind is not np.ndarray or actual.size < 2:
        return ""
    if not {actual.dtype.kind, expected.dtype.kind} <= set("iufc"):
        return ""
    with np.errstate(all="ignore"):
        gaps = np.nan_to_num(np.abs(actual * 1.0 - expected), nan=np.inf)
    gaps[(actual == expected) | (np.isnan(actual) & np.isnan(expected))] = 0
    at = tuple(map(int, np.unravel_index(gaps.argmax(), gaps.shape)))
    found, wanted = show(actual[at].item()), show(expected[at].item())
    return f"It is furthest off at {list(at)}, with {found} for {wanted}." if gaps.any() else ""


def _diff(actual: Any, expected: Any, show: Show) -> str:
    """Lines that begin with - are expected, and those with + are the student's."""
    if type(actual) is not type(expected) or type(actual) not in (str, *_CONTAINERS):
        return ""
    has_lines = type(actual) is str and ("\n" in actual.strip() or "\n" in expected.strip())
    if max(len(show(actual)), len(show(expected))) <= _FITS_A_GLANCE and not has_lines:
        return ""
    start, wanted, found = _from_the_first_difference(expected, actual, show)
    lines = [f"  ({start:,} that agree)"] if start else []
    for group in difflib.SequenceMatcher(None, wanted, found, False).get_grouped_opcodes(_CONTEXT):
        for tag, first, last, first_found, last_found in group:
            lines += [f"{' ' if tag == 'equal' else '-'} {line}" for line in wanted[first:last]]
            lines += [f"+ {line}" for line in found[first_found:last_found] if tag != "equal"]
        lines.append("  ...")
    if not any(line[0] in "+-" for line in lines):
        return ""
    lines = lines[:-1] if len(lines) <= _LINES_SHOWN else [*lines[:_LINES_SHOWN], "  ..."]
    return "\n".join(line[:_LINE_CHARS] for line in lines)


def _from_the_first_difference(
    expected: Any, actual: Any, show: Show
) -> tuple[int, list[str], list[str]]:
    """How many items are skipped, and a line for each of the next ones."""
    if type(actual) in (dict, set):
        if max(len(expected), len(actual)) > _LINES_COMPARED:
            return 0, [], []
        return 0, sorted(_entries(expected, show)), sorted(_entries(actual, show))
    if type(actual) is str:
        expected, actual = _pieces(expected), _pieces(actual)
    agreeing = takewhile(bool, map(_same, expected, actual))
    start = max(0, sum(agreeing) - _CONTEXT)
    wanted, found = ([*map(show, each[start:][:_LINES_COMPARED])] for each in (expected, actual))
    return start, wanted, found


def _entries(value: Any, show: Show) -> Iterator[str]:
    if type(value) is set:
        return map(show, value)
    return (f"{show(key)}: {show(item)}" for key, item in value.items())


def _pieces(text: str) -> list[str]:
    """Its lines or, if it has only one, its words."""
    return text.splitlines(keepends=True) if "\n" in text.strip() else text.split(" ")


def _same(left: object, right: object) -> bool:
    """Objects are not asked, so they count as different here."""
    return type(left) is type(right) in (int, float, str, bool, type(None)) and left == right


def _cell(value: Any, show: Show) -> str:
    of_pandas = type(value).__module__.startswith("pandas")
    return str(value) if of_pandas or isinstance(value, str | float | np.generic) else show(value)
