"""Holds back what many calls at once did to their arguments, until each result is asked for.

Under plain pytest, `_lib.checks.at_once` makes a call only then, so a test may look at a row first.
The other side learns of an undone change with the next message, as it does of any other.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from .copies import Copies, Copy

_Redo = list[Callable[[], object]]


@dataclass
class _Trip:
    """Each is by the `id` of a value."""

    before: dict[int, list[Any]] = field(default_factory=dict)
    """The earlier contents of what has changed."""
    forgotten: dict[int, Copy] = field(default_factory=dict)
    visited: set[int] = field(default_factory=set)


class Journal:
    def __init__(self, copies: Copies) -> None:
        self._copies = copies
        self._trip: _Trip | None = None

    def before_filling(self, copy: Copy) -> None:
        if self._trip:
            self._trip.before.setdefault(copy.address, copy.seen)

    def before_forgetting(self, copy: Copy) -> None:
        if self._trip:
            self._trip.forgotten[copy.address] = copy

    def held_back(
        self, call: Callable[[], list[Any]], rows: Iterable[tuple[Any, ...]]
    ) -> list[Any]:
        """The results of `call`. If it raises, the rows stay as they were."""
        trip = _Trip()
        outer, self._trip = self._trip, trip
        try:
            results = call()
        finally:
            self._trip = outer
            changes = [self._undo(row, trip) for row in rows]
        return _Results(results, changes)

    def _undo(self, row: tuple[Any, ...], trip: _Trip) -> _Redo:
        """A value that several rows share changes with the first of them."""
        redo: _Redo = []
        waiting = list(row)
        while waiting and trip.before:
            if id(value := waiting.pop()) in trip.visited:
                continue
            trip.visited.add(id(value))
            if issubclass(type(value), tuple):
                waiting += tuple.__iter__(value)
            number = self._copies.number_of(value)
            copy = trip.forgotten.get(id(value)) if number is None else self._copies[number]
            if copy is None:
                continue
            if (earlier := trip.before.get(id(value))) is not None and copy.kind.fill:
                redo.append(partial(copy.kind.fill, value, copy.seen))
                copy.kind.fill(value, earlier)
            waiting += [copy.whole, *(copy.seen if earlier is None else earlier)]
        return redo


class _Results(list[Any]):
    def __init__(self, results: list[Any], changes: list[_Redo]) -> None:
        super().__init__(results)
        self._changes = dict(enumerate(changes))

    def __getitem__(self, index: Any) -> Any:
        for redo in self._changes.pop(index, ()) if type(index) is int else ():
            redo()
        return super().__getitem__(index)
