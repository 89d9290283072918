"""Values as they cross the bridge: data only, and never a pickle.

Scalars are MessagePack's own. Everything else is a list that starts with a tag. Arrays keep their
bytes outside that tree, so that the tree, which grows when it is decoded, can have a small limit.

To let another type cross, give it a tag in `Packer._node` and a case in `Unpacker._value`.
That case gets hostile fields: match their types, and let no small input ask for much work.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import msgspec
import numpy as np

from ...protocol.frames import MAX_ARRAY_BYTES, MAX_MESSAGE_BYTES, GarbageError

MAX_DEPTH = 32
MAX_TREE_BYTES = MAX_MESSAGE_BYTES - 2**16

_DTYPES = {
    dtype.str: dtype
    for code in "?" + np.typecodes["AllInteger"] + np.typecodes["AllFloat"]
    for dtype in (np.dtype(code), np.dtype(code).newbyteorder())
}
_NATIVE = frozenset({type(None), bool, float, str, bytes})
_INT64 = range(-(2**63), 2**64)
_CONTAINERS = (list, tuple, set, frozenset, dict)
_FEW_NODES = 10_000

Array = np.ndarray[Any, Any]


class CannotCrossError(TypeError):
    pass


def _refuse(value: object) -> Sequence[object]:
    raise CannotCrossError(f"a {type(value).__name__} cannot cross between tests and solution")


def _expect_no_objects(fields: list[Any]) -> object:
    raise GarbageError("an object where only data may stand")


def _count_nodes(value: object, depth: int, counted: dict[int, int]) -> int:
    """The nodes that encoding would write, found by visiting each shared container only once."""
    if depth == 0 or not isinstance(value, _CONTAINERS):
        return 0
    if id(value) not in counted:
        counted[id(value)] = 0
        items = [*value, *value.values()] if isinstance(value, dict) else value
        nested = (item for item in items if isinstance(item, _CONTAINERS))
        counted[id(value)] = len(items) + sum(_count_nodes(x, depth - 1, counted) for x in nested)
    return counted[id(value)]


class Packer:
    """Encodes one value. `describe` turns an object that is not data into a few fields."""

    def __init__(self, describe: Callable[[object], Sequence[object]] = _refuse) -> None:
        self._describe = describe
        self._chunks: list[bytes] = []
        self._array_bytes = 0
        self._nodes = 0
        self._whole: object = None
        self.arrays: list[Array] = []
        self.subclasses: set[str] = set()

    def pack(self, value: object) -> tuple[bytes, bytes]:
        self._whole = value
        try:
            tree = msgspec.msgpack.encode(self._node(value, MAX_DEPTH))
        except UnicodeEncodeError as error:
            raise CannotCrossError("a string with a lone surrogate cannot cross") from error
        self._check_size(len(tree))
        return tree, b"".join(self._chunks)

    def _node(self, value: Any, depth: int) -> object:
        kind = type(value)
        if kind in _NATIVE or (kind is int and value in _INT64):
            return value
        if depth == 0:
            raise CannotCrossError(f"a value nested more than {MAX_DEPTH} deep cannot cross")
        if isinstance(value, np.ndarray):
            self._note_subclass(kind, np.ndarray)
            self.arrays.append(value)
            return ["array", *self._array(np.asarray(value))]
        if isinstance(value, np.number | np.bool_):
            return ["scalar", *self._array(np.asarray(value))]
        if isinstance(value, list | tuple):
            base = list if isinstance(value, list) else tuple
            self._note_subclass(kind, base)
            return [base.__name__, *self._children(value, depth)]
        if isinstance(value, set | frozenset):
            tag = "set" if isinstance(value, set) else "frozenset"
            return [tag, *self._children(list(value), depth)]
        if isinstance(value, dict):
            return ["dict", *self._children([x for pair in value.items() for x in pair], depth)]
        if isinstance(value, int):
            return ["int", hex(value)]
        if isinstance(value, complex):
            return ["complex", float(value.real), float(value.imag)]
        if isinstance(value, float):
            return float(value)
        if isinstance(value, str):
            return "".join(value)
        if isinstance(value, bytes | bytearray):
            return bytes(value)
        return ["object", *self._children(self._describe(value), depth)]

    def _children(self, values: Sequence[object], depth: int) -> list[object]:
        # A few lists that share their items can stand for billions of nodes.
        if self._nodes <= _FEW_NODES < self._nodes + len(values):
            self._check_size(_count_nodes(self._whole, MAX_DEPTH, {}))
        self._nodes += len(values)
        self._check_size(self._nodes)
        return [self._node(value, depth - 1) for value in values]

    def _array(self, array: Array) -> list[object]:
        if array.dtype.str not in _DTYPES:
            raise CannotCrossError(f"an array of dtype {array.dtype} cannot cross: use numbers")
        self._array_bytes += array.nbytes
        if self._array_bytes > MAX_ARRAY_BYTES:
            raise CannotCrossError(f"more than {MAX_ARRAY_BYTES >> 20} MiB of arrays cannot cross")
        fortran = array.flags.f_contiguous and not array.flags.c_contiguous
        self._chunks.append(array.tobytes("F" if fortran else "C"))
        return [array.dtype.str, array.shape, fortran]

    def _note_subclass(self, kind: type, base: type) -> None:
        if kind is not base:
            self.subclasses.add(f"A {kind.__name__} was read as a plain {base.__name__}.")

    @staticmethod
    def _check_size(tree_bytes: int) -> None:
        if tree_bytes > MAX_TREE_BYTES:
            limit = MAX_MESSAGE_BYTES >> 20
            raise CannotCrossError(f"more than {limit} MiB of lists and text cannot cross")


class Unpacker:
    """Decodes one value from bytes that may be hostile. `revive` undoes a packer's `describe`."""

    def __init__(self, revive: Callable[[list[Any]], object] = _expect_no_objects) -> None:
        self._revive = revive
        self._rest = memoryview(b"")
        self.arrays: list[Array] = []

    def unpack(self, tree: bytes, arrays: bytes) -> Any:
        self._rest = memoryview(arrays)
        try:
            return self._value(msgspec.msgpack.decode(tree), MAX_DEPTH)
        except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError) as error:
            raise GarbageError("a value cannot be read") from error

    def _value(self, node: Any, depth: int) -> object:
        kind = type(node)
        if kind in _NATIVE or kind is int:
            return node
        if kind is not list or depth == 0:
            raise GarbageError("a value is of no known kind, or nested too deep")
        tag, *fields = node
        if tag == "array":
            self.arrays.append(self._array(*fields))
            return self.arrays[-1]
        if tag == "scalar":
            return self._array(*fields).reshape(())[()]
        items: list[Any] = [self._value(field, depth - 1) for field in fields]
        match tag, items:
            case "list", _:
                return items
            case "tuple", _:
                return tuple(items)
            case "set", _:
                return set(items)
            case "frozenset", _:
                return frozenset(items)
            case "dict", _:
                return dict(zip(items[::2], items[1::2], strict=True))
            case "int", [str(digits)]:
                return int(digits, 16)
            case "complex", [float(real), float(imaginary)]:
                return complex(real, imaginary)
            case "object", _:
                return self._revive(items)
        raise GarbageError("a value is of no known kind")

    def _array(self, dtype_name: str, shape: list[int], fortran: bool) -> Array:
        dtype = _DTYPES[dtype_name]
        if len(shape) > 64 or not all(type(side) is int and side >= 0 for side in shape):
            raise GarbageError("an array has no proper shape")
        size = math.prod(shape) * dtype.itemsize
        if size > len(self._rest):
            raise GarbageError("an array is longer than its bytes")
        flat = np.frombuffer(self._rest[:size], dtype).copy()
        self._rest = self._rest[size:]
        return flat.reshape(shape, order="F" if fortran else "C")
