"""Reads what `packing` has written, from bytes that may be hostile.

Nothing in them names code for this side to import, and nothing that they name is run, but for the
table's constructors.
"""

import itertools
import sys
from enum import Enum, Flag
from types import CoroutineType
from typing import Any

import msgspec
import numpy as np

from ...protocol.frames import GarbageError
from .ledger import Ledger
from .objects.awaiting import follow
from .objects.lending import EXCEPTION, RECORD, Description, is_mirror
from .objects.mirrors import Described
from .packing import MAX_DEPTH, NATIVE, NO_CONTENTS
from .permits import returns
from .values import arrays, names, records
from .values.copies import differ
from .values.kinds import Kind
from .values.table import TABLE, class_named


class _Message(msgspec.Struct, array_like=True, forbid_unknown_fields=True):
    tree: list[Any]
    fills: list[tuple[int, list[Any]]]
    forgotten: list[int]
    dropped: list[int]
    weak: list[int] = []


_MESSAGE = msgspec.msgpack.Decoder(_Message)


class Unpacker:
    """Decodes one message."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._copies = ledger.copies
        self._permits = ledger.permits
        self._met: list[object] = []
        self._records: set[int] = set()
        """The `id` of each class of which this message has had a record."""
        self.taken_back: list[object] = []
        """What the other side no longer needs. Dropping it may run its finalizer."""

    def unpack(self, payload: bytes) -> list[Any]:
        try:
            message = _MESSAGE.decode(payload)
            values = self._values(message.tree, MAX_DEPTH)
            for number in message.weak:
                if self._ledger.task.trusted:
                    self._ledger.lending.watch(number)
                else:
                    self.taken_back.append(self._ledger.proxies.let_go(number))
            if message.fills:
                self._fill_all(message.fills)
            for number in message.forgotten:
                self.taken_back.append(copy := self._copies.forget(number))
                self._ledger.journal.before_forgetting(copy)
            for number in message.dropped:
                if not names.is_class(self._ledger.lending[number]):
                    self.taken_back.append(self._ledger.lending.take_back(number))
        except Exception as error:
            raise GarbageError("a value cannot be read") from error
        return values

    def _fill_all(self, fills: list[tuple[int, list[Any]]]) -> None:
        filled = [(number, self._values(nodes, MAX_DEPTH)) for number, nodes in fills]
        if len(filled) > 1:
            # What is hashed must be whole by then.
            filled.reverse()
            filled.sort(key=lambda pair: self._copies[pair[0]].kind.hashes)
        for number, contents in filled:
            self._fill(number, contents)

    def _values(self, nodes: list[Any], depth: int) -> list[Any]:
        ledger = self._ledger
        if ledger.texts is not None:
            ledger.texts.extend(node for node in nodes if type(node) is str and len(node) > 3)
        if ledger.data_guard.names:
            ledger.data_guard.check(nodes)
        if len(nodes) > 16 and NATIVE.issuperset(map(type, nodes)):
            return nodes
        values = []
        for node in nodes:
            if type(node) is list:
                values.append(self._value(node, depth))
            elif type(node) in NATIVE:
                values.append(node)
            else:
                raise GarbageError("a value is of no known kind")
        return values

    def _value(self, node: list[Any], depth: int) -> Any:
        """The commonest kinds come first, and without `match`, which is slow."""
        if depth < 0:
            raise GarbageError("a value is nested too deep")
        tag = node[0]
        if tag == "array":
            _, number, name, shape, fortran, writeable, data = node
            if type(number) is int:
                array, contents = arrays.from_one_piece(name, shape, fortran, writeable, data)
                if self._ledger.data_guard.names:
                    self._ledger.data_guard.check(contents)
                self._copies.add(array, arrays.ARRAY, contents, number)
                return array
        elif len(node) == 2:
            kind = type(field := node[1])
            if tag == "tuple" and kind is list:
                self._met.append(value := tuple(self._values(field, depth - 1)) if field else ())
                return value
            if tag == "interned" and kind is str and not self._ledger.task.trusted:
                return chr(ord(field)) if len(field) == 1 else sys.intern(field)
            if tag == "yours" and kind is int:
                return self._ours(field)
            if tag == "copy" and kind is int:
                return self._copies[field].value
            if tag == "again" and kind is int:
                return self._met[field]
        return self._rarer_value(node, depth)

    def _rarer_value(self, node: list[Any], depth: int) -> Any:
        match node:
            case ["new", int(number), list(shell)]:
                value, kind = self._shell(shell, depth)
                if not (kind and kind.contents) or self._copies.number_of(value) is not None:
                    raise GarbageError("a value that cannot change has a number")
                self._copies.add(value, kind, [], number)
                return value
            case ["value" | "object", *_]:
                value, kind = self._shell(node, depth)
                if kind and kind.contents:
                    raise GarbageError("a mutable value has no number")
                if kind:
                    self._met.append(value)
                return value
            case ["view", int(number), whole, place]:
                whole, place = self._values([whole, place], depth - 1)
                if self._copies.number_of(whole) is None:
                    raise GarbageError("a view is of nothing that has crossed")
                view = arrays.view_of(whole, *place)
                self._copies.add(view, NO_CONTENTS, [], number, whole)
                return view
            case ["class", *_]:
                described = self._class(node, depth)
                return described.same or self._ledger.mirrors.mirror(described)
            case ["member", str(name), str(key) | int(key)] if issubclass(
                of := self._named(name), Enum
            ):
                return of(key) if issubclass(of, Flag) else of.__members__[key]
            case ["named", str(name)]:
                return self._named(name)
        raise GarbageError("a value is of no known kind")

    def _ours(self, number: int) -> Any:
        ours = self._ledger.lending[number]
        module = type(ours).__module__
        if module in self._ledger.task.sources and not names.is_public(module):
            self._permits.note(returns(type(ours)))
        return ours

    def _shell(self, node: list[Any], depth: int) -> tuple[Any, Kind | None]:
        """The value, and how its state is copied."""
        match node:
            case ["value", str(row), *fields]:
                value = self._built(class_named(row), row, self._values(fields, depth - 1))
                return value, TABLE[row]
            case ["record", list(of), *fields]:
                return self._record(self._class(of, depth), self._values(fields, depth - 1))
            case ["object", int(number), list(of), spec, *fields]:
                kind = self._mirror(of, depth)
                spec, *parts = self._values([spec, *fields], depth - 1)
                return self._object(number, kind, spec, parts)
        raise GarbageError("a value is of no known kind")

    def _built(self, kind: type, row: str, parts: list[Any]) -> Any:
        TABLE[row].check(parts)
        return (TABLE[row].build or class_named(row).__new__)(kind, *parts)

    def _record(self, described: Described, parts: list[Any]) -> tuple[Any, Kind]:
        kind = described.same
        if described.description.state == EXCEPTION:
            # An exception that this side may not name arrives as its nearest base.
            kind = kind or self._nearest_exception(described)
            return records.new_exception(kind, parts), self._ledger.exception
        if kind is None or not (
            id(kind) in self._records
            or self._ledger.by_value(kind) is not None
            or records.can_be_record(kind)
        ):
            raise GarbageError("an object is of no class that can be copied")
        self._records.add(id(kind))
        return object.__new__(kind), records.RECORD

    def _nearest_exception(self, described: Described) -> type:
        mirror = self._ledger.mirrors.mirror(described)
        real: type = names.own_members(mirror)["_copied_class"]
        return type(mirror.__name__, (real,), {"__module__": mirror.__module__})

    def _object(self, number: int, kind: type, spec: Any, parts: list[Any]) -> tuple[Any, Any]:
        proxies = self._ledger.proxies
        home = next(base for base in kind.__mro__ if is_mirror(base))
        state = self._ledger.mirrors[proxies.number_of(home) or 0].description.state
        looks = names.own_members(kind).get("_looks_like")
        if looks is dict:
            state = ""
        copied = {EXCEPTION: self._ledger.exception, RECORD: records.RECORD}.get(state)
        copied = copied or TABLE.get(state)
        if (proxy := proxies.get(number)) is not None:
            if type(proxy) is not kind and not names.is_class(proxy):
                object.__dict__["__class__"].__set__(proxy, kind)
            return proxy, copied
        if state == EXCEPTION:
            proxy = records.new_exception(kind, parts)
        elif state in TABLE:
            proxy = self._built(kind, state, parts)
        else:
            proxy = records.bare(kind)
        if names.is_class(spec) and proxies.limited:
            names.own_members(kind)["__class__"].kind = spec
        proxies.add(number, proxy)
        return follow(proxies.request, proxy) if looks is CoroutineType else proxy, copied

    def _mirror(self, node: list[Any], depth: int) -> type:
        if node[0] != "yours":
            return self._ledger.mirrors.mirror(self._class(node, depth))
        subclass = self._ledger.lending[node[1]]
        if not names.is_class(subclass) or not any(map(is_mirror, subclass.__mro__)):
            raise GarbageError("an object is of a class that is not the other side's")
        return subclass  # type: ignore[no-any-return]

    def _class(self, node: Any, depth: int) -> Described:
        match node:
            case ["class", int(number)]:
                return self._ledger.mirrors[number]
            case ["class", int(number), list(fields), list(bases)] if depth >= 0:
                description = msgspec.convert(fields, Description)
                described = [self._class(base, depth - 1) for base in bases]
                return self._ledger.mirrors.add(number, description, described)
        raise GarbageError("a class is of no known kind")

    def _named(self, name: str) -> Any:
        ledger = self._ledger
        if name in TABLE:
            return class_named(name)
        if names.is_public(module := name.partition(":")[0]) and module in ledger.task.sources:
            __import__(module)
        if not ledger.task.trusted:
            ledger.named[name] = names.resolve(name)
        if (found := ledger.named.get(name, names.harmless(name))) is None:
            raise GarbageError("a name is not one that may be given")
        return found

    def _fill(self, number: int, contents: list[Any]) -> None:
        copy = self._copies[number]
        value, kind = copy.value, copy.kind
        assert kind.fill is not None and kind.contents is not None
        was_ours = self._copies.is_ours(number)
        copied_back = self._ledger.by_value(type(value)) if kind is records.RECORD else None
        self._ledger.journal.before_filling(copy)
        if was_ours and copied_back is not None:
            _copy_back(value, copied_back, records.unflattened(contents))
        elif not (was_ours and self._is_protected(value, kind)):
            if kind is records.RECORD or kind is self._ledger.exception:
                self._check_attributes(contents)
            kind.fill(value, contents)
            hides = kind is TABLE[arrays.MASKED] and value.mask.any()
            if hides and not self._permits.allows("take masked entries"):
                self._permits.refuse_later("A masked array could hide its wrong entries.")
            if was_ours and kind is not self._ledger.exception:
                self._permits.changed = self._permits.changed or differ(
                    kind.contents(value), copy.seen
                )
        copy.seen = kind.contents(value)

    def _is_protected(self, value: object, kind: Kind) -> bool:
        """A class's own list, say, is not copied with the arguments."""
        changeable = self._ledger.changeable
        return not (changeable is None or id(value) in changeable or kind is self._ledger.exception)

    def _check_attributes(self, contents: list[Any]) -> None:
        """A function among a copy's attributes would answer for it, as a method does."""
        for name, attribute in itertools.pairwise(contents):
            if type(name) is str and callable(attribute) and not names.is_class(attribute):
                is_theirs = self._ledger.proxies.number_of(attribute) is not None
                if is_theirs and not self._permits.allows(f"take a function as .{name}"):
                    self._permits.refuse_later(f"Your code put a function in .{name}.")


def _copy_back(value: object, listed: tuple[str, ...], attributes: dict[str, Any]) -> None:
    for name in listed:
        new = attributes.get(name)
        new = new.item() if isinstance(new, np.generic) else new
        if type(new) is not type(getattr(value, name)):
            raise GarbageError("a copied attribute changed its type")
        setattr(value, name, new)
