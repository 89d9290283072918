"""The contract of `qr_householder`, and names for the ways of breaking it."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import ArrayLike
from qr_lookalikes import lapack_qr, lookalikes
from tinyllm.linalg.qr import qr_householder

from _lib.checks import (
    Array,
    BrokenError,
    as_array,
    at_once,
    check_refusal,
    distance,
    inputs,
    literal,
    raised,
    shown,
)

TOLERANCE = 1e-13
IMPORTS = "import numpy as np\nfrom tinyllm.linalg.qr import qr_householder\n\n"

# Only strict checks count these, so that one slip of convention does not fail every test.
CONVENTIONS = ("unreduced", "residue", "negative_diagonal")


def check_qr(A: ArrayLike, strict: bool = False, match: float | None = None) -> None:
    """With `match`, the factors must also be LAPACK's, to that share of their largest entries."""
    _check(lambda: qr_householder(A), A, strict, match)


def check_convention(name: str, A: ArrayLike) -> None:
    """A strict check that speaks of this convention, if that is among those that are broken."""
    _check(lambda: qr_householder(A), A, strict=True, first=name)


def check_each_qr(matrices: Iterable[Array], strict: bool = False) -> None:
    """A slip of convention is reported only if no later matrix shows worse."""
    rows, slip = [(A,) for A in matrices], None
    for call, (A,) in zip(at_once(qr_householder, rows), rows, strict=True):
        try:
            _check(call, A, strict and not slip)
        except BrokenError as error:
            if error.evidence["symptoms"][0] not in CONVENTIONS:
                raise
            slip = error
    if slip:
        raise slip


def _check(
    call: Callable[[], object],
    A: ArrayLike,
    strict: bool,
    match: float | None = None,
    first: str = "",
) -> None:
    # Copied before the call, so that overwriting the input cannot change what is expected.
    given = np.array(A) if isinstance(A, np.ndarray) else A
    exact = np.array(A, dtype=np.float64)

    def broken(faults: dict[str, str], *hints: str, actual: str) -> BrokenError:
        source = literal(given)
        named = f"A = {source}" if len(source) < 70 else "a {} x {} matrix".format(*exact.shape)
        Q, R = lapack_qr(exact)
        return BrokenError(
            f"{next(iter(faults.values()))}, for {named}.",
            [*faults, *hints],
            f"{IMPORTS}A = {source}\nQ, R = qr_householder(A)",
            shown(Q=Q, R=R),
            actual,
            inputs(A=given),
        )

    try:
        result = call()
    except Exception as error:
        fault = {"raises": f"qr_householder raised {raised(error)}"}
        raise broken(fault, actual=raised(error)) from error
    if not isinstance(result, tuple | list) or len(result) != 2:
        count = f" of {len(result)}" if isinstance(result, tuple | list) else ""
        fault = {"form": f"Expected the pair (Q, R), but got a {type(result).__name__}{count}"}
        raise broken(fault, actual=shown(result=result))
    if any(isinstance(part, np.ndarray) and np.iscomplexobj(part) for part in result):
        fault = {"complex": "Q or R is a complex array, but both must be float64"}
        raise broken(fault, actual=shown(Q=result[0], R=result[1]))
    Q, R = map(as_array, result)
    if Q is None or R is None or Q.ndim != 2 or R.ndim != 2:
        raise broken({"form": "Q and R must be real 2-D arrays"}, actual=shown(result=result))

    with np.errstate(all="ignore"):
        faults = _faults(exact, Q, R)
        if match is not None and not faults:
            faults = _differences(exact, Q, R, match)
        if isinstance(A, np.ndarray) and not np.array_equal(A, given):
            faults["modified"] = "The caller's A was changed"
        if not strict:
            faults = {name: text for name, text in faults.items() if name not in CONVENTIONS}
        if not faults:
            return
        gross = faults.keys() - {"modified", *CONVENTIONS}
        if gross and exact.size > 1 and not _faults(exact, R, Q).keys() - CONVENTIONS:
            faults = {"swapped": "The factors came as (R, Q). Return (Q, R)"}
        order = sorted(faults, key=lambda name: (name != first, name in CONVENTIONS))
        hints = ["wrong_r"] if faults.keys() & {"shape", "swapped"} else lookalikes(exact, Q, R)
        raise broken({name: faults[name] for name in order}, *hints, actual=shown(Q=Q, R=R))


def check_refuses(A: ArrayLike) -> None:
    what = f"An input of shape {np.shape(A)}"
    code = f"{IMPORTS}qr_householder({literal(A)})"
    check_refusal(lambda: qr_householder(A), what, "not_refused", code)


def _faults(A: Array, Q: Array, R: Array) -> dict[str, str]:
    m, n = A.shape
    k = min(m, n)
    faults = {}
    if Q.shape != (m, k) or R.shape != (k, n):
        shapes = f"Q and R have shapes {Q.shape} and {R.shape}, not {(m, k)} and {(k, n)}"
        if Q.shape not in ((m, k), (m, m)) or R.shape not in ((k, n), (m, n)):
            return {"shape": shapes}
        faults["unreduced"] = shapes
        Q, R = Q[:, :k], R[:k]
    if Q.dtype != np.float64 or R.dtype != np.float64:
        faults["dtype"] = f"Q is {Q.dtype} and R is {R.dtype}, but both must be float64"
        Q, R = Q.astype(np.float64), R.astype(np.float64)

    allowed = TOLERANCE * np.abs(A).max()
    skew, miss = distance(Q.T @ Q, np.eye(k)), distance(Q @ R, A)
    if skew + miss == np.inf and not (np.isfinite(Q).all() and np.isfinite(R).all()):
        return faults | {"not_finite": "Q or R holds NaN or infinity"}
    if skew > TOLERANCE:
        faults["orthonormal"] = f"Q.T @ Q differs from I by {skew:.2g} (allowed {TOLERANCE:g})"
    if miss > allowed:
        faults["product"] = f"Q @ R differs from A by {miss:.2g} (allowed {allowed:.2g})"
    if (lowest := R.diagonal().min()) < 0:
        faults["negative_diagonal"] = f"R has {lowest:.3g} on its diagonal (allowed 0 or more)"
    if below := max((abs(x) for i, row in enumerate(R.tolist()) for x in row[:i]), default=0):
        name = "lower" if below > allowed else "residue"
        faults[name] = f"R has an entry of size {below:.2g} below its diagonal (allowed exactly 0)"
    return faults


def _differences(A: Array, Q: Array, R: Array, share: float) -> dict[str, str]:
    for name, factor, expected in zip("QR", (Q, R), lapack_qr(A), strict=True):
        gap, allowed = distance(factor, expected), share * np.abs(expected).max()
        if gap > allowed:
            return {"differs": f"{name} is off by {gap:.2g} (allowed {allowed:.2g})"}
    return {}
