"""pandas' frames, series, indexes, arrays and dtypes."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from . import times
from .columns import array_from, describe_array, describe_index, index_from, inner_index_from
from .copies import differ
from .flat import cells, flatten, require, unflatten
from .kinds import Kind, whole
from .lazy import lazy

pd = lazy("pandas")

_INDEXES = ["", *"Range Multi Datetime Timedelta Period Categorical Interval".split()]
_ARRAYS = """
    NumpyExtension Boolean Integer Floating String ArrowString ArrowExtension Datetime Timedelta
    Period Interval
""".split()
_DTYPES = """
    Boolean Int8 Int16 Int32 Int64 UInt8 UInt16 UInt32 UInt64 Float32 Float64 String Arrow
    DatetimeTZ Period Interval
""".split()


def _contents(table: Any, *own: Any) -> list[Any]:
    allows_duplicates = table.flags.allows_duplicate_labels
    return flatten([describe_index(table.index), cells([table.attrs]), allows_duplicates, *own])


def _become(table: Any, new: Any, attrs: Any, allows_duplicates: bool) -> None:
    require(type(attrs) is dict)
    table._update_inplace(new)
    table._attrs = attrs
    table.flags.allows_duplicate_labels = allows_duplicates


def _frame_contents(frame: Any) -> list[Any]:
    columns = list(map(describe_array, frame._iter_column_arrays()))
    return _contents(frame, describe_index(frame.columns), columns)


def _fill_frame(frame: Any, contents: list[Any]) -> None:
    rows, [attrs], allows_duplicates, labels, columns = unflatten(contents)
    index, arrays = index_from(rows), list(map(array_from, columns))
    require(all(len(array) == len(index) for array in arrays))
    # The public constructors would guess a new dtype for a column of objects.
    new = pd.DataFrame._from_arrays(arrays, index_from(labels), index, verify_integrity=False)
    _become(frame, new, attrs, allows_duplicates)


def _series_contents(series: Any) -> list[Any]:
    return _contents(series, cells([series.name]), describe_array(series._values))


def _fill_series(series: Any, contents: list[Any]) -> None:
    rows, [attrs], allows_duplicates, [name], values = unflatten(contents)
    index, array = index_from(rows), array_from(values)
    require(len(array) == len(index))
    _become(series, pd.Series(array, index, array.dtype), attrs, allows_duplicates)
    series.name = name


def _exactly(kind: type, value: Any) -> Any:
    require(type(value) is kind)
    return value


def _extension_array(described: Any) -> Any:
    array = array_from(described)
    return pd.arrays.NumpyExtensionArray(array) if described[0] == "plain" else array


def _array_contents(array: Any) -> list[Any]:
    return flatten(describe_array(array))


def _build_array(kind: type, is_read_only: bool, *contents: Any) -> Any:
    array = _extension_array(unflatten(contents))
    if is_read_only is True:
        array._readonly = True
    return array


def _fill_array(array: Any, contents: list[Any]) -> None:
    if differ(contents, _array_contents(array)):
        new = _extension_array(unflatten(contents))
        require(len(new) == len(array) and new.dtype == array.dtype)
        array[:] = new


def _categories_parts(dtype: Any) -> Sequence[Any]:
    categories = None if dtype.categories is None else describe_index(dtype.categories)
    return flatten([categories, dtype.ordered])


def _categories_dtype(kind: Any, *parts: Any) -> Any:
    categories, ordered = unflatten(parts)
    return kind(categories and inner_index_from(categories), ordered)


def _interval(kind: Any, left: Any, right: Any, closed: str) -> Any:
    require(not any(hasattr(type(type(end)), "is_mirror") for end in (left, right)))
    return kind(left, right, closed)


_INDEX = Kind(
    lambda index: flatten(describe_index(index)),
    None,
    lambda kind, *parts: _exactly(kind, index_from(unflatten(parts))),
    lambda index: list(index.names),
    lambda index, names: setattr(index, "names", names),
    has_subclasses=False,
)
_ARRAY = Kind(
    lambda array: [getattr(array, "_readonly", False), *_array_contents(array)],
    None,
    _build_array,
    _array_contents,
    _fill_array,
    has_subclasses=False,
)
_DTYPE = Kind(
    lambda dtype: _array_contents(pd.array([], dtype)),
    None,
    lambda kind, *parts: _exactly(kind, array_from(unflatten(parts)).dtype),
    has_subclasses=False,
)
TABLE: dict[str, Kind] = {
    "pandas:DataFrame": Kind(
        build=lambda kind: kind(), contents=_frame_contents, fill=_fill_frame, has_subclasses=False
    ),
    "pandas:Series": Kind(
        build=lambda kind: kind(),
        contents=_series_contents,
        fill=_fill_series,
        has_subclasses=False,
    ),
    **{f"pandas:{name}Index": _INDEX for name in _INDEXES},
    **{f"pandas.arrays:{name}Array": _ARRAY for name in _ARRAYS},
    "pandas:Categorical": _ARRAY,
    **{f"pandas:{name}Dtype": _DTYPE for name in _DTYPES},
    "pandas:CategoricalDtype": Kind(
        _categories_parts, None, _categories_dtype, has_subclasses=False
    ),
    "pandas:Interval": whole(
        attrgetter("left", "right", "closed"), object, object, str, build=_interval
    ),
    "pandas.api.typing:NAType": whole(lambda _: (), build=lambda _: pd.NA),
    **times.TABLE,
}
