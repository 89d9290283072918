"""For catalogs: failures that carry evidence, which the grader shows and diagnoses by."""

import contextlib
import copy
import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Rows = list[list[float]]


class BrokenError(AssertionError):
    """A broken promise of the contract.

    `symptoms` name what is wrong, most important first. `code` repeats the failure when pasted
    into Python. Small matrices are drawn on the result's page: those that `shown` was given for
    `expected` and `actual`, and the `matrices` that `inputs` gives.
    """

    def __init__(
        self,
        message: str,
        symptoms: Iterable[str],
        code: str = "",
        expected: str = "",
        actual: str = "",
        matrices: Iterable[dict[str, Any]] = (),
    ) -> None:
        super().__init__(message)
        results = (
            {"role": role, "name": name, "rows": rows}
            for role, text in (("expected", expected), ("actual", actual))
            for name, rows in getattr(text, "matrices", {}).items()
        )
        self.evidence: dict[str, Any] = {
            "symptoms": list(symptoms),
            "code": code,
            "expected": str(expected),
            "actual": str(actual),
            "matrices": [*matrices, *results],
        }


class _Shown(str):
    """The text of some values. If all are small matrices, it also carries their rows."""

    matrices: dict[str, Rows]


class Note(UserWarning):
    """A warning of this class reaches the student as a note, and costs nothing."""

    for_student = True


def run_seed() -> int:
    return int(os.environ.get("OL_SEED", "0"))


def at_once(
    function: Callable[..., object], rows: list[tuple[Any, ...]]
) -> list[Callable[[], object]]:
    """For each row, something that gives what `function(*row)` does.

    In grading, the rows go to the solution together. If one raises, each is called by itself.
    """
    with contextlib.suppress(Exception):
        results = vars(function)["each"](rows)
        if isinstance(results, list) and len(results) == len(rows):
            return [partial(results.__getitem__, index) for index in range(len(rows))]
    return [partial(function, *row) for row in rows]


def as_array(result: object) -> Array | None:
    """A result as a real array, or None where it is nothing of the kind."""
    if isinstance(result, list | tuple):
        warnings.warn("A list was read as an array. Return NumPy arrays.", Note, stacklevel=1)
    elif not isinstance(result, np.ndarray):
        return None
    try:
        array = np.asarray(result)
    except ValueError:
        return None
    return array if array.dtype.kind in "biuf" else None


def distance(a: Array, b: Array) -> float:
    """The largest difference between entries: infinite for other shapes, or where one is NaN."""
    if a.shape != b.shape:
        return np.inf
    with np.errstate(all="ignore"):
        gap = float(np.abs(a - b).max(initial=0.0))
    return gap if gap == gap else np.inf


def literal(value: object) -> str:
    """Python source for an argument, exact to the last bit."""
    if not isinstance(value, np.ndarray):
        return repr(value)
    dtype = "" if value.dtype in (np.float64, np.int64) else f", dtype=np.{value.dtype}"
    order = ', order="F"' if value.flags.f_contiguous and not value.flags.c_contiguous else ""
    return f"np.array({value.tolist()}{dtype}{order})"


def shown(**values: object) -> str:
    """Named results, short enough to read."""
    lines = []
    for name, value in values.items():
        if isinstance(value, np.ndarray):
            text = np.array2string(
                value + 0, 100, 6, separator=", ", prefix=f"{name} = ", threshold=40
            )
        else:
            text = repr(value)[:300]
        lines.append(f"{name} = {text}")
    result = _Shown("\n".join(lines))
    rows = {name: _printed_rows(value) for name, value in values.items()}
    result.matrices = rows if all(rows[name] and name.isidentifier() for name in rows) else {}
    return result


def inputs(**arguments: object) -> list[dict[str, Any]]:
    """The small matrices among a call's arguments, as `matrices` for a `BrokenError`."""
    return [
        {"role": "input", "name": name, "rows": rows}
        for name, value in arguments.items()
        if (rows := _rows(value))
    ]


def raised(error: Exception) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def check_refusal(call: Callable[[], object], what: str, symptom: str, code: str) -> None:
    try:
        result = call()
    except ValueError:
        return
    except Exception as error:
        message = f"{what} must raise ValueError, but raised {raised(error)}"
        raise BrokenError(message, [symptom], code, "ValueError", raised(error)) from error
    message = f"{what} must raise ValueError, but was accepted."
    raise BrokenError(message, [symptom], code, "ValueError", shown(result=result))


