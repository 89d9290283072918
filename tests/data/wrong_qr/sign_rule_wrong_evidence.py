"""No sign rule and no np.triu: the sign-rule finding quotes the 1e-16 residue as its evidence."""

import numpy as np
from tinyllm.prob.rv import normal


def reflector(x):
    sign = -1.0 if x[0] < 0 else 1.0
    u = x.copy()
    u[0] += sign * np.linalg.norm(x)
    if not u.any():
        return np.eye(len(x))
    u = u / np.linalg.norm(u)
    return np.eye(len(x)) - 2 * np.outer(u, u)


def qr_householder(A):
    A = np.asarray(A, dtype=float)
    if A.ndim != 2:
        raise ValueError("need a matrix")
    m, n = A.shape
    k = min(m, n)
    Q, R = np.eye(m), A
    for j in range(k):
        H = np.eye(m)
        H[j:, j:] = reflector(R[j:, j])
        R = H @ R
        Q = Q @ H
    return Q[:, :k], R[:k]


def orthogonal_init(shape, gain, rng):
    if min(shape) <= 0:
        raise ValueError("bad shape")
    G = normal(rng, shape[0] * shape[1]).reshape(shape)
    wide = shape[0] < shape[1]
    Q, _ = qr_householder(G.T if wide else G)
    return gain * (Q.T if wide else Q)
