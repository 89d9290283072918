"""Values as Python source of a bounded length, written without running any of a student's code."""

import collections
import dataclasses
import enum
import math
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice
from types import CodeType, FunctionType
from typing import Any, NamedTuple

import numpy as np

from ..bridge.values import names

MAX_CHARS = 1200
MAX_ARRAY_ITEMS = 100
_MAX_DEPTH = 20
_MAX_FLAT = MAX_CHARS // 2
_SHORT = frozenset({int, float, bool, type(None)})
_ATOMS = _SHORT | {str}
_BRACKETS: dict[type, str] = {list: "[]", tuple: "()", set: "{}", dict: "{}"}
VIEWS: tuple[type, ...] = (type({}.keys()), type({}.values()), type({}.items()))
_MAPPINGS = (collections.Counter, collections.OrderedDict, collections.defaultdict)
# Each of these writes itself as source, given this import.
_BY_REPR = {
    "datetime": "import datetime",
    **{name: f"from {name} import {{}}" for name in "decimal fractions ipaddress uuid".split()},
}


class Ref(NamedTuple):
    """An object that lives on the solution's side."""

    number: int
    kind: str


class Imported(NamedTuple):
    statement: str
    text: str


class Array(NamedTuple):
    """Kept as bytes, since most are never shown."""

    dtype: str
    shape: tuple[int, ...]
    data: bytes

    def value(self) -> Any:
        return np.frombuffer(self.data, self.dtype).reshape(self.shape)


class Flat(NamedTuple):
    """The start of a list or a tuple of numbers and texts. Written only if it is shown."""

    items: list[Any] | tuple[Any, ...]
    length: int


class Gap(NamedTuple):
    """What cannot be written out."""

    about: str


Part = str | Ref | Imported | Array | Flat | Gap | CodeType
Literal = tuple[Part, ...]
NumberOf = Callable[[object], int | None]

NUMPY = Imported("import numpy as np", "np")
_PANDAS = Imported("import pandas as pd", "pd")


def literal(value: object, number_of: NumberOf = lambda _: None, sort: bool = False) -> Literal:
    """With `sort`, equal dicts are written alike."""
    writer = _Writer(number_of, sort)
    try:
        writer.write(value, 0)
    except Exception:
        # This runs in the middle of a test, whose verdict must not depend on it.
        return (Gap("a value that cannot be written out"),)
    return tuple(writer.parts)


def spelt_out(parts: Literal) -> Iterator[Part]:
    """Without the parts that were kept for later."""
    for part in parts:
        if isinstance(part, Array):
            yield from spelt_out(_of_an_array(part))
        elif isinstance(part, Flat):
            yield from _of_a_flat(part)
        else:
            yield part


def _of_an_array(array: Array) -> Literal:
    value = array.value()
    is_usual = value.dtype in (np.float64, np.int64, np.bool_) or value.dtype.kind == "U"
    dtype = "" if is_usual and value.size else f", dtype={str(value.dtype)!r}"
    if not value.size:
        return NUMPY, f".empty({array.shape}{dtype})"
    writer = _Writer(lambda _: None, sort=False, room=30 * MAX_ARRAY_ITEMS)
    writer.write(value.tolist(), 0)
    return NUMPY, ".array(", *writer.parts, f"{dtype})"


def _of_a_flat(flat: Flat) -> Literal:
    writer = _Writer(lambda _: None, sort=False)
    writer.items(flat.items, type(flat.items), flat.length, 1)
    return tuple(writer.parts)


def imported(value: object) -> Imported | None:
    """A module, class or function that a student can import too."""
    module, _, path = names.name_of(value).partition(":")
    if not module or not (names.is_library(module) or names.is_public(module)):
        return None
    if module == "builtins":
        return Imported("", path)
    if module == "numpy":
        return Imported(NUMPY.statement, f"np.{path}".rstrip("."))
    if not path:
        return Imported(f"import {module}", module)
    return Imported(f"from {module} import {path.partition('.')[0]}", path)


