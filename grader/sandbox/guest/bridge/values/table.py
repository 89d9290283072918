"""The types that cross as copies. To add one, give it a row, and a strategy in its tests.

A class is named here and imported when it is first met, so that a container starts no slower.
"""

import functools
import gc
import re
import sys
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from operator import attrgetter
from types import MappingProxyType, NoneType
from typing import Any

from ....protocol.frames import GarbageError
from ... import packages
from . import arrays, buffers, frames, sparse, symbolic, tensors, times
from .kinds import Kind, called, whole
from .names import library, loaded, resolve

MAX_FRACTION_BITS = 2**18
_DAY = ("year", "month", "day")
_CLOCK = ("hour", "minute", "second", "microsecond")
_FIELD = ("default", "default_factory", "init", "repr", "hash", "compare", "kw_only")


def _pairs(items: Callable[[Any], Iterable[Any]]) -> Callable[[Any], list[Any]]:
    return lambda mapping: list(chain.from_iterable(items(mapping)))


def _refill(kind: Any, add: Callable[[Any, Any], object]) -> Callable[[Any, list[Any]], object]:
    return lambda value, contents: (kind.clear(value), add(value, contents))


def _add_pairs(kind: Any) -> Callable[[Any, list[Any]], object]:
    def add(mapping: Any, flat: list[Any]) -> None:
        for key, value in zip(flat[::2], flat[1::2], strict=True):
            kind.__setitem__(mapping, key, value)

    return add


def _mapping(kind: Any = dict) -> Kind:
    fill = _refill(kind, _add_pairs(kind))
    return Kind(contents=_pairs(kind.items), fill=fill, hashes=True)


def _of(name: str, *attributes: str) -> Callable[[Any], Sequence[Any]]:
    """Reads attributes as the class itself defines them, whatever a subclass has put there."""
    return lambda value: [getattr(class_named(name), each).__get__(value) for each in attributes]


def _as(name: str, method: str = "__str__") -> Callable[[Any], Sequence[Any]]:
    return lambda value: [getattr(class_named(name), method)(value)]


def _new_then_init(name: str) -> Callable[..., Any]:
    def build(kind: Any, *parts: Any) -> Any:
        class_named(name).__init__(value := class_named(name).__new__(kind), *parts)
        return value

    return build


def _with_fold(name: str) -> Callable[..., Any]:
    return lambda kind, *parts: class_named(name).__new__(kind, *parts[:-1], fold=parts[-1])


def _fraction(kind: Any, numerator: int, denominator: int) -> Any:
    # Reducing a fraction takes time that grows with the square of its length.
    if min(numerator.bit_length(), denominator.bit_length()) > MAX_FRACTION_BITS:
        raise GarbageError("a fraction is too long")
    return class_named("fractions:Fraction").__new__(kind, numerator, denominator)


def _default_dict_contents(mapping: Any) -> list[Any]:
    return [
        *_of("collections:defaultdict", "default_factory")(mapping),
        *_pairs(dict.items)(mapping),
    ]


def _fill_default_dict(mapping: Any, contents: list[Any]) -> None:
    class_named("collections:defaultdict").default_factory.__set__(mapping, contents[0])
    _refill(dict, _add_pairs(dict))(mapping, contents[1:])


def _view(method: str) -> Kind:
    return whole(gc.get_referents, object, build=lambda _, of: getattr(dict, method)(of))


def _field(kind: Any, name: str, hint: Any, sort: str, metadata: Any, *settings: Any) -> Any:
    dataclasses = library("dataclasses")
    field = dataclasses.field(metadata=metadata)
    for key, setting in zip(_FIELD, settings, strict=True):
        setattr(field, key, setting)
    sorts = {
        name: vars(dataclasses)[name] for name in ("_FIELD", "_FIELD_CLASSVAR", "_FIELD_INITVAR")
    }
    field.name, field.type, field._field_type = name, hint, sorts[sort]
    return field


def _field_parts(field: Any) -> Sequence[Any]:
    settings = attrgetter(*_FIELD)(field)
    return [field.name, field.type, field._field_type.name, dict(field.metadata), *settings]


def _parameter_parts(parameter: Any) -> Sequence[Any]:
    default, annotation = _optional(parameter.default), _optional(parameter.annotation)
    return [parameter.name, int(parameter.kind), default, annotation]


