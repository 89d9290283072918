"""The lines of a test that holds a function to the reference's answer on one input."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..evidence.literals import NUMPY, Gap, Imported, Literal, literal, spelt_out
from .likeness import margin_of


class Source:
    """Writes values and assertions as Python, and gathers the imports that they need."""

    def __init__(self, tolerance: float) -> None:
        self._tolerance = tolerance
        self.imports: set[str] = set()

    def text(self, value: Any) -> str:
        return "".join(self._pieces(literal(value)))

    def _pieces(self, parts: Literal) -> Iterator[str]:
        for part in spelt_out(parts):
            if isinstance(part, Imported):
                self.imports.update(filter(None, [part.statement]))
                yield part.text
            elif isinstance(part, str):
                yield part
            else:
                yield f"<{part.about if isinstance(part, Gap) else 'a function'}>"

    def assertions(self, subject: str, expected: Any) -> Iterator[str]:
        kind = type(expected)
        if _is_exact(expected):
            yield f"assert {subject} {'is' if expected is None else '=='} {self.text(expected)}"
        elif kind in (float, complex):
            self.imports.add("import pytest")
            options = f"abs={margin_of(expected, self._tolerance):.3g}"
            options += ", nan_ok=True" if expected != expected else ""
            yield f"assert {subject} == pytest.approx({self.text(expected)}, {options})"
        elif kind is np.ndarray:
            self.imports.add(NUMPY.statement)
            yield f"assert np.shape({subject}) == {expected.shape}"
            if expected.dtype.kind in "fc":
                options = f"rtol=0, atol={margin_of(expected, self._tolerance):.3g}"
                yield f"np.testing.assert_allclose({subject}, {self.text(expected)}, {options})"
            else:
                yield f"np.testing.assert_array_equal({subject}, {self.text(expected)})"
        else:
            yield f"assert len({subject}) == {len(expected)}"
            for key, each in expected.items() if kind is dict else enumerate(expected):
                yield from self.assertions(f"{subject}[{self.text(key)}]", each)


def _is_exact(value: Any) -> bool:
    if type(value) in (list, tuple, dict):
        return all(map(_is_exact, value.values() if type(value) is dict else value))
    return type(value) not in (float, complex, np.ndarray)
