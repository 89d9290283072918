"""The compact WY form of a product of rank-1 steps, and two things that are built on it."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray
from tinyllm.linalg.qr import qr_householder


def wy_factors(K: ArrayLike, beta: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """W and Y, both d x r like K, with H_1 H_2 ... H_r = I - W @ Y.T.

    Step t is H_t = I - beta[t] k k^T, where k is column t of K.
    """
    Y = _floats(K, 2)
    return _corrected(Y, Y, beta), Y


def wy_apply(W: ArrayLike, Y: ArrayLike, S: ArrayLike) -> NDArray[np.float64]:
    """(I - W @ Y.T) @ S for S of shape (d,) or (d, p), without forming a d x d matrix."""
    W, Y, S = _floats(W, 2), _floats(Y, 2), _floats(S, 1, 2)
    if W.shape != Y.shape or len(S) != len(W):
        raise ValueError(f"W, Y and S do not fit: {W.shape}, {Y.shape}, {S.shape}")
    return S - W @ (Y.T @ S)


def qr_blocked(A: ArrayLike, block: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The same Q and R as qr_householder(A), found `block` columns at a time."""
    R = _floats(A, 2)
    if block < 1:
        raise ValueError(f"block must be at least 1, got {block}")
    m, n = R.shape
    k = min(m, n)
    Q = np.eye(m)

    j = 0
    while j + block < k:
        W, Y = wy_factors(_mirrors(R[j:, j : j + block]), np.full(block, 2.0))
        # The first mirror must reach R first, so R needs the transpose, I - Y W^T.
        R[j:, j:] = wy_apply(Y, W, R[j:, j:])
        Q[:, j:] -= Q[:, j:] @ W @ Y.T
        j += block

    # No panel waits for the last one, so it gains nothing from the WY form.
    last_Q, last_R = qr_householder(R[j:, j:])
    Q[:, j:k] = Q[:, j:] @ last_Q
    R[j:k, j:] = last_R

    signs = np.where(np.diag(R) < 0, -1.0, 1.0)
    return Q[:, :k] * signs, np.triu(signs[:, None] * R[:k])


def delta_chunk(S: ArrayLike, K: ArrayLike, V: ArrayLike, beta: ArrayLike) -> NDArray[np.float64]:
    """The d x d_v state S after one DeltaNet step for each column of K and V, first to last.

    A step takes S to (I - beta[t] k k^T) S + beta[t] k v^T. K is d x r and V is d_v x r.
    """
    S, K, V = _floats(S, 2), _floats(K, 2), _floats(V, 2)
    if S.shape != (len(K), len(V)) or K.shape[1] != V.shape[1]:
        raise ValueError(f"S, K and V do not fit: {S.shape}, {K.shape}, {V.shape}")
    W, Y = wy_factors(K, beta)
    U = _corrected(V, K, beta)
    # The first step reaches S first, so S needs the transpose, I - Y W^T.
    return wy_apply(Y, W, S) + K @ U.T


def _corrected(
    X: NDArray[np.float64], K: NDArray[np.float64], beta: ArrayLike
) -> NDArray[np.float64]:
    """Each column of X, less what the earlier steps already hold along its key, times beta."""
    beta = _floats(beta, 1)
    r = K.shape[1]
    if len(beta) != r:
        raise ValueError(f"beta must have shape ({r},), got {beta.shape}")
    C = np.zeros_like(X)
    for t in range(r):
        overlaps = K[:, :t].T @ K[:, t]
        C[:, t] = beta[t] * (X[:, t] - C[:, :t] @ overlaps)
    return C


def _mirrors(panel: NDArray[np.float64]) -> NDArray[np.float64]:
    """As columns, the unit vectors of the mirrors that make a tall panel upper triangular."""
    panel = panel.copy()
    K = np.zeros_like(panel)
    for t in range(panel.shape[1]):
        v = panel[t:, t].copy()
        # Rounding can leave a dependent column so small that its squares underflow to 0.
        length = math.hypot(*v)
        if length == 0:
            # Its column of K stays 0, which makes the step the identity.
            continue
        # With the sign of v[0], this is a sum and cannot cancel.
        v[0] += np.copysign(length, v[0])
        v /= length
        v /= np.linalg.norm(v)
        panel[t:] -= 2 * np.outer(v, v @ panel[t:])
        K[t:, t] = v
    return K


def _floats(X: ArrayLike, *dimensions: int) -> NDArray[np.float64]:
    """A float64 copy of X, which must have one of these numbers of dimensions."""
    X = np.array(X, dtype=np.float64)
    if X.ndim not in dimensions:
        raise ValueError(f"ndim must be in {dimensions}, got shape {X.shape}")
    return X
