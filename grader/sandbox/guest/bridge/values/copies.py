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

_EQUAL_WILL_DO = (bytes, str)
_LONG = 200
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
    whole: Any = None
    """For a view, the array that it shows. Changes cross as that array's."""


class Copies:
    def __init__(self, trusted: bool) -> None:
        self._numbers = itertools.count(int(trusted), 2)
        self._parity = int(trusted)
        self._by_number: dict[int, Copy] = {}
        self._by_id: dict[int, int] = {}
        self._arrays: dict[int, dict[int, Copy]] = {}
        """By the array that owns their memory."""
        # What a count of references gives for a value that only its Copy holds.
        self._unheld = _references(Copy([], Kind(), []))

    def __getitem__(self, number: int) -> Copy:
        return self._by_number[number]

    def number_of(self, value: object) -> int | None:
        return self._by_id.get(id(value))

    def is_ours(self, number: int) -> bool:
        """Whether the value was made on this side."""
        return number % 2 == self._parity

    def add(self, value: object, kind: Kind, number: int | None = None, whole: Any = None) -> int:
        """`number` is given for a value that the other side made."""
        if number is None:
            number = next(self._numbers)
        elif type(number) is not int or self.is_ours(number) or number in self._by_number:
            raise GarbageError("a value has a number that it cannot have")
        self._by_number[number] = copy = Copy(value, kind, [], whole)
        self._by_id[id(value)] = number
        if type(value) is np.ndarray and whole is None:
            self._arrays.setdefault(id(owner_of(value)), {})[number] = copy
        return number

    def arrays_beside(self, view: Array) -> list[Array]:
        """The shared arrays that have the same memory."""
        if view.base is None:
            return []
        return [copy.value for copy in self._arrays.get(id(owner_of(view)), {}).values()]

    def changed(self) -> list[int]:
        return [
            number
            for number, copy in self._by_number.items()
            if (contents := copy.kind.contents) is not None
            if differ(copy.value if type(copy.value) is list else contents(copy.value), copy.seen)
        ]

    def forget(self, number: int) -> None:
        copy = self._by_number.pop(number)
        self._by_id.pop(id(copy.value), None)
        if type(copy.value) is np.ndarray and copy.whole is None:
            del (beside := self._arrays[owner := id(owner_of(copy.value))])[number]
            if not beside:
                del self._arrays[owner]

    def forget_unheld(self) -> list[int]:
        """A container has a lower number than what came with it, so one pass frees them all."""
        forgotten = []
        for number in list(self._by_number):
            if _references(self._by_number[number]) <= self._unheld and not self._is_shown(number):
                self.forget(number)
                forgotten.append(number)
        return forgotten

    def _is_shown(self, number: int) -> bool:
        """Whether the value is a view of an array that something else holds."""
        copy = self._by_number[number]
        if copy.whole is not None or not isinstance(copy.value, np.ndarray):
            return False
        return copy.value.base is not None and sys.getrefcount(copy.value.base) > 2


def _references(copy: Copy) -> int:
    return sys.getrefcount(copy.value)


def differ(now: list[Any], seen: list[Any]) -> bool:
    """By identity, since 1 equals True, and since `==` could run anyone's code."""
    if len(now) != len(seen):
        return True
    # Another thread could move a list's items while they are compared.
    if len(now) > _LONG and threading.active_count() == 1 and _hold_the_same(now, seen):
        return False
    return not all(map(is_, now, seen)) and not all(map(_same, now, seen))


def _hold_the_same(one: list[Any], other: list[Any]) -> bool:
    """Compares two lists' arrays of pointers, since a long one is looked at after every call."""
    starts = [ctypes.c_void_p.from_address(id(each) + _ITEMS_AT) for each in (one, other)]
    return not _memcmp(*starts, ctypes.c_size_t(len(one) * _POINTER_BYTES))


def _same(one: object, other: object) -> bool:
    return one is other or (type(one) is type(other) in _EQUAL_WILL_DO and one == other)
