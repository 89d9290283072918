"""Writes what a call carries: MessagePack, and never a pickle. `unpacking` reads it.

Scalars are MessagePack's own. Everything else is a list that starts with a tag:

    tuple, items
    value, row, parts...         an immutable value; `again, index` is one met before
    new, number, shell           a mutable value, whose contents follow the tree
    array, number, fields...     a new array of plain numbers, with its contents
    view, number, whole, place   a view of an array
    copy, number                 a mutable value that both sides have
    record, class, parts...      the shell of an exception or of an object of `_lib`
    object, number, class, looks, parts...   a lent object, with its copied state if it has any
    class, number [, description, bases]     a lent class
    yours, number                an object or class that the other side lent
    interned, text               a text of the course's that Python keeps once, as it does a literal
    member, class, key           one of an enum that both sides have
    named, name                  something that both sides have
"""

import builtins
import sys
from collections.abc import Sequence
from enum import Enum, EnumType, Flag
from operator import length_hint
from types import FunctionType, MethodType, ModuleType
from typing import Any

import msgspec
import numpy as np

from ...protocol.frames import MAX_PAYLOAD_BYTES
from ...protocol.messages import LENDS
from .. import packages
from .ledger import Ledger
from .objects.lending import EXCEPTION, RECORD, is_mirrored
from .objects.rights import may_be_lent
from .refusals import CannotCrossError, DeniedError
from .values import arrays, names, records, symbolic
from .values.kinds import Kind
from .values.table import OF_PACKAGES, TABLE, VIEWS, base_row_of, package_of, row_of

MAX_DEPTH = 100
"""Of immutable values inside each other. Mutable ones may be nested without limit."""

SHORT_TEXT = 100
"""Only a text that is shorter keeps its identity."""

NATIVE = frozenset({type(None), bool, int, float, str, bytes})
NO_CONTENTS = Kind()
_INT64 = range(-(2**63), 2**64)
_MAX_LITERALS = 1000
_NEVER_LENT = {
    # These objects' public methods evaluate text or write files.
    "pandas": "",
    "sympy": "",
    "matplotlib": ". Make figures with pyplot",
    # A proxy of these would serve one honest solution and not another.
    "cvxpy": ". Let the solution make its own",
}
"""Packages, each with its advice."""
_ENCODER = msgspec.msgpack.Encoder()


