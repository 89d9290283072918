import numpy as np
from tinyllm.prob import rv


def factor(B):
    m, n = B.shape
    if m == 1 or n == 0:
        return np.eye(m), B
    a = B[:, 0]
    H = np.eye(m)
    if np.any(a != 0):
        e = np.zeros(m)
        e[0] = np.copysign(np.linalg.norm(a), a[0])
        w = a + e
        H = H - 2 * np.outer(w, w) / np.dot(w, w)
    B = H @ B
    inner, rest = factor(B[1:, 1:])
    B[1:, 1:] = rest
    B[1:, 0] = 0
    P = np.eye(m)
    P[1:, 1:] = inner
    return H @ P, B


def qr_householder(A):
    A = np.array(A, dtype=float)
    if len(A.shape) != 2:
        raise ValueError("not a matrix")
    Q, R = factor(A)
    k = min(A.shape)
    d = np.array([1.0 if x >= 0 else -1.0 for x in np.diag(R)])
    return Q[:, :k] @ np.diag(d), np.diag(d) @ R[:k]


def orthogonal_init(shape, gain, rng):
    r, c = shape
    if not (r > 0 and c > 0):
        raise ValueError("empty shape")
    G = np.reshape(rv.normal(rng, r * c), (r, c))
    if r >= c:
        return gain * qr_householder(G)[0]
    return gain * qr_householder(G.T)[0].T
