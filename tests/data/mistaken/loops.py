import math

import numpy as np
from tinyllm.prob.rv import normal


def qr_householder(A):
    R = np.array(A, dtype="float64")
    if R.ndim != 2:
        raise ValueError("A must have two dimensions")
    rows, cols = R.shape
    size = min(rows, cols)
    Q = np.identity(rows)
    for k in range(size):
        norm = math.sqrt(sum(R[i, k] ** 2 for i in range(k, rows)))
        if norm == 0:
            continue
        s = -1 if R[k, k] < 0 else 1
        v = R[k:, k].copy()
        v[0] = v[0] + s * norm
        vv = float(np.dot(v, v))
        for j in range(k, cols):
            R[k:, j] = R[k:, j] - (2 * np.dot(v, R[k:, j]) / vv) * v
        for i in range(rows):
            Q[i, k:] = Q[i, k:] - (2 * np.dot(Q[i, k:], v) / vv) * v
        for i in range(k + 1, rows):
            R[i, k] = 0
    for k in range(size):
        if R[k, k] < 0:
            R[k, :] = -R[k, :]
            Q[:, k] = -Q[:, k]
    return Q[:, :size], R[:size, :]


def orthogonal_init(shape, gain, rng):
    rows, cols = shape
    if rows <= 0 or cols <= 0:
        raise ValueError("shape must be positive")
    z = normal(rng, rows * cols)
    G = np.zeros((rows, cols))
    for i in range(rows):
        for j in range(cols):
            G[i, j] = z[i * cols + j]
    if rows < cols:
        Q = np.transpose(qr_householder(np.transpose(G))[0])
    else:
        Q = qr_householder(G)[0]
    return gain * Q
