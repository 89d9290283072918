"""Memory views, and the buffers that a call is given to write into."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ....protocol.frames import MAX_PAYLOAD_BYTES, GarbageError
from .arrays import holds_objects


def view_parts(view: memoryview) -> Sequence[Any]:
    """A view of a part crosses as a read-only copy of that part, and gives nothing else away."""
    data = view.obj if _is_shared(view) else view.tobytes()
    return data, view.format, view.shape, view.readonly


def view_from(kind: Any, data: Any, format: str, shape: tuple[int, ...], read_only: bool) -> Any:
    view = kind(data)
    if holds_objects(data):
        raise GarbageError("a view is of addresses")
    if (view.format, view.shape) != (format, shape):
        view = view.cast("B").cast(format, shape)
    return view.toreadonly() if read_only else view


def of_length(kind: Any, length: int) -> Any:
    """A buffer has its length from the start, since it cannot grow once there is a view of it."""
    if length > MAX_PAYLOAD_BYTES:
        raise GarbageError("a buffer is too long")
    bytearray.__init__(buffer := bytearray.__new__(kind), length)
    return buffer


def is_borrowed(value: object) -> bool:
    """Whether it is a view to write into that would not cross as one, as `readinto` is given."""
    if type(value) is not memoryview:
        return False
    try:
        is_shared = _is_shared(value)
    except ValueError:  # It has been released.
        return False
    return value.c_contiguous and value.nbytes > 0 and not (value.readonly or is_shared)


@contextlib.contextmanager
def written_back(arguments: tuple[Any, ...]) -> Iterator[tuple[Any, ...]]:
    """The arguments, with a buffer of its own for each borrowed view.

    The view itself must not be kept: `io.BufferedReader` frees its memory without releasing it.
    """
    own = {at: bytearray(each) for at, each in enumerate(arguments) if is_borrowed(each)}
    try:
        yield tuple(
            memoryview(own[at]).cast(each.format, each.shape) if at in own else each
            for at, each in enumerate(arguments)
        )
    finally:
        for at, buffer in own.items():
            if is_borrowed(arguments[at]):
                arguments[at].cast("B")[:] = buffer


def _is_shared(view: memoryview) -> bool:
    """Whether it shows the whole of something that can cross with it."""
    whole: Any = view.obj
    can_cross = type(whole) in (bytes, bytearray, np.ndarray)
    return can_cross and view.c_contiguous and view.nbytes == memoryview(whole).nbytes