def is_table(value: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and type(value) in (pandas.DataFrame, pandas.Series)


class _Writer:
    def __init__(self, number_of: NumberOf, sort: bool, room: int = MAX_CHARS) -> None:
        self._number_of = number_of
        self._sort = sort
        self._room = room
        self.parts: list[Part] = []

    def write(self, value: Any, depth: int) -> None:
        kind = type(value)
        if kind is np.ndarray and depth <= _MAX_DEPTH and _is_small(value):
            self.parts.append(Array(value.dtype.str, value.shape, value.tobytes()))
            self._room -= 2 + 4 * value.size
        elif kind is str or kind is bytes:
            self._text(value)
        elif kind is float and not math.isfinite(value):
            self._add(f"float('{value}')")
        elif kind is int and value.bit_length() > 3 * MAX_CHARS:
            self._add(Gap(f"a number of {value.bit_length():,} bits"))
        elif kind in _SHORT:
            self._add(repr(value))
        elif kind is Gap:
            self._add(value)
        elif (number := self._number_of(value)) is not None:
            self._add(Ref(number, kind.__name__))
        elif depth > _MAX_DEPTH:
            self._add(Gap("nested more deeply"))
        elif kind in _BRACKETS:
            self._container(value, kind, depth + 1)
        elif kind is np.ndarray and value.size > MAX_ARRAY_ITEMS:
            self._add(Gap(f"an array of shape {value.shape}"))
        else:
            self._other(value, kind, depth + 1)

    def _add(self, part: Part) -> None:
        self._room -= len(part) if type(part) is str else 2
        if type(part) is str and self.parts and type(last := self.parts[-1]) is str:
            self.parts[-1] = last + part
        else:
            self.parts.append(part)

    def _text(self, text: str | bytes) -> None:
        shown = text[: max(self._room, 20)]
        self._add(repr(shown))
        if len(shown) < len(text):
            self._add(" + ")
            self._add(Gap(f"{len(text) - len(shown):,} more characters"))

    def _container(self, value: Any, kind: type, depth: int) -> None:
        if kind is set and not value:
            return self._add("set()")
        if kind in (list, tuple) and _is_flat(start := value[:_MAX_FLAT], is_whole=depth == 1):
            self._room -= 4 * len(start)
            return self._add(Flat(start, len(value)))
        items = value.items() if kind is dict else value
        if (kind is set or (kind is dict and self._sort)) and len(value) <= MAX_CHARS:
            items = _in_order(items, keys=value)
        return self.items(items, kind, len(value), depth)

    def items(self, items: Iterable[Any], kind: type, length: int, depth: int) -> None:
        opening, closing = _BRACKETS[kind][0], _BRACKETS[kind][1]
        self._add(opening)
        for index, item in enumerate(items):
            if index:
                self._add(", ")
            if self._room <= 0:
                self._add(Gap(f"{length - index:,} more"))
                break
            if kind is dict:
                self.write(item[0], depth)
                self._add(": ")
            self.write(item[1] if kind is dict else item, depth)
        self._add(",)" if kind is tuple and length == 1 else closing)

    def _other(self, value: Any, kind: type, depth: int) -> None:
        package = str(kind.__module__).partition(".")[0]
        maker = imported(kind)
        if names.is_class(value) or names.has_a_name(kind):
            is_plain = kind is FunctionType and not value.__closure__
            about = Gap(f"the test's {'class' if names.is_class(value) else 'function'}")
            self._add(imported(value) or (value.__code__ if is_plain else about))
        elif is_table(value):
            self._table(value, depth)
        elif kind in VIEWS:
            self._add(Gap(f"a {kind.__name__} of length {len(value):,}"))
        elif maker is None or package in ("unittest", "_pytest"):
            self._add(Gap(f"the test's {kind.__name__}"))
        elif kind in (complex, range):
            self._add(repr(value))
        elif package in _BY_REPR and len(text := repr(value)) < MAX_CHARS:
            self._add(Imported(_BY_REPR[package].format(kind.__name__), text))
        elif package == "pathlib":
            self._call(Imported("from pathlib import Path", "Path"), [str(value)], {}, depth)
        elif isinstance(value, enum.Enum):
            self._add(maker._replace(text=f"{maker.text}.{value.name}"))
        elif package == "torch" and kind.__name__ == "Tensor" and value.numel() <= MAX_ARRAY_ITEMS:
            self._call(Imported("import torch", "torch.tensor"), [value.tolist()], {}, depth)
        elif (arguments := _arguments(value, kind)) is not None:
            self._call(maker, *arguments, depth)
        else:
            self._add(Gap(f"a {kind.__name__}"))

    def _table(self, table: Any, depth: int) -> None:
        if table.size > 2 * MAX_ARRAY_ITEMS or (table.ndim == 2 and not table.columns.is_unique):
            return self._add(Gap(f"a {type(table).__name__} of shape {table.shape}"))
        data = table.to_dict("list") if table.ndim == 2 else table.tolist()
        index = table.index.tolist()
        is_counted = type(table.index).__name__ == "RangeIndex" and index == [*range(len(index))]
        maker = _PANDAS._replace(text=f"pd.{type(table).__name__}")
        sort, self._sort = self._sort, False
        self._call(maker, [data], {} if is_counted else {"index": index}, depth)
        self._sort = sort
        return None

    def _call(self, maker: Imported, args: list[Any], keywords: dict[str, Any], depth: int) -> None:
        self._add(maker)
        self._add("(")
        named = [*(("", each) for each in args), *((f"{k}=", v) for k, v in keywords.items())]
        for index, (name, each) in enumerate(named):
            self._add(f", {name}" if index else name)
            self.write(each, depth)
        self._add(")")


def _is_small(array: Any) -> bool:
    is_short = array.size <= MAX_ARRAY_ITEMS and array.nbytes < 4 * MAX_CHARS
    return bool(is_short and array.dtype.kind in "biufcU")


def _is_flat(items: Collection[Any], is_whole: bool) -> bool:
    """Within another value only numbers count, since the room that texts need is not known."""
    return (_ATOMS if is_whole else _SHORT).issuperset(map(type, items))


def _in_order(items: Iterable[Any], keys: Collection[Any]) -> Iterable[Any]:
    """Only what Python itself compares is sorted, so that no object is asked."""
    kinds = set(map(type, keys))
    if kinds <= {str} or kinds <= {int, float, bool}:
        return [item for _, item in sorted(zip(keys, items, strict=True), key=lambda pair: pair[0])]
    return items


def _arguments(value: Any, kind: type) -> tuple[list[Any], dict[str, Any]] | None:
    """What a library's class, or one that the course gives, is called with to make this."""
    if isinstance(value, np.number | np.bool_ | np.str_):
        return [value.item()], {}
    if kind in (frozenset, collections.deque) and len(value) <= MAX_CHARS:
        return [list(_in_order(value, value) if kind is frozenset else value)], {}
    if kind in _MAPPINGS and len(value) <= MAX_CHARS:
        # Copying hashes the keys, which must therefore be no objects.
        if _ATOMS.issuperset(map(type, dict.keys(value))):
            factory = [value.default_factory] if kind is collections.defaultdict else []
            return [*factory, dict(value)], {}
    elif kind is bytearray:
        return [bytes(islice(value, MAX_CHARS + 1))], {}
    elif kind is slice:
        return [value.start, value.stop, value.step], {}
    elif names.is_public(kind.__module__) and isinstance(value, tuple):
        return (list(value), {}) if hasattr(kind, "_fields") else None
    elif names.is_public(kind.__module__) and dataclasses.is_dataclass(kind):
        return [], {f.name: getattr(value, f.name) for f in dataclasses.fields(kind) if f.init}
    return None
