"""QR by Householder reflections, and the orthogonal initializer that is built on it."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray
from tinyllm.prob.rv import normal

from _lib.pcg32 import PCG32


def qr_householder(A: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The reduced factors of an m x n matrix, with k = min(m, n) and A = Q @ R.

    Q is m x k with orthonormal columns. R is k x n and upper triangular, and no entry of its
    diagonal is negative. A is left as it was.
    """
    R = np.array(A, dtype=np.float64)
    if R.ndim != 2:
        raise ValueError(f"A must be a matrix, got shape {R.shape}")
    m, n = R.shape
    k = min(m, n)
    Q = np.eye(m)

    # The last row has nothing below it to clear.
    for j in range(min(m - 1, n)):
        x = R[j:, j]
        # Rounding can leave a dependent column so small that its squares underflow to 0.
        length = math.hypot(*x)
        if length == 0:
            continue
        # With the sign opposite to x[0], x[0] - alpha is a sum and cannot cancel.
        alpha = -length if x[0] >= 0 else length
        v = x.copy()
        v[0] -= alpha
        v /= length
        v /= np.linalg.norm(v)

        # R becomes H R and Q becomes Q H, without ever forming H = I - 2 v v^T.
        R[j:, j:] -= 2 * np.outer(v, v @ R[j:, j:])
        R[j, j] = alpha
        R[j + 1 :, j] = 0
        Q[:, j:] -= 2 * np.outer(Q[:, j:] @ v, v)

    # Flipping a column of Q together with its row of R leaves the product alone.
    signs = np.where(np.diag(R) < 0, -1.0, 1.0)
    return Q[:, :k] * signs, signs[:, None] * R[:k]


def orthogonal_init(shape: tuple[int, int], gain: float, rng: PCG32) -> NDArray[np.float64]:
    """Random weights whose columns (or rows, if those are fewer) are orthonormal, times gain."""
    rows, cols = shape
    if rows < 1 or cols < 1:
        raise ValueError(f"both dimensions must be positive, got {shape}")
    G = normal(rng, rows * cols).reshape(rows, cols)
    if rows < cols:
        W = qr_householder(G.T)[0].T
    else:
        W = qr_householder(G)[0]
    return gain * W
