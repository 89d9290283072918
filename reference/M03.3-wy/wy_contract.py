"""The contracts of the four WY functions, and names for the ways of breaking them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from tinyllm.linalg.qr import qr_householder
from tinyllm.linalg.wy import delta_chunk, qr_blocked, wy_apply, wy_factors

from _lib.checks import Array, Call, distance, made_by, shown

TOLERANCE = 1e-11
QR_TOLERANCE = 1e-12
FUNCTIONS = {
    "wy_factors": wy_factors,
    "wy_apply": wy_apply,
    "qr_blocked": qr_blocked,
    "delta_chunk": delta_chunk,
}


def check_factors(K: ArrayLike, beta: ArrayLike) -> None:
    """Any W and Y of the right shape will do, if they give the product."""
    call = _call("wy_factors", K=K, beta=beta)
    K, beta = _exact(K, beta)
    W, Y = call.pair(call.result(), W=K.shape, Y=K.shape)
    product, identity = _product(K, beta), np.eye(len(K))
    with np.errstate(all="ignore"):
        actual = identity - W @ Y.T

    def lookalikes() -> dict[str, Array]:
        return {"reversed": product.T, "no_overlaps": identity - (K * beta) @ K.T}

    _compare(call, "I - W @ Y.T", actual, product, lookalikes)


def check_apply(W: ArrayLike, Y: ArrayLike, S: ArrayLike, setup: str = "") -> None:
    call = _call("wy_apply", setup=setup, W=W, Y=Y, S=S)
    W, Y, S = _exact(W, Y, S)
    result = call.array("The result", call.result(), S.shape)
    _compare(call, "(I - W @ Y.T) @ S", result, S - W @ (Y.T @ S))


def check_long_apply(d: int) -> None:
    setup = f"W, Y = np.random.default_rng(0).random((2, {d}, 1)) / {d}**0.5\nS = np.ones(({d}, 1))"
    check_apply(**made_by(setup, "W", "Y", "S"))


def check_blocked(A: ArrayLike, block: int, unique: bool = True) -> None:
    """Unless A is well conditioned its factors are not `unique`, and any valid pair will do."""
    call = _call("qr_blocked", A=A, block=block)
    (A,) = _exact(A)
    (m, n), k = A.shape, min(A.shape)
    Q, R = call.pair(call.result(), Q=(m, k), R=(k, n))
    right_Q, right_R = qr_householder(A)
    with np.errstate(all="ignore"):
        faults = _faults(A, Q, R)
    if faults:
        expected, actual = shown(Q=right_Q, R=right_R), shown(Q=Q, R=R)
        raise call.broken(next(iter(faults.values())), *faults, expected=expected, actual=actual)
    if unique:
        _compare(call, "Q", Q, right_Q)
        _compare(call, "R", R, right_R)


def check_delta(S: ArrayLike, K: ArrayLike, V: ArrayLike, beta: ArrayLike, setup: str = "") -> None:
    call = _call("delta_chunk", setup=setup, S=S, K=K, V=V, beta=beta)
    S, K, V, beta = _exact(S, K, V, beta)
    result = call.array("The new S", call.result(), S.shape)

    def lookalikes() -> dict[str, Array]:
        product, written = _product(K, beta), _recurrence(0 * S, K, V, beta)
        return {
            "state_reversed": product @ S + written,
            "plain_writes": product.T @ S + (K * beta) @ V.T,
        }

    _compare(call, "The new S", result, _recurrence(S, K, V, beta), lookalikes)


def check_refuses(function: str, **arguments: tuple[int, ...] | int) -> None:
    """A tuple stands for an array of that shape."""
    named = (
        f"{name} of shape {given}" if isinstance(given, tuple) else f"{name} = {given}"
        for name, given in arguments.items()
    )
    values = {
        name: np.ones(given) if isinstance(given, tuple) else given
        for name, given in arguments.items()
    }
    _call(function, **values).refused(f"{function} with {', '.join(named)}")


def _call(function: str, **arguments: Any) -> Call:
    return Call(FUNCTIONS[function], f"tinyllm.linalg.wy.{function}", **arguments)


def _compare(
    call: Call,
    name: str,
    actual: Array,
    expected: Array,
    lookalikes: Callable[[], dict[str, Array]] = dict,
) -> None:
    call.compare(name, actual, expected, TOLERANCE * np.abs(expected).max(), lookalikes)


def _exact(*arguments: ArrayLike) -> list[Array]:
    return [np.array(argument, dtype=np.float64) for argument in arguments]


def _product(K: Array, beta: Array) -> Array:
    product = np.eye(len(K))
    for k, rate in zip(K.T, beta, strict=True):
        product -= rate * np.outer(product @ k, k)
    return product


def _recurrence(S: Array, K: Array, V: Array, beta: Array) -> Array:
    for k, v, rate in zip(K.T, V.T, beta, strict=True):
        S = S + rate * np.outer(k, v - k @ S)
    return S


def _faults(A: Array, Q: Array, R: Array) -> dict[str, str]:
    faults = {}
    allowed = QR_TOLERANCE * np.abs(A).max()
    if (skew := distance(Q.T @ Q, np.eye(len(R)))) > QR_TOLERANCE:
        faults["orthonormal"] = f"Q.T @ Q differs from I by {skew:.2g} (allowed {QR_TOLERANCE:g})"
    if (miss := distance(Q @ R, A)) > allowed:
        faults["product"] = f"Q @ R differs from A by {miss:.2g} (allowed {allowed:.2g})"
    if (lowest := R.diagonal().min()) < 0:
        faults["negative_diagonal"] = f"R has {lowest:.3g} on its diagonal (allowed 0 or more)"
    if below := np.abs(np.tril(R, -1)).max():
        name = "lower" if below > allowed else "residue"
        faults[name] = f"R has an entry of size {below:.2g} below its diagonal (allowed exactly 0)"
    return faults
