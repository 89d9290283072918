"""Keeps a long-lived process from holding memory that it no longer uses."""

import contextlib
import ctypes
import gc

GIVE_BACK_SECONDS = 1
_M_ARENA_MAX = -8

_libc = ctypes.CDLL(None)
"""Only glibc has, and needs, both functions that are used."""


def use_one_arena() -> None:
    """Each thread would get one, which grows to that thread's peak. Call it before any starts."""
    with contextlib.suppress(AttributeError):
        _libc.mallopt(_M_ARENA_MAX, 1)


def settle() -> None:
    """For a process that has started up."""
    gc.freeze()  # The collector would otherwise walk all imports, and stall a request.
    # Full collections are then cheap, and the garbage of hundreds of grades need not wait for one.
    gc.set_threshold(2000, 5, 1)
    gc.collect()  # It paces itself by the objects that it last found, frozen since or not.


def give_back() -> None:
    """By itself, `free` returns only the end of the heap."""
    with contextlib.suppress(AttributeError):
        _libc.malloc_trim(0)
