"""Counts how often each test runs each line of some files."""

import sys
import threading
from collections import Counter
from collections.abc import Collection
from types import FrameType
from typing import Any

# Tracing is slow, so a long test is followed only so far.
_MOST_LINES = 200_000


class Reach:
    def __init__(self, paths: Collection[str]) -> None:
        self._paths = paths
        self._lines: Counter[tuple[str, int]] = Counter()
        self._left = 0

    def begin_test(self) -> None:
        if self._paths:
            self._lines, self._left = Counter(), _MOST_LINES
            sys.settrace(self._trace)
            threading.settrace(self._trace)

    def counts(self) -> dict[tuple[str, int], int]:
        return dict(self._lines)

    def _trace(self, frame: FrameType, event: str, _: object) -> Any:
        """A call counts for the line of its `def`, which has the defaults."""
        if (path := frame.f_code.co_filename) not in self._paths:
            return None
        if self._left <= 0:
            sys.settrace(None)
        elif event in ("call", "line"):
            self._lines[path, frame.f_lineno or 0] += 1
            self._left -= 1
        return self._trace
