"""Whether two results are the same. No method of a solution's object has a say in that."""

import cmath
from collections import deque
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

_AS_THEY_ARE = (type(None), bool, range, Fraction, Decimal, date, datetime, time, timedelta)
# Each reads a subclass's data with the built-in class's own method.
_SCALARS: dict[type, Any] = {
    int: int.__index__,
    float: float.__float__,
    complex: complex.__complex__,
    str: str.__str__,
    bytes: bytes.__bytes__,
    bytearray: bytearray.copy,
}
_COLLECTIONS: tuple[Any, ...] = (list, tuple, set, frozenset, deque)
_NUMBERS = (bool, int, float, complex, Fraction, Decimal)


class NotDataError(Exception):
    """The text is the name of a class whose objects cannot be compared."""


def as_data(value: Any) -> Any:
    """A copy that is made of built-in classes and arrays alone."""
    kind = type(value)
    if any(kind is each for each in _AS_THEY_ARE):
        return value
    if issubclass(kind, np.generic) and not issubclass(kind, np.void):
        return np.generic.item(value)
    if issubclass(kind, np.ndarray) and not issubclass(kind, np.ma.MaskedArray):
        array = np.ndarray.view(value, np.ndarray).copy()
        if array.dtype.hasobject:
            return np.asarray(np.frompyfunc(as_data, 1, 1)(array), object)
        return array
    if issubclass(kind, dict):
        return {as_data(key): as_data(each) for key, each in dict.items(value)}
    for base, read in _SCALARS.items():
        if issubclass(kind, base):
            return read(value)
    for base in _COLLECTIONS:
        if issubclass(kind, base):
            return base(map(as_data, base.__iter__(value)))
    raise NotDataError(kind.__name__)


def is_like(actual: Any, expected: Any, tolerance: float) -> bool:
    """As `==` has it, but for rounding and NaN. `expected` is data already."""
    try:
        return _is_like(as_data(actual), expected, tolerance)
    except (NotDataError, RecursionError, ArithmeticError, TypeError, ValueError):
        return False


def _is_like(actual: Any, expected: Any, tolerance: float) -> bool:
    kind = type(expected)
    if kind is np.ndarray:
        return _is_like_array(np.asarray(actual), expected, tolerance)
    if type(actual) is np.ndarray:
        return actual.ndim == 0 and _is_like(actual.item(), expected, tolerance)
    if kind in _NUMBERS and type(actual) in _NUMBERS:
        return _is_like_number(actual, expected, tolerance)
    if kind is dict and type(actual) is dict:
        same_keys = actual.keys() == expected.keys()
        return same_keys and all(_is_like(actual[k], expected[k], tolerance) for k in expected)
    if kind in (list, tuple, deque) and type(actual) is kind:
        pairs = zip(actual, expected, strict=False)
        return len(actual) == len(expected) and all(_is_like(a, e, tolerance) for a, e in pairs)
    return bool(actual == expected)


def _is_like_number(actual: Any, expected: Any, tolerance: float) -> bool:
    if actual == expected or (actual != actual and expected != expected):
        return True
    if type(expected) in (float, complex):
        margin = margin_of(expected, tolerance)
        return cmath.isfinite(expected) and abs(complex(actual) - expected) <= margin
    # However large an exact number is, a float must have all its digits.
    return type(actual) is float and abs(Fraction(actual) - Fraction(expected)) <= tolerance


def _is_like_array(actual: Any, expected: Any, tolerance: float) -> bool:
    if actual.shape != expected.shape:
        return False
    if expected.dtype.kind not in "fc" or actual.dtype.kind not in "biufc":
        return _is_like(actual.tolist(), expected.tolist(), tolerance)
    with np.errstate(all="ignore"):
        margin = margin_of(expected, tolerance)
        return bool(np.allclose(actual, expected, rtol=0, atol=margin, equal_nan=True))


def margin_of(expected: Any, tolerance: float) -> float:
    """Rounding errors follow an array's largest entry, and spread to the small ones."""
    with np.errstate(all="ignore"):
        sizes = np.abs(np.ravel(expected))
    return tolerance * float(sizes[np.isfinite(sizes)].max(initial=1))
