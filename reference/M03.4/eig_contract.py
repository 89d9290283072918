"""The contract of `spectral_radius`, and names for the ways of breaking it."""

import numpy as np
from numpy.typing import ArrayLike
from tinyllm.linalg.eig import spectral_radius

from _lib.checks import Array, Call, shown

TOLERANCE = 1e-8


def check_radius(W: ArrayLike, iters: int | None = None) -> None:
    """Against the true radius, so the steps must be enough for W to settle."""
    _check(W, iters, _radius(np.array(W, dtype=np.float64)))


def check_steps(W: Array, iters: int | None = None) -> None:
    """Against the brief's steps, whether or not W has settled by then."""
    _check(W, iters, _read_blocks(_iterate(W, 100 if iters is None else iters)))


def check_refuses(what: str, W: ArrayLike, iters: int | None = None) -> None:
    _call(W, iters).refused(what)


def _check(W: ArrayLike, iters: int | None, expected: float) -> None:
    call = _call(W, iters)
    result = call.result()
    if not isinstance(result, float | int):
        message = f"The radius must be a float, but is a {type(result).__name__}"
        raise call.broken(message, "form", actual=shown(radius=result))
    call.compare(
        "radius",
        np.array(float(result)),
        np.array(expected),
        TOLERANCE * expected,
        lambda: _lookalikes(np.array(W, dtype=np.float64), 100 if iters is None else iters),
    )


def _call(W: ArrayLike, iters: int | None) -> Call:
    optional = {} if iters is None else {"iters": iters}
    return Call(spectral_radius, "tinyllm.linalg.eig.spectral_radius", W=W, **optional)


def _lookalikes(W: Array, iters: int) -> dict[str, Array]:
    A = _iterate(W, iters)
    radii = {
        "diagonal_only": np.abs(A.diagonal()).max(),
        "no_progress": _read_blocks(W),
        "iters_ignored": _read_blocks(_iterate(W, 100)),
        "signed": np.linalg.eigvals(W).real.max(),
        "first_block": _radius(_blocks(A)[0]),
        "root_of_determinant": np.sqrt(abs(np.linalg.det(A[:2, :2]))),
        "norm": np.linalg.norm(W, 2),
    }
    return {symptom: np.array(radius) for symptom, radius in radii.items()}


def _iterate(A: Array, iters: int) -> Array:
    # LAPACK has no sign rule, but that changes only signs in A, and no block's eigenvalues.
    for _ in range(iters):
        Q, R = np.linalg.qr(A)
        A = R @ Q
    return A


def _blocks(A: Array) -> list[Array]:
    blocks, i = [], 0
    while i < len(A):
        size = 2 if i + 1 < len(A) and abs(A[i + 1, i]) > 1e-9 * np.abs(A).max() else 1
        blocks.append(A[i : i + size, i : i + size])
        i += size
    return blocks


def _read_blocks(A: Array) -> float:
    return max(map(_radius, _blocks(A)))


def _radius(A: Array) -> float:
    return float(np.abs(np.linalg.eigvals(A)).max())
