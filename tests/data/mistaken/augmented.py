"""Reflect [A | I]. The left block becomes R, and the right one the transpose of Q."""

import numpy as np
from tinyllm.prob.rv import normal


def qr_householder(A):
    A = np.asarray(A, dtype=np.float64)
    m, n = A.shape
    k = min(m, n)
    M = np.hstack([A, np.eye(m)])
    for j in range(k):
        col = M[j:, j].copy()
        r = np.linalg.norm(col)
        if r > 0:
            target = r if col[0] < 0 else -r
            col[0] -= target
            col /= np.linalg.norm(col)
            M[j:] -= 2 * col[:, None] * (col @ M[j:])
        M[j] *= -1 if M[j, j] < 0 else 1
    return M[:k, n:].T, np.triu(M[:k, :n])


def orthogonal_init(shape, gain, rng):
    if min(shape) < 1:
        raise ValueError(f"cannot fill {shape}")
    G = normal(rng, int(np.prod(shape))).reshape(*shape)
    turn = np.transpose if shape[0] < shape[1] else np.asarray
    return gain * turn(qr_householder(turn(G))[0])
