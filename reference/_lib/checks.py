"""For catalogs: failures that carry evidence, which the grader shows and diagnoses by."""

import os
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class BrokenError(AssertionError):
    """A broken promise of the contract.

    `symptoms` name what is wrong, most important first. `code` repeats the failure when pasted
    into Python.
    """

    def __init__(
        self,
        message: str,
        symptoms: Iterable[str],
        code: str = "",
        expected: str = "",
        actual: str = "",
    ) -> None:
        super().__init__(message)
        self.evidence: dict[str, Any] = {
            "symptoms": list(symptoms),
            "code": code,
            "expected": expected,
            "actual": actual,
        }


class Note(UserWarning):
    """A warning of this class reaches the student as a note, and costs nothing."""

    for_student = True


def run_seed() -> int:
    return int(os.environ.get("OL_SEED", "0"))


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
    return "\n".join(lines)


def raised(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"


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
