import numpy as np
from tinyllm.prob.rv import normal


def house(x):
    sigma = np.sqrt(x @ x)
    if sigma == 0.0:
        return None
    u = np.array(x)
    u[0] += sigma if x[0] >= 0 else -sigma
    return u, 2.0 / (u @ u)


def qr_householder(A):
    if np.ndim(A) != 2:
        raise ValueError("expected a 2-D array")
    T = np.asarray(A).astype(float)
    m, n = T.shape
    p = min(m, n)
    mirrors = []
    for c in range(p):
        found = house(T[c:, c])
        if found is not None:
            u, beta = found
            T[c:] -= beta * np.outer(u, u @ T[c:])
            mirrors.append((c, u, beta))
    Q = np.eye(m)
    for c, u, beta in mirrors[::-1]:
        Q[c:] -= beta * np.outer(u, u @ Q[c:])
    Q, T = Q[:, :p], T[:p]
    T = np.triu(T)
    for i in range(p):
        if T[i, i] < 0:
            T[i] *= -1
            Q[:, i] *= -1
    return Q, T


def orthogonal_init(shape, gain, rng):
    if shape[0] <= 0 or shape[1] <= 0:
        raise ValueError("bad shape")
    Z = normal(rng, shape[0] * shape[1]).reshape(shape)
    flip = shape[0] < shape[1]
    if flip:
        Z = Z.T
    Q, _ = qr_householder(Z)
    if flip:
        Q = Q.T
    return Q * gain
