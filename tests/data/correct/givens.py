from math import hypot

import numpy as np
from tinyllm.prob.rv import normal


def rotate(rows, i, j, c, s):
    upper, lower = rows[i], rows[j]
    rows[i] = [c * a + s * b for a, b in zip(upper, lower)]
    rows[j] = [c * b - s * a for a, b in zip(upper, lower)]


def qr_householder(A):
    if np.ndim(A) != 2:
        raise ValueError("A must be 2-D")
    r = [[float(x) for x in row] for row in A]
    m, n = len(r), len(r[0])
    qt = [[float(i == j) for j in range(m)] for i in range(m)]
    for j in range(min(m, n)):
        for i in range(j + 1, m):
            if r[i][j] != 0:
                h = hypot(r[j][j], r[i][j])
                c, s = r[j][j] / h, r[i][j] / h
                rotate(r, j, i, c, s)
                rotate(qt, j, i, c, s)
                r[i][j] = 0.0
        if r[j][j] < 0:
            r[j] = [-x for x in r[j]]
            qt[j] = [-x for x in qt[j]]
    return np.array(qt[: min(m, n)]).T, np.array(r[: min(m, n)])


def orthogonal_init(shape, gain, rng):
    r, c = shape
    if r < 1 or c < 1:
        raise ValueError("dimensions must be positive")
    g = normal(rng, r * c).reshape(r, c)
    q = qr_householder(g)[0] if r >= c else qr_householder(g.T)[0].T
    return q * gain
