"""The objects and classes that this side has lent."""

import itertools
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from ....protocol.messages import Task
from ..refusals import CannotCrossError
from ..values import records
from ..values.names import (
    REGISTERED,
    defined_in,
    is_library,
    is_public,
    loaded,
    name_of,
    own_members,
)
from ..values.table import base_row_of, class_named
from .protocols import ABOUT, OF_CLASSES, SPECIAL

MAX_OBJECTS = 200_000
MAX_CLASSES = 5000
EXCEPTION, RECORD = "exception", "record"


class Description(NamedTuple):
    """All that it takes to mirror a class. It comes with the class's bases."""

    name: str
    qualname: str
    module: str
    doc: str | None
    found_as: str
    """The name under which the other side may have this class too."""
    state: str
    """What of an object is copied: a row of the table, `EXCEPTION`, `RECORD`, or nothing."""
    members: list[str]
    disabled: list[str]
    """Special methods that are set to None."""
    abstract_bases: list[str]
    abstract_methods: list[str]
    of_the_class: list[str]


class Lending:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._numbers = itertools.count()
        self._by_number: dict[int, Any] = {}
        self._by_id: dict[int, int] = {}
        self._states: dict[int, str] = {}
        self._watched: set[int] = set()

    def __getitem__(self, number: int) -> Any:
        return self._by_number[number]

    def number_of(self, value: object) -> int | None:
        return self._by_id.get(id(value))

    def lend(self, value: object) -> int:
        if (number := self._by_id.get(id(value))) is None:
            if len(self._by_number) >= MAX_OBJECTS:
                raise CannotCrossError(f"more than {MAX_OBJECTS:,} objects cannot cross")
            self._by_id[id(value)] = number = next(self._numbers)
            self._by_number[number] = value
        return number

    def take_back(self, number: int) -> object:
        value = self._by_number.pop(number)
        self._watched.discard(number)
        del self._by_id[id(value)]
        return value

    def watch(self, number: int) -> None:
        """The other side holds this weakly, and must learn when nothing here does."""
        if number in self._by_number:
            self._watched.add(number)

    def take_unheld(self) -> list[int]:
        if not self._watched:
            return []
        unheld = [n for n in self._watched if sys.getrefcount(self._by_number[n]) <= 2]
        self._watched.difference_update(unheld)
        return unheld

    def note_state(self, kind: type) -> str:
        if id(kind) not in self._states:
            if len(self._states) >= MAX_CLASSES:
                raise CannotCrossError(f"more than {MAX_CLASSES:,} classes cannot cross")
            self._states[id(kind)] = self._state(kind)
        return self._states[id(kind)]

    def describe(self, kind: type) -> Description:
        state = self.note_state(kind)
        members = dict(self._members(kind, state))
        doc = own_members(kind).get("__doc__")
        if hasattr(type(doc), "__get__"):
            members["__doc__"] = doc
        elif self._task.trusted and shows_defaults(doc, kind):
            doc = None
        abstract = own_members(kind).get("__abstractmethods__", ())
        meta = type(kind)
        return Description(
            str(kind.__name__),
            str(kind.__qualname__),
            str(kind.__module__),
            doc if type(doc) is str else None,
            name_of(kind),
            state,
            [name for name in members if members[name] is not None or name not in SPECIAL],
            [name for name in members if members[name] is None and name in SPECIAL],
            [] if is_mirrored(kind) else [n for n in REGISTERED if _is_registered(kind, n)],
            sorted(abstract) if type(abstract) is frozenset else [],
            [n for n in OF_CLASSES if defined_in(meta, n) not in (None, type, object)],
        )

    def _state(self, kind: type) -> str:
        if issubclass(kind, BaseException):
            return EXCEPTION
        if row := base_row_of(kind):
            return row
        public = [base for base in kind.__mro__ if is_public(base.__module__)]
        if self._task.trusted or not public or not records.can_be_record(public[0]):
            return ""
        own = kind.__mro__[: kind.__mro__.index(public[0])]
        return "" if any(is_library(base.__module__) for base in own) else RECORD

    def _members(self, kind: type, state: str) -> Iterator[tuple[str, Any]]:
        """Those of the class and of its bases, but for what works on the copied state."""
        seen = set()
        for base in kind.__mro__[:-1]:
            runs_there = _works_on_the_copy(base, state) or is_mirror(base)
            for name, member in own_members(base).items():
                if type(name) is str and name not in seen and not runs_there:
                    is_dunder = name.startswith("__") and name.endswith("__")
                    if name in SPECIAL or not (is_dunder or self._is_secret(kind, name)):
                        yield name, member
                seen.add(name)

    def _is_secret(self, kind: type, name: str) -> bool:
        if not self._task.trusted or not name.startswith("_") or name in ABOUT:
            return False
        return not overrides_a_method(kind, name)


def overrides_a_method(kind: type, name: str) -> bool:
    """Whether a class puts a function of its own in place of a member of a mirrored base."""
    members = [
        (base, own_members(base)[name]) for base in kind.__mro__ if name in own_members(base)
    ]
    is_function = bool(members) and type(members[0][1]) is type(overrides_a_method)
    return is_function and any(is_mirror(base) for base, _ in members)


def shows_defaults(doc: object, kind: type) -> bool:
    """A dataclass without a docstring is given its signature for one."""
    return type(doc) is str and doc.startswith(f"{kind.__name__}(")


def is_mirror(kind: type) -> bool:
    return "_mirrored" in own_members(kind)


def is_mirrored(kind: type) -> bool:
    """Whether the class is a mirror, or derives from one."""
    return bool(getattr(type(kind), "is_mirror", False))


def _works_on_the_copy(base: type, state: str) -> bool:
    if state == EXCEPTION:
        return is_library(base.__module__) and issubclass(base, BaseException)
    if state == RECORD:
        return is_public(base.__module__)
    return bool(state) and base in class_named(state).__mro__


def _is_registered(kind: type, name: str) -> bool:
    abstract = loaded(name) if name.partition(":")[0] in sys.modules else None
    return abstract is not None and issubclass(kind, abstract)
