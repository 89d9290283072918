"""Least squares, by QR and back substitution."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from tinyllm.linalg.qr import qr_householder


def lstsq(A: ArrayLike, b: ArrayLike) -> NDArray[np.float64]:
    """The x that makes A @ x - b shortest, for an m x n matrix with independent columns.

    For b of shape (m,) or (m, p), x has shape (n,) or (n, p). A and b are left as they were.
    """
    A, b = np.asarray(A), np.asarray(b)
    if A.ndim != 2 or not 1 <= A.shape[1] <= A.shape[0]:
        raise ValueError(f"A must be m x n with 1 <= n <= m, got shape {A.shape}")
    m, n = A.shape
    if b.ndim not in (1, 2) or len(b) != m:
        raise ValueError(f"b must have shape ({m},) or ({m}, p), got {b.shape}")

    Q, R = qr_householder(A)
    # R[i, i] is the distance of column i from the span of the columns before it.
    diagonal = np.diag(R)
    if diagonal.min() <= max(m, n) * np.finfo(np.float64).eps * diagonal.max():
        raise ValueError(f"the columns of A are dependent, as diag(R) is {diagonal}")

    # The last row of R x = y has one unknown, and each row above it adds one more.
    y = Q.T @ b
    x = np.zeros(y.shape)
    for i in reversed(range(n)):
        x[i] = (y[i] - R[i, i + 1 :] @ x[i + 1 :]) / R[i, i]
    return x
