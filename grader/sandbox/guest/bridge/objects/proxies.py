"""The other side's objects that this side holds."""

import contextlib
import copy
import itertools
import sys
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from ....protocol.frames import GarbageError
from ..permits import Permits, returns
from ..values.journal import Journal
from ..values.names import defined_in, is_class, own_members
from .lending import MAX_OBJECTS

_FEW_PROXIES = 1000
_RECENT_PROXIES = 32
_FEW_ROWS = 8


class Proxies:
    def __init__(
        self, request: Callable[..., Any], permits: Permits, journal: Journal, limited: bool
    ) -> None:
        """A `limited` side is a student's."""
        self.request = request
        self._journal = journal
        self.permits = permits
        self.limited = limited
        self._by_number: dict[int, Callable[[], Any]] = {}
        self._by_id: dict[int, int] = {}
        self.number_at = self._by_id.get
        """As `number_of`, for an `id`."""
        self._dropped: set[int] = set()
        self._counted: set[int] = set()
        self._recent: deque[tuple[int, object]] = deque(maxlen=_RECENT_PROXIES)
        self._held_for_them: dict[int, object] = {}
        self._newly_weak: list[int] = []
        self._sweep_at = _FEW_PROXIES
        self.answers: dict[tuple[int | None, str], Any] = {}
        """What objects without a permit have said since the test last called the solution."""
        self._names: dict[int, str] = {}
        self.calls_answered = 0
        self.is_reading = False
        """While a set or a dict is rebuilt, whose keys are known to differ."""

    def number_of(self, value: object) -> int | None:
        return self._by_id.get(id(value))

    def get(self, number: int) -> Any:
        return self._by_number[number]() if number in self._by_number else None

    def add(self, number: int, proxy: object, for_ever: bool = False) -> None:
        if type(number) is not int or len(self._by_number) >= MAX_OBJECTS:
            raise GarbageError("an object has no proper number")
        self._by_id[address := id(proxy)] = number
        self._dropped.discard(number)
        self._counted.discard(number)

        def drop(_: object) -> None:
            self._by_id.pop(address, None)
            self._dropped.add(number)

        is_weak = type(proxy).__weakrefoffset__ and not for_ever
        self._by_number[number] = weakref.ref(proxy, drop) if is_weak else lambda: proxy
        if not (is_weak or for_ever):
            self._counted.add(number)
        elif is_weak and self.limited:
            self._recent.append((number, proxy))

    def take_dropped(self) -> list[int]:
        if self._recent:
            self._keep_weakly_held()
        if len(self._counted) > self._sweep_at:
            self._sweep()
        if not self._dropped:
            return []
        dropped, self._dropped = self._dropped, set()
        for number in dropped:
            del self._by_number[number]
            self._names.pop(number, None)
        return list(dropped)

    def take_weak(self) -> list[int]:
        weak, self._newly_weak = self._newly_weak, []
        return weak

    def let_go(self, number: int) -> object:
        """The other side no longer has this object itself, so a weak reference to it may die."""
        return self._held_for_them.pop(number, None)

    def name(self, value: Any, name: str) -> Any:
        """Remember what a function was read as, for the message of a timeout."""
        if (number := self.number_of(value)) is not None:
            self._names[number] = name
        return value

    def call(self, target: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        name = self._names.get(self._by_id.get(id(target), -1), "")
        return self.request("call", target, args, tuple(kwargs.items()), name=name)

    def each(self, target: object, rows: Iterable[Sequence[Any]]) -> Any:
        """`[target(*row) for row in rows]`, in a trip or two unless the target calls back.

        Every message looks for changes in all the rows that have crossed. So if each row takes
        messages of its own, the rows cross a few at a time.
        """
        name = self._names.get(self._by_id.get(id(target), -1), "")
        waiting = map(tuple, rows)
        results: list[Any] = []
        count: int | None = _FEW_ROWS
        while some := tuple(itertools.islice(waiting, count)):
            answered = self.calls_answered
            results += list.__iter__(self.request("each", target, some, name=name))
            count = _FEW_ROWS if self.calls_answered > answered else None
        return results

    def each_in_its_turn(self, target: object, rows: Iterable[Sequence[Any]]) -> Any:
        """As `each`, but a row changes only when its result is taken from the list."""
        kept = tuple(map(tuple, rows))
        return self._journal.held_back(lambda: self.each(target, kept), kept)

    def plain(self, target: object) -> tuple[Any, bool]:
        """The object as plain data, or None, and whether it says that it equals that."""

        def ask() -> tuple[Any, bool]:
            with contextlib.suppress(Exception):
                plain, is_equal = self.request("plain", target)
                if type(plain) in (list, tuple, dict, set, int, float, np.ndarray):
                    return copy.copy(plain), is_equal is True
            return None, False

        return self.once(target, "plain", ask)  # type: ignore[no-any-return]

    def once(self, target: object, question: str, ask: Callable[[], Any]) -> Any:
        """So that an object cannot give each assertion the answer that suits it."""
        key = (self.number_of(target), question)
        if key not in self.answers:
            known = dict(self.answers)
            self.answers.update(known | {key: ask()})
        return self.answers[key]

    def is_of_a_dependency(self, target: object) -> bool:
        """Whether its class is the student's own, where the reference gave the course's."""
        same = own_members(type(target)).get("_looks_like")
        return same is not None and self.permits.grants(returns(same))

    def _keep_weakly_held(self) -> None:
        """A solution may hold a callback weakly, which the test still has."""
        for _ in range(len(self._recent)):
            number, proxy = self._recent.popleft()
            if weakref.getweakrefcount(proxy) > 1:
                self._held_for_them[number] = proxy
                self._newly_weak.append(number)
            elif sys.getrefcount(proxy) > 2:
                self._recent.append((number, proxy))

    def _sweep(self) -> None:
        """A tuple or an int can have no weak reference, so its references are counted."""
        for number in list(self._counted):
            if sys.getrefcount(self._by_number[number]()) <= 2:
                del self._by_id[id(self._by_number[number]())]
                self._counted.remove(number)
                self._dropped.add(number)
        self._sweep_at = max(_FEW_PROXIES, 2 * len(self._counted))


def of_the_copy(kind: type, name: str) -> list[Any]:
    """The member of this name that works on an object's copied state, if there is one."""
    home = defined_in(kind, "_copied_class")
    base = own_members(home)["_copied_class"] if home else None
    found = base and defined_in(base, name)
    return [own_members(found)[name]] if found and found is not object else []


def refusal(target: Any, use: str) -> str:
    name = target.__name__ if is_class(target) else type(target).__name__
    return (
        f"Your code gave a {name}, and the test would have to take its word for {use}. "
        "It asks that of nothing in the course's own solution. Give plain data, such as a list."
    )