def _parameter(kind: Any, name: str, sort: int, default: Any, annotation: Any) -> Any:
    default, annotation = (*default, kind.empty)[0], (*annotation, kind.empty)[0]
    return kind(name, sort, default=default, annotation=annotation)


def _optional(value: object) -> tuple[object, ...]:
    return () if value is library("inspect").Parameter.empty else (value,)


def _some_traceback(kind: type) -> Any:
    """A traceback leads to frames, so one of this side's stands in for it."""
    return kind(None, sys._getframe(), 0, 1)


def _union(kind: Any, arguments: tuple[Any, ...]) -> Any:
    union = arguments[0]
    for each in arguments[1:]:
        union = union | each
    return union


_TEXT = whole(lambda value: [str(value)], str)
_IP = "Address Network Interface".split()

OF_PACKAGES = frames.TABLE | sparse.TABLE | symbolic.TABLE | tensors.TABLE
"""The rows that only some courses have the packages for."""

TABLE: dict[str, Kind] = {
    "builtins:int": Kind(
        lambda n: [hex(int.__index__(n))], (str,), lambda kind, n: int.__new__(kind, n, 16)
    ),
    "builtins:float": Kind(_as("builtins:float", "__float__"), (float,)),
    "builtins:complex": Kind(_of("builtins:complex", "real", "imag"), (float, float)),
    "builtins:str": Kind(
        lambda text: [str.encode(text, "utf-8", "surrogatepass")],
        (bytes,),
        lambda kind, code: str.__new__(kind, code, "utf-8", "surrogatepass"),
    ),
    "builtins:bytes": Kind(lambda data: [bytes(memoryview(data))], (bytes,)),
    "builtins:tuple": Kind(
        lambda items: list(tuple.__iter__(items)),
        None,
        lambda kind, *items: tuple.__new__(kind, items),
    ),
    "builtins:frozenset": Kind(
        lambda items: list(frozenset.__iter__(items)),
        None,
        lambda kind, *items: frozenset.__new__(kind, items),
    ),
    "builtins:range": whole(attrgetter("start", "stop", "step"), int, int, int),
    "builtins:slice": whole(attrgetter("start", "stop", "step"), object, object, object),
    "builtins:list": Kind(contents=list.copy, fill=_refill(list, list.extend)),
    "builtins:dict": _mapping(),
    "builtins:set": Kind(
        contents=lambda items: list(set.__iter__(items)), fill=_refill(set, set.update), hashes=True
    ),
    "builtins:bytearray": Kind(
        _as("builtins:bytearray", "__len__"),
        (int,),
        buffers.of_length,
        contents=lambda data: [bytes(memoryview(data))],
        fill=lambda data, new: bytearray.__setitem__(data, slice(None), memoryview(*new)),
    ),
    "builtins:memoryview": whole(
        buffers.view_parts,
        object,
        str,
        tuple,
        bool,
        build=buffers.view_from,
    ),
    "builtins:dict_keys": _view("keys"),
    "builtins:dict_values": _view("values"),
    "builtins:dict_items": _view("items"),
    "builtins:mappingproxy": whole(gc.get_referents, object),
    "builtins:traceback": whole(lambda _: (), build=_some_traceback),
    "types:GenericAlias": whole(attrgetter("__origin__", "__args__"), object, tuple),
    "types:UnionType": whole(lambda union: [union.__args__], tuple, build=_union),
    "array:array": Kind(
        _of("array:array", "typecode"),
        (str,),
        contents=_as("array:array", "tobytes"),  # type: ignore[arg-type]
        fill=lambda items, new: (items.__delitem__(slice(None)), items.frombytes(*new)),
        has_subclasses=False,
    ),
    "collections:OrderedDict": _mapping(OrderedDict),
    "collections:Counter": _mapping(),
    "collections:defaultdict": Kind(
        contents=_default_dict_contents, fill=_fill_default_dict, hashes=True
    ),
    "collections:deque": Kind(
        _of("collections:deque", "maxlen"),
        ((int, NoneType),),
        lambda kind, length: _new_then_init("collections:deque")(kind, (), length),
        contents=lambda items: list(deque.__iter__(items)),
        fill=_refill(deque, deque.extend),
    ),
    "datetime:date": Kind(_of("datetime:date", *_DAY), (int,) * 3),
    "datetime:time": Kind(
        _of("datetime:time", *_CLOCK, "tzinfo", "fold"),
        (*(int,) * 4, object, int),
        _with_fold("datetime:time"),
    ),
    "datetime:datetime": Kind(
        _of("datetime:datetime", *_DAY, *_CLOCK, "tzinfo", "fold"),
        (*(int,) * 7, object, int),
        _with_fold("datetime:datetime"),
    ),
    "datetime:timedelta": Kind(
        _of("datetime:timedelta", "days", "seconds", "microseconds"), (int,) * 3
    ),
    "datetime:timezone": Kind(lambda zone: zone.__getinitargs__(), None, called),
    "datetime:tzinfo": Kind(),
    "zoneinfo:ZoneInfo": times.ZONE_INFO,
    "time:struct_time": whole(lambda moment: moment.__reduce__()[1], tuple, dict),
    "decimal:Decimal": Kind(_as("decimal:Decimal"), (str,)),
    "fractions:Fraction": Kind(
        _of("fractions:Fraction", "_numerator", "_denominator"), (int, int), _fraction
    ),
    "pathlib:PosixPath": _TEXT,
    "pathlib:PurePosixPath": _TEXT,
    "pathlib:PureWindowsPath": _TEXT,
    "py:path.local": _TEXT,
    "uuid:UUID": _TEXT,
    **{f"ipaddress:IPv{version}{sort}": _TEXT for version in (4, 6) for sort in _IP},
    "re:Pattern": whole(
        attrgetter("pattern", "flags"),
        (str, bytes),
        int,
        # The flag that is left out would print the compiled pattern.
        build=lambda _, text, flags: library("re").compile(text, flags & ~128),
    ),
    "logging:Logger": whole(
        lambda log: [log.name], str, build=lambda _, name: library("logging").getLogger(name)
    ),
    "logging:RootLogger": whole(lambda _: (), build=lambda _: library("logging").getLogger()),
    "dataclasses:Field": whole(_field_parts, str, object, str, dict, *[object] * 7, build=_field),
    "inspect:Parameter": whole(_parameter_parts, str, int, tuple, tuple, build=_parameter),
    "inspect:Signature": whole(
        lambda found: [tuple(found.parameters.values()), _optional(found.return_annotation)],
        tuple,
        tuple,
        build=lambda kind, taken, given: kind(taken, return_annotation=(*given, kind.empty)[0]),
    ),
    **arrays.TABLE,
    **OF_PACKAGES,
}

