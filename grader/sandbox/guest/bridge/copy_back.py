"""Applies to the caller's arguments what a call did to its copies of them."""

import numpy as np

from ...protocol.frames import GarbageError
from .values import Array


def copy_arrays(originals: list[Array], changed: list[Array]) -> None:
    for original, copy in zip(originals, changed, strict=False):
        same_kind = (copy.shape, copy.dtype) == (original.shape, original.dtype)
        if same_kind and original.flags.writeable and copy.tobytes() != original.tobytes():
            np.copyto(original, copy)


def copy_attributes(instance: object, names: tuple[str, ...], values: list[object]) -> None:
    for name, value in zip(names, values, strict=True):
        if isinstance(value, np.generic):
            value = value.item()
        if type(value) is not type(getattr(instance, name)):
            raise GarbageError("a copied attribute changed its type")
        setattr(instance, name, value)
