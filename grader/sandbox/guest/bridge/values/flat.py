"""Writes the state of a package's value as one blob and the objects that it holds.

An unchanged value then has the same bytes and the very same objects, as `copies.differ` needs.
The state is a tree of lists, scalars and arrays. Any other object goes into it through `cells`.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import islice, repeat
from operator import is_
from typing import Any

import msgspec
import numpy as np

from ....protocol.frames import GarbageError
from .arrays import Array, checked_shape, dtype_from


def require(is_so: object) -> None:
    if not is_so:
        raise GarbageError("a value is malformed")


def cells(objects: Collection[Any]) -> Array:
    return np.fromiter(objects, object, len(objects))


def vector(array: Any, kinds: str) -> Array:
    """An array that has come, if it has one axis and a dtype of one of these kinds."""
    require(type(array) is np.ndarray and array.ndim == 1 and array.dtype.kind in kinds)
    return array  # type: ignore[no-any-return]


def flatten(tree: Any) -> list[Any]:
    objects: list[Any] = []

    def written(array: Any) -> Any:
        if isinstance(array, np.generic):
            return array.item()
        if array.dtype == object:
            objects.extend(items := array.ravel().tolist())
            # People find missing cells with `is np.nan`.
            data = bytes(map(is_, items, repeat(np.nan)))
        else:
            data = array.tobytes()
        return {"dtype": array.dtype.str, "shape": array.shape, "data": data}

    return [msgspec.msgpack.encode(tree, enc_hook=written), *objects]


def unflatten(flat: Sequence[Any]) -> Any:
    blob, *objects = flat
    require(type(blob) is bytes)
    return _read(msgspec.msgpack.decode(blob), iter(objects))


def _read(node: Any, objects: Iterator[Any]) -> Any:
    if type(node) is list:
        return [_read(each, objects) for each in node]
    if type(node) is not dict:
        return node
    dtype, shape = dtype_from(node["dtype"]), checked_shape(tuple(node["shape"]))
    if dtype.kind == "O":
        array = cells(list(islice(objects, math.prod(shape))))
        array[np.frombuffer(node["data"], np.uint8) != 0] = np.nan
        return array.reshape(shape)
    array = np.frombuffer(node["data"], dtype).reshape(shape)
    # C code takes a bool to be 0 or 1.
    return array.view(np.uint8).astype(bool) if dtype.kind == "b" else array.copy()
