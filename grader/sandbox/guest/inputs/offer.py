"""The lines of a test that holds a function to the reference's answer on one input."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from .likeness import margin_of

_IMPORTS = {
    "np.": "import numpy as np",
    "pytest.": "import pytest",
    "contextlib.": "import contextlib",
    "io.StringIO": "import io",
    "datetime.": "import datetime",
    "deque(": "from collections import deque",
    "Decimal(": "from decimal import Decimal",
    "Fraction(": "from fractions import Fraction",
}


def with_imports(lines: list[str]) -> list[str]:
    code = "\n".join(lines)
    used = [line for use, line in _IMPORTS.items() if re.search(rf"\b{re.escape(use)}", code)]
    return [*used, *lines]


def assertions(subject: str, expected: Any, tolerance: float) -> Iterator[str]:
    kind = type(expected)
    if _is_exact(expected):
        yield f"assert {subject} {'is' if expected is None else '=='} {text(expected)}"
    elif kind in (float, complex):
        margin = f"abs={margin_of(expected, tolerance):.3g}"
        nan_ok = ", nan_ok=True" if expected != expected else ""
        yield f"assert {subject} == pytest.approx({text(expected)}, {margin}{nan_ok})"
    elif kind is np.ndarray:
        yield f"assert np.shape({subject}) == {expected.shape}"
        if expected.dtype.kind in "fc":
            margin = f"rtol=0, atol={margin_of(expected, tolerance):.3g}"
            yield f"np.testing.assert_allclose({subject}, {text(expected)}, {margin})"
        else:
            yield f"np.testing.assert_array_equal({subject}, {text(expected)})"
    else:
        yield f"assert len({subject}) == {len(expected)}"
        for key, each in expected.items() if kind is dict else enumerate(expected):
            yield from assertions(f"{subject}[{text(key)}]", each, tolerance)


def _is_exact(value: Any) -> bool:
    if type(value) in (list, tuple, dict):
        return all(map(_is_exact, value.values() if type(value) is dict else value))
    return type(value) not in (float, complex, np.ndarray)


def text(value: Any) -> str:
    kind = type(value)
    if kind is np.ndarray:
        listed = f"np.array({text(value.tolist())}, {str(value.dtype)!r})"
        return listed if value.size else f"{listed}.reshape({value.shape})"
    if kind in (float, complex) and not np.isfinite(value):
        return f"{kind.__name__}({str(value)!r})"
    if kind is dict:
        return "{" + ", ".join(f"{text(k)}: {text(each)}" for k, each in value.items()) + "}"
    if kind is list:
        return f"[{', '.join(map(text, value))}]"
    if kind is tuple:
        return f"({', '.join(map(text, value))}{',' * (len(value) == 1)})"
    return ascii(value)
