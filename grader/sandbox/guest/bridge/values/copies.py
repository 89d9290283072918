"""The mutable values of which both sides have a copy.

Whenever the turn passes, the side that ran looks for copies that have changed since they last
crossed. A copy that nothing else on its side holds is forgotten, so that the search stays short.
"""

import ctypes
import itertools
import sys
import threading
from dataclasses import dataclass
from operator import is_
from typing import Any

import numpy as np

from ....protocol.frames import GarbageError
from .arrays import Array, owner_of
from .kinds import Kind

_SHORT, _LONG = 2, 200
_POINTER_BYTES = ctypes.sizeof(ctypes.c_void_p)
# CPython's list ends with the pointer to its items, and their capacity.
_ITEMS_AT = list.__basicsize__ - 2 * _POINTER_BYTES
_memcmp = ctypes.PyDLL(None).memcmp


@dataclass(slots=True)
class Copy:
    value: Any
    kind: Kind
    seen: list[Any]
    """The contents as the other side knows them."""
    address: int
    whole: Any = None
    """For a view, the array that it shows. Changes cross as that array's."""
    owner: int = 0
    """For an array in another's memory, the address of that one."""


class Copies:
    def __init__(self, trusted: bool) -> None:
        self._numbers = itertools.count(int(trusted), 2)
        self._parity = int(trusted)
        self._by_number: dict[int, Copy] = {}
        self._by_id: dict[int, int] = {}
        self.number_at = self._by_id.get
        """As `number_of`, for an `id`."""
        self._parts: dict[int, dict[int, Copy]] = {}
        """The arrays that have crossed by themselves but lie in another, by that one's address."""
        # What a count of references gives for a value that only its Copy holds.
        unheld = Copy([], Kind(), [], 0)
        self._unheld = sys.getrefcount(unheld.value)

    def __getitem__(self, number: int) -> Copy:
        return self._by_number[number]

    def number_of(self, value: object) -> int | None:
        return self._by_id.get(id(value))

    def is_ours(self, number: int) -> bool:
        """Whether the value was made on this side."""
        return number % 2 == self._parity

    def add(
        self, value: Any, kind: Kind, seen: list[Any], number: int | None = None, whole: Any = None
    ) -> int:
        """`number` is given for a value that the other side made."""
        if number is None:
            number = next(self._numbers)
        elif type(number) is not int or number % 2 == self._parity or number in self._by_number:
            raise GarbageError("a value has a number that it cannot have")
        self._by_number[number] = copy = Copy(value, kind, seen, id(value), whole)
        self._by_id[copy.address] = number
        if type(value) is np.ndarray and value.base is not None and whole is None:
            copy.owner = id(owner_of(value))
            self._parts.setdefault(copy.owner, {})[number] = copy
        return number

    def arrays_beside(self, view: Array) -> list[Array]:
        """The shared arrays that have the same memory."""
        if view.base is None:
            return []
        address = id(owner := owner_of(view))
        beside = [copy.value for copy in self._parts.get(address, {}).values()]
        is_shared = type(owner) is np.ndarray and owner.base is None and address in self._by_id
        return [*beside, owner] if is_shared else beside

    def changed(self) -> list[int]:
        changed = []
        for number, copy in self._by_number.items():
            value, contents = copy.value, copy.kind.contents
            if contents and differ(value if type(value) is list else contents(value), copy.seen):
                changed.append(number)
        return changed

    def forget(self, number: int) -> Copy:
        copy = self._by_number.pop(number)
        self._by_id.pop(copy.address, None)
        if copy.owner:
            del (beside := self._parts[copy.owner])[number]
            if not beside:
                del self._parts[copy.owner]
        return copy

    def forget_unheld(self) -> list[int]:
        """A container has a lower number than what came with it, so one pass frees them all."""
        forgotten = []
        for number in list(self._by_number):
            copy = self._by_number[number]
            if sys.getrefcount(copy.value) <= self._unheld and not _is_shown(copy):
                self.forget(number)
                forgotten.append(number)
        return forgotten


def _is_shown(copy: Copy) -> bool:
    """Whether the value is a view of an array that something else holds."""
    if copy.whole is not None or not isinstance(copy.value, np.ndarray):
        return False
    return copy.value.base is not None and sys.getrefcount(copy.value.base) > 2


def differ(now: list[Any], seen: list[Any]) -> bool:
    """By identity, since 1 equals True, and since `==` could run anyone's code."""
    if len(now) != len(seen):
        return True
    # Another thread could move a list's items while they are compared.
    if len(now) > _LONG and threading.active_count() == 1 and _hold_the_same(now, seen):
        return False
    if len(now) > _SHORT and all(map(is_, now, seen)):
        return False
    for one, other in zip(now, seen):  # noqa: B905
        if one is not other:
            kind = type(one)
            if not ((kind is bytes or kind is str) and type(other) is kind and one == other):
                return True
    return False


def _hold_the_same(one: list[Any], other: list[Any]) -> bool:
    """Compares two lists' arrays of pointers, since a long one is looked at after every call."""
    starts = [ctypes.c_void_p.from_address(id(each) + _ITEMS_AT) for each in (one, other)]
    return not _memcmp(*starts, ctypes.c_size_t(len(one) * _POINTER_BYTES))
