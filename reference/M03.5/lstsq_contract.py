"""The contract of `lstsq`, and names for the ways of breaking it."""

import numpy as np
from numpy.typing import ArrayLike
from tinyllm.linalg.lstsq import lstsq

from _lib.checks import Array, Call, made_by

NAME = "tinyllm.linalg.lstsq.lstsq"
TOLERANCE = 1e-10
VANDERMONDE_TOLERANCE = 1e-7


def check_lstsq(A: ArrayLike, b: ArrayLike) -> None:
    call = Call(lstsq, NAME, A=A, b=b)
    A, b = np.array(A, dtype=np.float64), np.array(b, dtype=np.float64)
    # With rcond=0, NumPy drops no small singular value.
    expected = np.linalg.lstsq(A, b, rcond=0)[0]
    x = call.array("x", call.result(), expected.shape)
    allowed = TOLERANCE * np.abs(expected).max()
    call.compare("x", x, expected, allowed, lambda: _lookalikes(A, b))


def check_vandermonde(columns: int) -> None:
    setup = f"A = np.vander(np.linspace(0, 1, 40), {columns})\nb = A @ np.ones({columns})"
    call = Call(lstsq, NAME, **made_by(setup, "A", "b"))
    x = call.array("x", call.result(), (columns,))
    call.compare("x", x, np.ones(columns), VANDERMONDE_TOLERANCE)


def check_refuses(what: str, A: ArrayLike, b: ArrayLike | None = None) -> None:
    Call(lstsq, NAME, A=A, b=np.ones(len(A)) if b is None else b).refused(what)


def _lookalikes(A: Array, b: Array) -> dict[str, Array]:
    Q, R = np.linalg.qr(A)
    return {"diagonal_only": ((Q.T @ b).T / R.diagonal()).T}
