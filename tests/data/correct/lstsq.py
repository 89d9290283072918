import sys

import numpy as np
from tinyllm.linalg.qr import qr_householder


def solve_upper(r, y):
    y = list(y)
    for j in range(len(y) - 1, -1, -1):
        y[j] /= r[j][j]
        for i in range(j):
            y[i] -= r[i][j] * y[j]
    return y


def lstsq(A, b):
    m, n = np.shape(A)
    if n == 0 or n > m or np.ndim(b) not in (1, 2) or len(b) != m:
        raise ValueError("shapes do not fit")
    q, r = qr_householder(A)
    pivots = sorted(r[i][i] for i in range(n))
    if not pivots[0] > sys.float_info.epsilon * m * pivots[-1]:
        raise ValueError("rank deficient")
    columns = np.array(b, dtype=float).reshape(m, -1).T
    x = [solve_upper(r, [sum(u * column) for u in q.T]) for column in columns]
    return np.array(x[0]) if np.ndim(b) == 1 else np.array(x).T
