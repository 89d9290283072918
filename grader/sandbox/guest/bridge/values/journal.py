"""Keeps what the other side overwrites during one trip, so that it can be put back."""

from collections.abc import Callable
from typing import Any

from .copies import Copy

_Entries = list[tuple[Copy, list[Any], bool]]


class Journal:
    def __init__(self) -> None:
        self._entries: _Entries | None = None

    def note(self, copy: Copy, is_expected: bool) -> None:
        """Called before a value of this side's is overwritten."""
        if self._entries is not None:
            self._entries.append((copy, copy.seen, is_expected))

    def unless_it_changes(self, trip: Callable[[], Any]) -> Any:
        """What `trip` returns, or None if it changes a value that was not expected to change.

        Then, or if it raises, every value is as it was. The other side learns so with the next
        message, as it does of any change.
        """
        entries: _Entries = []
        outer, self._entries, stands = self._entries, entries, False
        try:
            result = trip()
            stands = all(is_expected for _, _, is_expected in entries)
            return result if stands else None
        finally:
            self._entries = outer
            for copy, before, _ in () if stands else reversed(entries):
                assert copy.kind.fill is not None
                copy.kind.fill(copy.value, before)
