"""Tells the mistakes of every course by what a call gave."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from ...protocol.messages import Slip
from .literals import VIEWS, literal
from .steps import Step

_SEQUENCES = (list, tuple, range, np.ndarray, *VIEWS)
_SCALARS = (str, int, float, bool, np.float64, np.int64, np.bool_)
_MAX_ITEMS = 1000
_MAX_DEPTH = 3


def is_printed(value: object, step: Step) -> bool:
    """Whether a test has captured this from the step."""
    if type(value) is not str or step.action != "call":
        return False
    printed, seen = step.printed.strip()[-_MAX_ITEMS:], value.strip()
    return (printed in seen or seen in printed) if printed and seen else printed == seen


def of_a_none(step: Step, expected: Any) -> Slip:
    """For a step whose result the test needs."""
    if not (step.action == "call" and step.result and step.result.text == ("None",)):
        return ""
    printed = step.printed.strip()
    is_a_container = type(expected) in (list, tuple, dict, set)
    items = islice(expected, _MAX_ITEMS) if is_a_container else [expected]
    words = [_text(each) for each in items if type(each) in _SCALARS]
    is_an_argument = type(expected) in _SCALARS and any(
        each.text == literal(expected) for each in step.arguments
    )
    if is_an_argument:  # A print for debugging shows those too.
        return "prints" if [printed.rpartition("\n")[2]] == words else "nothing"
    is_there = all(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", printed) for word in words)
    return "prints" if printed and is_there else "nothing"


def is_of_another_type(actual: Any, expected: Any) -> bool:
    """Whether that is all that is wrong. An iterator is not asked what it holds."""
    if type(expected) in (list, tuple) and isinstance(actual, Iterator):
        return True
    found = _compared(actual, expected, 0)
    return found is not None and found > 0


def _compared(actual: Any, expected: Any, depth: int) -> int | None:
    """How many types differ, or None if the values do."""
    kinds = {type(actual), type(expected)}
    differs = len(kinds) - 1
    if kinds <= set(_SCALARS):
        is_same = _text(actual) == _text(expected) if str in kinds else actual == expected
        return differs if is_same else None
    if not kinds <= {*_SEQUENCES, set} or depth > _MAX_DEPTH or getattr(actual, "ndim", 1) == 0:
        return None
    if getattr(expected, "ndim", 1) == 0 or not len(actual) == len(expected) <= _MAX_ITEMS:
        return None
    if set in kinds:
        is_plain = all(type(each) in _SCALARS for each in (*actual, *expected))
        return differs if is_plain and set(actual) == set(expected) else None
    inner = []
    for pair in zip(actual, expected, strict=True):
        if (found := _compared(*pair, depth + 1)) is None:
            return None
        inner.append(found)
    return differs + sum(inner)


def _text(value: object) -> str:
    try:
        return str(value)
    except ValueError:
        return ""
