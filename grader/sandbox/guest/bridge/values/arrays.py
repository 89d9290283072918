"""NumPy's arrays, scalars and dtypes."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ....protocol.frames import MAX_PAYLOAD_BYTES, GarbageError
from ..refusals import CannotCrossError
from .kinds import Kind

Array = np.ndarray[Any, Any]
MASKED = "numpy.ma:MaskedArray"

_NUMBERS = {
    dtype.str: dtype
    for code in "?" + np.typecodes["AllInteger"] + np.typecodes["AllFloat"]
    for dtype in (np.dtype(code).newbyteorder(), np.dtype(code))
}
_NUMBER_NAMES = {id(dtype): dtype.str for dtype in _NUMBERS.values()}


def describe(dtype: np.dtype[Any]) -> Any:
    """A text, a (dtype, shape) pair, or the names, dtypes, offsets, titles and size of a record."""
    if dtype.names is not None and dtype.fields is not None:
        if dtype.hasobject:
            raise CannotCrossError("a structured array with a field of objects cannot cross")
        formats = tuple(describe(dtype.fields[name][0]) for name in dtype.names)
        offsets = tuple(dtype.fields[name][1] for name in dtype.names)
        titles = tuple((*dtype.fields[name], None)[2] for name in dtype.names)
        return dtype.names, formats, offsets, titles, dtype.itemsize
    if dtype.subdtype:
        return describe(dtype.base), dtype.shape
    return "T" if dtype.kind == "T" else dtype.str


def dtype_from(described: Any, in_a_record: bool = False) -> np.dtype[Any]:
    match described:
        case str(text) if text in _NUMBERS:
            return _NUMBERS[text]
        case "|O" | "T" if not in_a_record:
            return np.dtype(str(described))
        case str(text) if len(text) < 30 and text[1:2] in "SUVMm" and "," not in text:
            return np.dtype(text)
        case (base, tuple(shape)):
            return np.dtype((dtype_from(base, True), checked_shape(shape)))
        case (tuple(names), tuple(formats), tuple(offsets), tuple(titles), int(size)):
            kinds = [dtype_from(each, True) for each in formats]
            fields: Any = {"names": names, "formats": kinds, "offsets": offsets, "itemsize": size}
            return np.dtype(fields | {"titles": titles})  # type: ignore[no-any-return]
    raise GarbageError("an array has no proper dtype")


def checked_shape(shape: tuple[Any, ...], item_bytes: int = 1) -> tuple[int, ...]:
    if len(shape) > 64 or not all(type(side) is int and side >= 0 for side in shape):
        raise GarbageError("an array has no proper shape")
    if math.prod(shape) * max(item_bytes, 1) > MAX_PAYLOAD_BYTES:
        raise GarbageError("an array is too large")
    return shape


def holds_objects(array: object) -> bool:
    return isinstance(array, np.ndarray) and array.dtype.kind in "OT"


def _parts(array: Array) -> Sequence[Any]:
    if array.nbytes > MAX_PAYLOAD_BYTES:
        raise CannotCrossError(f"an array of more than {MAX_PAYLOAD_BYTES >> 20} MiB cannot cross")
    return describe(array.dtype), array.shape, array.flags.fnc


def _build(kind: type[Array], described: Any, shape: tuple[Any, ...], fortran: bool) -> Array:
    dtype = dtype_from(described)
    checked_shape(shape, dtype.itemsize)
    zeros = np.zeros(shape, dtype, "F" if fortran else "C")
    return zeros if kind is np.ndarray else zeros.view(kind)


def _contents(array: Array) -> list[Any]:
    plain = np.asarray(array)
    head = _head(plain.flags.writeable, plain.shape)
    return [head, *plain.ravel().tolist()] if plain.dtype.kind in "OT" else [head, plain.tobytes()]


@functools.lru_cache(256)
def _head(writeable: bool, shape: tuple[int, ...]) -> bytes:
    """The bytes of the flat array would not say that its shape has changed."""
    return f"{int(writeable)} {' '.join(map(str, shape))}".encode()


def in_one_piece(array: Array) -> tuple[list[Any], list[Any]] | None:
    """The fields and the contents of an array of plain numbers, which need not wait for a fill."""
    name = _NUMBER_NAMES.get(id(array.dtype))
    if name is None or array.nbytes > MAX_PAYLOAD_BYTES:
        return None
    flags, shape, data = array.flags, array.shape, array.tobytes()
    writeable = flags.writeable
    return [name, shape, flags.fnc, writeable, data], [_head(writeable, shape), data]


def from_one_piece(
    name: str, shape: list[int], fortran: bool, writeable: bool, data: bytes
) -> tuple[Array, list[Any]]:
    """The array and its contents. NumPy checks the shape, and that the bytes are enough for it."""
    if type(shape) is not list or type(data) is not bytes:
        raise GarbageError("an array has a part of the wrong type")
    array: Array = np.ndarray(shape, _NUMBERS[name], data)
    if array.nbytes != len(data):
        raise GarbageError("an array is not as long as its bytes")
    array = array.copy("F" if fortran else "C")
    if not writeable:
        array.flags.writeable = False
    return array, [_head(bool(writeable), array.shape), data]


def _fill(array: Array, contents: list[Any]) -> None:
    head, *items = contents
    writeable, *shape = map(int, bytes.split(head))
    if tuple(shape) != array.shape:
        array.shape = tuple(shape)
    if holds_objects(array):
        new = np.fromiter(items, object, len(items))
    elif array.nbytes:
        new = np.frombuffer(memoryview(*items), array.dtype)
    else:
        new = array
    if writeable and array.flags.owndata:
        array.flags.writeable = True
    if array.flags.writeable:
        np.copyto(array, new.reshape(array.shape), "unsafe")
        array.flags.writeable = bool(writeable)


def scalar_parts(scalar: np.generic) -> Sequence[Any]:
    array = np.asarray(scalar)
    return describe(array.dtype), array.tobytes()


def scalar_from(described: Any, data: bytes) -> Any:
    dtype = dtype_from(described, in_a_record=True)
    if dtype.itemsize != len(data):
        raise GarbageError("a scalar is not as long as its bytes")
    return np.frombuffer(data, dtype).copy()[0] if data else np.zeros((), dtype)[()]


def owner_of(array: Array) -> Array:
    """The array whose memory this one shows."""
    while isinstance(array.base, np.ndarray):
        array = array.base
    return array


def place_in(view: Array, whole: Array) -> list[Any] | None:
    """Where a view lies in an array without gaps, as `view_of` takes it. None if it does not."""
    if not (whole.flags.forc and view.size) or view.dtype.hasobject or holds_objects(whole):
        return None
    low, high = np.lib.array_utils.byte_bounds(view)
    start, end = np.lib.array_utils.byte_bounds(whole)
    if low < start or high > end:
        return None
    offset = view.__array_interface__["data"][0] - start
    return [describe(view.dtype), view.shape, view.strides, offset, bool(view.flags.writeable)]


def view_of(
    whole: Array, described: Any, shape: Any, strides: Any, offset: int, writeable: bool
) -> Array:
    """NumPy checks that the view stays inside the array."""
    dtype = dtype_from(described, in_a_record=True)
    if type(whole) is not np.ndarray or holds_objects(whole):
        raise GarbageError("a view is of nothing that can have one")
    if type(offset) is not int or not 0 <= offset < whole.nbytes:
        raise GarbageError("a view lies outside its array")
    shape = checked_shape(tuple(shape), dtype.itemsize)
    # NumPy's own check multiplies these, and could overflow.
    if not all(type(step) is int and abs(step) <= MAX_PAYLOAD_BYTES for step in strides):
        raise GarbageError("a view lies outside its array")
    view: Array
    if whole.flags.forc:
        view = np.ndarray(shape, dtype, whole.T if whole.flags.fnc else whole, offset, strides)
    else:
        view = _view_across_gaps(whole, np.ndarray(shape, dtype, whole.copy("C"), offset, strides))
    if not writeable:
        view.flags.writeable = False
    return view


def _view_across_gaps(whole: Array, of_copy: Array) -> Array:
    """The other side's copy of `whole` has no gaps. What lies in the gaps here must stay unseen."""
    size = whole.itemsize
    start = (
        of_copy.__array_interface__["data"][0] - owner_of(of_copy).__array_interface__["data"][0]
    )
    if of_copy.dtype != whole.dtype or any(n % size for n in (start, *of_copy.strides)):
        return of_copy
    flat = np.asarray((start + _offsets(of_copy.shape, of_copy.strides)) // size)
    wanted = np.asarray(_offsets(whole.shape, whole.strides).ravel()[flat])
    first = wanted.flat[0]
    steps = [
        int(wanted.take([min(1, n - 1)], axis).flat[0] - first) for axis, n in enumerate(flat.shape)
    ]
    if not np.array_equal(first + _offsets(flat.shape, steps), wanted):
        return of_copy  # NumPy would have had to copy this one too.
    corner = whole[tuple(slice(at, None) for at in np.unravel_index(flat.flat[0], whole.shape))]
    return np.lib.stride_tricks.as_strided(corner, of_copy.shape, steps)


def _offsets(shape: Sequence[int], strides: Sequence[int]) -> Array:
    axes = np.indices(shape, sparse=True)
    return np.zeros(shape, int) + sum(axis * step for axis, step in zip(axes, strides, strict=True))


def _fill_masked(masked: Any, contents: list[Any]) -> None:
    *data, mask = contents
    _fill(masked.view(np.ndarray), data)
    masked.mask = np.frombuffer(memoryview(mask), bool).reshape(masked.shape)


ARRAY = Kind(_parts, (object, tuple, bool), _build, _contents, _fill, has_subclasses=False)
TABLE = {
    "numpy:ndarray": ARRAY,
    "numpy:matrix": ARRAY,
    MASKED: Kind(
        _parts,
        (object, tuple, bool),
        _build,
        lambda masked: [*_contents(masked), np.ma.getmaskarray(masked).tobytes()],
        _fill_masked,
        has_subclasses=False,
    ),
    "numpy:generic": Kind(scalar_parts, (object, bytes), lambda _, *parts: scalar_from(*parts)),
    "numpy:dtype": Kind(lambda dtype: [describe(dtype)], (object,), lambda _, of: dtype_from(of)),
}