class Call:
    """One call of a solution's function, whose failures name the input and carry its code.

    `name` is the function's dotted name. Arguments are passed in order, as copies, so that the
    solution cannot change what is expected. Those that cannot be written out briefly come from
    `setup`, which is source that assigns them.
    """

    def __init__(
        self, function: Callable[..., object], name: str, /, setup: str = "", **arguments: object
    ) -> None:
        self._function = function
        self._module, _, self._name = name.rpartition(".")
        self._setup = setup
        self.arguments = arguments
        self.passed: dict[str, Any] = {}

    def result(self) -> object:
        self.passed = copy.deepcopy(self.arguments)
        try:
            result = self._function(*self.passed.values())
        except Exception as error:
            message = f"{self._name} raised {raised(error)}"
            memory = ["memory"] if isinstance(error, MemoryError) else []
            raise self.broken(message, *memory, "raises", actual=raised(error)) from error
        for name, before in self.arguments.items():
            if not _same(before, after := self.passed[name]):
                expected, actual = shown(**{name: before}), shown(**{name: after})
                message = f"The call changed the caller's {name}"
                raise self.broken(message, "modified", expected=expected, actual=actual)
        return result

    def array(self, name: str, result: object, shape: tuple[int, ...]) -> Array:
        """A result, once it is known to be a float64 array of this shape."""
        array = as_array(result)
        if array is None:
            symptom, found = "form", f"a {type(result).__name__}"
        elif array.shape != shape:
            symptom, found = "shape", f"of shape {array.shape}"
        elif array.dtype != np.float64:
            symptom, found = "dtype", str(array.dtype)
        else:
            return array
        message = f"{name} must be a float64 array of shape {shape}, but is {found}"
        raise self.broken(message, symptom, actual=shown(**{name: result}))

    def pair(self, result: object, **shapes: tuple[int, ...]) -> list[Array]:
        """The two arrays of a result, in the order of `shapes`."""
        if not isinstance(result, tuple | list) or len(result) != 2:
            message = f"{self._name} must return the pair ({', '.join(shapes)})"
            raise self.broken(message, "form", actual=shown(result=result))
        return [self.array(n, part, shapes[n]) for n, part in zip(shapes, result, strict=True)]

    def compare(
        self,
        name: str,
        actual: Array,
        expected: Array,
        allowed: float,
        lookalikes: Callable[[], Mapping[str, Array]] = dict,
    ) -> None:
        """`lookalikes` gives what known mistakes would return, each under its symptom."""
        if (gap := distance(actual, expected)) <= allowed:
            return
        alike = [s for s, wrong in lookalikes().items() if distance(actual, wrong) <= allowed]
        raise self.broken(
            f"{name} is off by {gap:.2g} (allowed {allowed:.2g})",
            *alike,
            "values",
            expected=shown(**{name: expected}),
            actual=shown(**{name: actual}),
        )

    def refused(self, what: str) -> None:
        arguments = copy.deepcopy(self.arguments).values()
        try:
            check_refusal(lambda: self._function(*arguments), what, "not_refused", "")
        except BrokenError as error:
            error.evidence["code"] = self._code()
            error.evidence["matrices"] += self._inputs()
            raise

    def broken(
        self, message: str, *symptoms: str, expected: str = "", actual: str = ""
    ) -> BrokenError:
        described = filter(None, (_described(*argument) for argument in self.arguments.items()))
        message = f"{message.removesuffix('.')}, for {', '.join(described)}."
        return BrokenError(message, symptoms, self._code(), expected, actual, self._inputs())

    def _inputs(self) -> list[dict[str, Any]]:
        return [] if self._setup else inputs(**self.arguments)

    def _code(self) -> str:
        assignments = (f"{name} = {_source(value)}" for name, value in self.arguments.items())
        return (
            f"import numpy as np\nfrom {self._module} import {self._name}\n\n"
            + (self._setup or "\n".join(assignments))
            + f"\nresult = {self._name}({', '.join(self.arguments)})"
        )


def made_by(setup: str, *names: str) -> dict[str, Any]:
    """Keywords for a `Call`: this source, and the named values that running it gives."""
    values: dict[str, Any] = {"np": np}
    exec(setup, values)
    return {"setup": setup, **{name: values[name] for name in names}}


def _rows(value: object) -> Rows:
    """The rows of a real matrix of up to 8 by 8, and otherwise none."""
    if isinstance(value, np.ndarray) and value.size <= 64:
        value = value.tolist()
    if not isinstance(value, list) or len(value) > 8:
        return []
    if not all(isinstance(row, list) and 0 < len(row) <= 8 for row in value):
        return []
    if not all(type(x) in (int, float) for row in value for x in row):
        return []
    try:
        return [list(map(float, row)) for row in value]
    except OverflowError:
        return []


def _printed_rows(value: object) -> Rows:
    """The rows as `shown` prints them: a float array to six decimals, or seven digits."""
    rows = _rows(value)
    if not isinstance(value, np.ndarray) or value.dtype.kind != "f":
        return rows
    sizes = [abs(x) for row in rows for x in row if 0 < abs(x) < np.inf] or [1]
    is_wide = max(sizes) >= 1e8 or min(sizes) < 1e-4 or max(sizes) > 1000 * min(sizes)
    return [[float(format(x + 0, ".6e" if is_wide else ".6f")) for x in row] for row in rows]


def _same(before: object, after: Any) -> bool:
    if isinstance(before, list | tuple):
        return len(before) == len(after) and all(map(_same, before, after))
    return not isinstance(before, np.ndarray | float | int) or np.array_equal(before, after)


def _source(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_source, value))}]"
    if isinstance(value, np.ndarray) and value.size == 0:
        return f"np.zeros({value.shape})"
    return literal(value)


def _described(name: str, value: object) -> str:
    if isinstance(value, np.ndarray) and (value.size > 9 or len(_source(value)) > 70):
        return f"{name} of shape {value.shape}"
    if isinstance(value, list) and (len(value) > 9 or len(_source(value)) > 70):
        return f"{name} of length {len(value)}"
    plain = isinstance(value, np.ndarray | list | tuple | float | int)
    return f"{name} = {_source(value)}" if plain else ""
