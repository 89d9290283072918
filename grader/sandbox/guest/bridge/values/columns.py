"""pandas' arrays and indexes as trees for `flat`, and back. Each can hold the other."""

from typing import Any

import numpy as np

from ....protocol.frames import MAX_PAYLOAD_BYTES, GarbageError
from ..refusals import CannotCrossError
from . import times
from .flat import cells, require, vector
from .lazy import lazy

pd, pyarrow = lazy("pandas"), lazy("pyarrow")

_PLAIN = "biufcOS"
_MASKED = {"b": "BooleanArray", "i": "IntegerArray", "u": "IntegerArray", "f": "FloatingArray"}
_ARROW_TEXTS = ("string", "large_string")
_LONGEST_INNER_RANGE = 2**20


def describe_array(array: Any) -> list[Any]:
    dtype, kind = array.dtype, type(array)
    if kind in (np.ndarray, pd.arrays.NumpyExtensionArray) and dtype.kind in _PLAIN:
        return ["plain", np.asarray(array)]
    if kind in (pd.arrays.DatetimeArray, pd.arrays.TimedeltaArray):
        return ["times", array._ndarray, times.describe_zone(getattr(dtype, "tz", None))]
    if kind is pd.arrays.PeriodArray:
        return ["periods", array.asi8, dtype.name]
    if kind is getattr(pd.arrays, _MASKED.get(dtype.kind, ""), None):
        return ["masked", array._data, array._mask]
    if kind is pd.Categorical:
        return ["categorical", array.codes, describe_index(array.categories), dtype.ordered]
    if kind is pd.arrays.IntervalArray:
        return ["intervals", describe_index(array.left), describe_index(array.right), array.closed]
    if type(dtype) is pd.StringDtype:
        is_nan = dtype.na_value is not pd.NA
        # The usual storage depends on whether a side has pyarrow.
        storage = None if dtype == _string_dtype(None, is_nan) else dtype.storage
        return ["texts", _texts(array), storage, is_nan]
    if type(dtype) is pd.ArrowDtype and str(dtype.pyarrow_dtype) in _ARROW_TEXTS:
        return ["arrow texts", _texts(array), str(dtype.pyarrow_dtype)]
    raise CannotCrossError(f"pandas data of the dtype {dtype} cannot cross")


def array_from(described: Any) -> Any:
    match described:
        case ["plain", values]:
            return vector(values, _PLAIN)
        case ["times", values, zone] if vector(values, "Mm").dtype.str in times.DTYPES:
            return times.in_zone(pd.array(values), zone)
        case ["periods", ordinals, str(name)]:
            return pd.arrays.PeriodArray(vector(ordinals, "i"), dtype=pd.PeriodDtype(name))
        case ["masked", values, mask] if vector(values, "biuf").dtype.isnative:
            return getattr(pd.arrays, _MASKED[values.dtype.kind])(values, vector(mask, "b"))
        case ["categorical", codes, categories, bool() | None as ordered]:
            dtype = pd.CategoricalDtype(inner_index_from(categories), ordered)
            return pd.Categorical.from_codes(vector(codes, "i"), dtype=dtype)
        case ["intervals", left, right, str(closed)]:
            return pd.arrays.IntervalArray.from_arrays(
                inner_index_from(left), inner_index_from(right), closed
            )
        case ["texts", texts, str() | None as storage, bool(is_nan)]:
            return _texts_from(texts, _string_dtype(storage, is_nan))
        case ["arrow texts", texts, str(name)] if name in _ARROW_TEXTS:
            return _texts_from(texts, pd.ArrowDtype(getattr(pyarrow, name)()))
    raise GarbageError("an array is of no known kind")


def _string_dtype(storage: str | None, is_nan: bool) -> Any:
    return pd.StringDtype(storage, np.nan) if is_nan else pd.StringDtype(storage)


def _texts(array: Any) -> Any:
    texts = array.to_numpy(object, na_value=None)
    return cells([None if text is None else str.__str__(text) for text in texts])


def _texts_from(texts: Any, dtype: Any) -> Any:
    require(set(map(type, vector(texts, "O"))) <= {str, type(None)})
    return pd.array(texts, dtype)


def describe_index(index: Any) -> list[Any]:
    names = cells(index.names)
    if type(index) is pd.RangeIndex:
        return ["range", names, index.start, index.stop, index.step]
    if type(index) is pd.MultiIndex:
        return ["multi", names, list(map(describe_index, index.levels)), list(index.codes)]
    freq = index.freq if type(index) in (pd.DatetimeIndex, pd.TimedeltaIndex) else None
    return ["index", names, describe_array(index._values), times.describe_offset(freq)]


def index_from(described: Any, longest_range: int = MAX_PAYLOAD_BYTES) -> Any:
    match described:
        case ["range", names, int(start), int(stop), int(step)]:
            index = pd.RangeIndex(start, stop, step)
            require(len(index) <= longest_range)
        case ["multi", names, list(levels), list(codes)]:
            codes = [vector(each, "i") for each in codes]
            index = pd.MultiIndex(list(map(inner_index_from, levels)), codes)
        case ["index", names, values, freq]:
            array = array_from(values)
            index = pd.Index(array, dtype=array.dtype, tupleize_cols=False)
            if freq is not None:
                index = type(index)(index, freq=times.offset_from(freq))
        case _:
            raise GarbageError("an index is of no known kind")
    index.names = vector(names, "O").tolist()
    return index


def inner_index_from(described: Any) -> Any:
    """pandas may write out a range of categories or levels."""
    return index_from(described, _LONGEST_INNER_RANGE)