VIEWS = ("builtins:dict_keys", "builtins:dict_values", "builtins:dict_items")
"""These cross with their whole dict, which the course's side must not give away."""

_UNNAMED: dict[str, type] = {
    "builtins:dict_keys": type({}.keys()),
    "builtins:dict_values": type({}.values()),
    "builtins:dict_items": type({}.items()),
    "builtins:mappingproxy": MappingProxyType,
    "builtins:traceback": resolve("types:TracebackType"),
}
# Where in its package a class is defined changes between versions.
_BY_SHORT_NAME = {re.sub(r"[.:](.*[.:])?", ":", row): row for row in TABLE}
_BY_SHORT_NAME["_pytest:LocalPath"] = "py:path.local"
_names: dict[int, tuple[type, str]] = {}


def package_of(name: str) -> str:
    """Of a row or a module."""
    return name.partition(":")[0].partition(".")[0]


def class_named(name: str) -> Any:
    """The class of a row. Any other name is an error."""
    if name not in TABLE or (name in OF_PACKAGES and package_of(name) in packages.for_tests_alone):
        raise GarbageError("a value is of no known kind")
    return _class_of(name)


@functools.cache
def _class_of(name: str) -> Any:
    return _UNNAMED.get(name) or resolve(name)


def row_of(kind: type) -> str:
    """The name of this very class in the table. Empty if it is not there."""
    if id(kind) not in _names:
        name = _BY_SHORT_NAME.get(f"{package_of(str(kind.__module__))}:{kind.__qualname__}", "")
        if type(kind) is loaded(symbolic.UNDEFINED):
            name = symbolic.APPLIED  # Each of SymPy's undefined functions is a class of its own.
        elif name and _class_of(name) is not kind:
            name = ""
        _names[id(kind)] = kind, name
    return _names[id(kind)][1]


def base_row_of(kind: type) -> str:
    """The nearest row among a class and its bases that can have subclasses, if there is one."""
    rows = filter(None, map(row_of, kind.__mro__))
    return next((row for row in rows if TABLE[row].has_subclasses), "")
