"""SciPy's sparse matrices and arrays.

SciPy's C code trusts their indices, and its own `check_format` lets some bad ones by.
"""

from itertools import chain, pairwise
from typing import Any

import numpy as np

from .arrays import Array
from .flat import flatten, require, unflatten, vector
from .kinds import Kind

_Shape = tuple[int, ...]
_State = dict[str, Any]
_INDICES = (np.dtype(np.int32), np.dtype(np.int64))
_FARTHEST_DIAGONAL = 2**20
"""Outside its matrix."""


def _contents(matrix: Any) -> list[Any]:
    match matrix.format:
        case "csr" | "csc" | "bsr":
            used = matrix.indptr[-1]
            state = [matrix.data[:used], matrix.indices[:used], matrix.indptr]
        case "coo":
            state = [matrix.data, matrix.has_canonical_format, *matrix.coords]
        case "dia":
            state = [matrix.data, matrix.offsets]
        case "lil":
            data = np.array([*chain(*matrix.data)], matrix.dtype)
            starts = np.cumsum([0, *map(len, matrix.rows)])
            state = [data, np.array([*chain(*matrix.rows)], np.int64), starts]
        case _:
            keys = np.array([*matrix.keys()], np.int64).reshape(-1, matrix.ndim)
            state = [np.array([*matrix.values()], matrix.dtype), *keys.T]
    return flatten([matrix.shape, *state])


def _fill(matrix: Any, contents: list[Any]) -> None:
    sides, data, *rest = unflatten(contents)
    require(all(type(side) is int and 0 <= side < 2**62 for side in sides))
    other_axes = {"csr": [1], "dok": [1], "coo": range(1, 65)}.get(matrix.format, [])
    require(len(sides) == 2 or (len(sides) in other_axes and "array" in type(matrix).__name__))
    require(data.dtype.isnative and data.dtype.kind in "biufc" and data.dtype != np.float16)
    state = _FORMATS[matrix.format](shape := tuple(sides), data, *rest)
    for cached in ("_has_sorted_indices", "_has_canonical_format"):
        vars(matrix).pop(cached, None)
    vars(matrix).update(state, _shape=shape)


def _indices(array: Any, count: int, end: int, start: int = 0) -> Array:
    indices = vector(array, "i")
    require(len(indices) == count and indices.dtype in _INDICES)
    require(end - 1 <= np.iinfo(indices.dtype).max)
    require(not count or start <= int(indices.min()) <= int(indices.max()) < end)
    return indices


def _compressed(lines: int, length: int, data: Array, indices: Any, indptr: Any) -> _State:
    _indices(indices, len(data), length)
    _indices(indptr, lines + 1, len(data) + 1)
    require(indptr[0] == 0 and indptr[-1] == len(data) and (np.diff(indptr) >= 0).all())
    return {"data": data, "indices": indices, "indptr": indptr}


def _csr(shape: _Shape, data: Array, *places: Any) -> _State:
    rows, columns = (1, *shape)[-2:]
    return _compressed(rows, columns, vector(data, "biufc"), *places)


def _bsr(shape: _Shape, data: Array, *places: Any) -> _State:
    (rows, columns), (_, height, width) = shape, data.shape
    require(rows % height == columns % width == 0)
    return _compressed(rows // height, columns // width, data, *places)


def _coo(shape: _Shape, data: Array, is_canonical: Any, *axes: Any) -> _State:
    count = len(vector(data, "biufc"))
    coords = tuple(_indices(axis, count, side) for axis, side in zip(axes, shape, strict=True))
    is_canonical = is_canonical is True and np.unique(coords, axis=1).shape[1] == count
    return {"data": data, "coords": coords, "has_canonical_format": is_canonical}


def _dia(shape: _Shape, data: Array, offsets: Any) -> _State:
    rows, columns = shape
    _indices(offsets, len(data), max(columns, _FARTHEST_DIAGONAL), -max(rows, _FARTHEST_DIAGONAL))
    require(data.ndim == 2 and len(np.unique(offsets)) == len(offsets))
    return {"data": data, "offsets": offsets}


def _lil(shape: _Shape, data: Array, indices: Any, starts: Any) -> _State:
    _csr(shape, data, indices, starts)
    rows, values = (
        np.fromiter((each[a:b].tolist() for a, b in pairwise(starts)), object, shape[0])
        for each in (indices, data)
    )
    require(all(a < b for row in rows for a, b in pairwise(row)))
    return {"dtype": data.dtype, "rows": rows, "data": values}


def _dok(shape: _Shape, data: Array, *axes: Any) -> _State:
    coords = [axis.tolist() for axis in _coo(shape, data, False, *axes)["coords"]]
    keys = coords[0] if len(shape) == 1 else zip(*coords, strict=True)
    return {"dtype": data.dtype, "_dict": dict(zip(keys, data, strict=True))}


_FORMATS: dict[str, Any] = {
    "csr": _csr,
    "csc": lambda shape, *state: _csr(shape[::-1], *state),
    "bsr": _bsr,
    "coo": _coo,
    "dia": _dia,
    "lil": _lil,
    "dok": _dok,
}
_SPARSE = Kind(
    build=lambda kind: kind((1, 1)), contents=_contents, fill=_fill, has_subclasses=False
)
TABLE = {
    f"scipy.sparse:{name}_{sort}": _SPARSE for name in _FORMATS for sort in ("array", "matrix")
}