class Packer:
    """Encodes one message. It runs no code of the values' own."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._copies = ledger.copies
        self._secretive = ledger.task.trusted
        self._met: dict[int, int] = {}
        self._kept: list[object] = []
        self._unfilled: list[int] = []
        self._records: dict[int, Any] = {}
        """By the `id` of a class, its node, once this message has a record of it."""

    def pack(self, values: list[Any], with_changes: bool = True) -> bytes:
        """Empties `values`, so that what nothing else holds can be forgotten at once."""
        ledger, copies = self._ledger, self._copies
        try:
            if with_changes:
                self._unfilled = copies.changed()
            fills: list[Any] = []
            message = [self._nodes(values, MAX_DEPTH), fills]
            for number in self._unfilled:
                fills.append((number, self._contents(number)))
            values.clear()
            self._kept.clear()
            if with_changes:
                message += copies.forget_unheld(), ledger.proxies.take_dropped()
                # A student's side names what it holds weakly, and the course's what it has let go.
                if self._secretive:
                    message.append(ledger.lending.take_unheld())
                else:
                    message.append(ledger.proxies.take_weak())
            else:
                message += [], []
            payload = _ENCODER.encode(message)
        except MemoryError:
            payload = None
        if payload is None or len(payload) > MAX_PAYLOAD_BYTES:
            raise CannotCrossError(f"more than {MAX_PAYLOAD_BYTES >> 20} MiB cannot cross at once")
        return payload

    def _contents(self, number: int) -> Any:
        copy = self._copies[number]
        assert copy.kind.contents is not None
        copy.seen = copy.kind.contents(copy.value)
        return self._nodes(copy.seen, MAX_DEPTH)

    def _nodes(self, values: Sequence[Any], depth: int) -> Any:
        if len(values) > 16 and self._is_plain(values):
            # A list can hold one long text a million times.
            if sum(map(length_hint, values)) > MAX_PAYLOAD_BYTES:
                raise MemoryError
            try:
                return msgspec.Raw(_ENCODER.encode(values))
            except (OverflowError, UnicodeEncodeError):
                pass
        nodes = []
        for value in values:
            nodes.append(value if value is None else self._node(value, depth))
        return nodes

    def _is_plain(self, values: Sequence[Any]) -> bool:
        kinds = set(map(type, values))
        may_be_literals = self._secretive and str in kinds and len(values) <= _MAX_LITERALS
        return kinds <= NATIVE and not may_be_literals

    def _node(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if kind is int:
            if value in _INT64:
                return value
        elif kind is str:
            if value.isascii() or _can_be_encoded(value):
                return ["interned", value] if self._secretive and _is_interned(value) else value
        elif kind is float or kind is bytes or kind is bool or value is None:
            return value
        address = id(value)
        if kind is not tuple:
            if (number := self._ledger.proxies.number_at(address)) is not None:
                return ["yours", number]
            if (number := self._copies.number_at(address)) is not None:
                self._ledger.permits.note(LENDS)
                return ["copy", number]
        if address in self._met:
            return ["again", self._met[address]]
        if depth == 0:
            raise CannotCrossError(f"tuples nested more than {MAX_DEPTH} deep cannot cross")
        if kind is tuple:
            node = ["tuple", self._nodes(value, depth - 1) if value else value]
            self._met[address] = len(self._met)
            self._kept.append(value)
            return node
        if kind is np.ndarray:
            return self._array(value, depth)
        return self._any(value, depth)

    def _array(self, array: arrays.Array, depth: int) -> Any:
        for whole in self._copies.arrays_beside(array):
            if place := arrays.place_in(array, whole):
                number = self._copies.add(array, NO_CONTENTS, [], whole=whole)
                return ["view", number, self._node(whole, depth), self._node(tuple(place), 9)]
        if (piece := arrays.in_one_piece(array)) is None:
            return self._value(array, "numpy:ndarray", depth)
        self._ledger.permits.note(LENDS)
        return ["array", self._copies.add(array, arrays.ARRAY, piece[1]), *piece[0]]

    def _any(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if (of := self._records.get(id(kind))) and not self._has_secrets(value):
            return self._new(value, records.RECORD, ["record", of])
        if self._secretive and not may_be_lent(value) and not self._name(value):
            raise CannotCrossError(f"a {kind.__name__} of the course's cannot cross")
        row = row_of(kind)
        if row and value is not vars(builtins) and not (self._secretive and row in VIEWS):
            return self._value(value, row, depth)
        if name := self._name(value):
            return ["named", name]
        if self._secretive:
            _check_lending(value)
        if names.is_class(value):
            return self._class(value, depth)
        return self._other(value, depth)

    def _other(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if issubclass(kind, np.ndarray):
            self._ledger.notes.add(f"A {kind.__name__} was read as a plain ndarray.")
            return self._array(np.ndarray.view(value, np.ndarray), depth)
        for base in (np.generic, np.dtype):
            if issubclass(kind, base) and names.is_library(kind.__module__):
                return self._value(value, f"numpy:{base.__name__}", depth)
        if symbolic.is_expression(value):
            # As a proxy it could be no part of another expression.
            raise CannotCrossError(f"a {kind.__name__} of sympy cannot cross")
        if issubclass(kind, ModuleType) and (module := vars(kind).get("served_module")):
            return self._node(module(value), depth)
        if issubclass(kind, Enum) and names.is_public(kind.__module__) and self._name(kind):
            return [
                "member",
                self._name(kind),
                value._value_ if issubclass(kind, Flag) else value._name_,
            ]
        if self._is_record(value):
            parts = records.exception_parts(value) if isinstance(value, BaseException) else []
            shell = ["record", self._class(kind, depth), *self._nodes(parts, depth - 1)]
            if not issubclass(kind, BaseException):
                self._records[id(kind)] = self._class(kind, depth)
            return self._new(value, self._record_kind(kind), shell)
        if is_mirrored(kind) and (row := base_row_of(kind)):
            return self._value(value, row, depth)
        return self._object(value, depth)

    def _value(self, value: Any, row: str, depth: int) -> Any:
        kind = TABLE[row]
        _check_shared(row, type(value))
        parts = kind.parts(value)
        self._kept.append(parts)
        node = ["value", row]
        for part in parts:
            node.append(self._node(part, depth - 1))
        if kind.contents:
            return self._new(value, kind, node)
        self._met[id(value)] = len(self._met)
        self._kept.append(value)
        return node

    def _new(self, value: object, kind: Kind, shell: list[Any]) -> Any:
        self._ledger.permits.note(LENDS)
        self._unfilled.append(number := self._copies.add(value, kind, []))
        return ["new", number, shell]

    def _object(self, value: Any, depth: int) -> Any:
        kind, lending = type(value), self._ledger.lending
        if self._secretive and kind.__module__.partition(".")[0] in ("ctypes", "_ctypes"):
            raise CannotCrossError(f"a {kind.__name__} of the course's cannot cross")
        self._ledger.permits.note(LENDS)
        node = ["object", lending.lend(value), self._class(kind, depth)]
        # A mock with a spec passes for that class.
        spec = vars(value).get("_spec_class") if kind.__module__ == "unittest.mock" else None
        node.append(self._node(spec, depth - 1))
        state = "" if kind is dict else lending.note_state(kind)
        if not state:
            return node
        if state in (EXCEPTION, RECORD):
            parts = records.exception_parts(value) if state == EXCEPTION else []
            copied = self._record_kind(kind)
        else:
            parts, copied = list(TABLE[state].parts(value)), TABLE[state]
        self._kept.append(parts)
        node += [self._node(part, depth - 1) for part in parts]
        if copied.contents:
            return self._new(value, copied, node)
        self._met[id(value)] = len(self._met)
        return node

    def _class(self, kind: type, depth: int) -> Any:
        if (number := self._ledger.proxies.number_of(kind)) is not None:
            return ["yours", number]
        lending = self._ledger.lending
        if (number := lending.number_of(kind)) is not None:
            return ["class", number]
        if depth == 0:
            raise CannotCrossError(f"a class with more than {MAX_DEPTH} ancestors cannot cross")
        bases = [self._class(base, depth - 1) for base in kind.__bases__]
        return ["class", lending.lend(kind), lending.describe(kind), bases]

    def _name(self, value: Any) -> str:
        """The name under which the other side will find this. Empty if it would not."""
        if not (names.has_a_name(type(value)) or names.is_class(value)):
            return names.constant_name(value)
        name = (names.is_class(value) and row_of(value)) or names.name_of(value)
        _check_shared(name, value)
        module, named = name.partition(":")[0], self._ledger.named
        if self._secretive and (names.is_library(module) or names.is_public(module)):
            named[name] = value
        is_known = name in TABLE or named.get(name) is value
        return name if is_known or (name == ":DeniedError") or _is_harmless(name, value) else ""

    def _is_record(self, value: Any) -> bool:
        kind = type(value)
        if issubclass(kind, BaseException):
            module = kind.__module__
            return names.is_library(module) or kind is DeniedError
        if self._ledger.by_value(kind) is not None:
            return True
        if not names.is_public(kind.__module__) or not records.can_be_record(kind):
            return False
        is_named = names.loaded(f"{kind.__module__}:{kind.__qualname__}") is kind
        return is_named and not self._has_secrets(value)

    def _has_secrets(self, value: Any) -> bool:
        return self._secretive and records.has_secrets(value)

    def _record_kind(self, kind: type) -> Kind:
        return self._ledger.exception if issubclass(kind, BaseException) else records.RECORD


def _check_shared(row: str, kind: type) -> None:
    if row in OF_PACKAGES and (package := package_of(row)) in packages.for_tests_alone:
        raise CannotCrossError(
            f"a {kind.__name__} cannot cross, since {package} is for the tests alone"
        )


def _check_lending(value: Any) -> None:
    owner: Any = value.__self__ if type(value) is MethodType else value
    kind: Any = owner if names.is_class(owner) or type(owner) is FunctionType else type(owner)
    if names.is_class(kind) and issubclass(kind, BaseException):
        return
    for base in getattr(kind, "__mro__", [kind]):
        package = package_of(str(base.__module__))
        if package in _NEVER_LENT and not is_mirrored(base):
            what = kind.__name__ if owner is value else f"method of a {kind.__name__}"
            raise CannotCrossError(f"a {what} of {package} cannot cross{_NEVER_LENT[package]}")


def _is_interned(text: str) -> bool:
    """Asked of a copy, since asking of the text itself would intern it."""
    return len(text) < SHORT_TEXT and sys.intern(text[:1] + text[1:]) is text


def _can_be_encoded(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


def _is_harmless(name: str, value: object) -> bool:
    """A class that the other side may not have imported is described, and not only named."""
    module = name.partition(":")[0]
    is_there = (
        (names.is_public(module) and isinstance(value, EnumType))
        or module in ("builtins", "operator", "math", "numpy")
        or not names.is_class(value)
    )
    return bool(name) and is_there and names.harmless(name) is value
