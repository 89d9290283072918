import cmath

import numpy as np
from tinyllm.linalg import qr


def spectral_radius(W, iters=100):
    a = np.array(W, dtype=float)
    if a.ndim != 2 or len(a) == 0 or len(a) != len(a[0]) or iters < 0:
        raise ValueError("need a square matrix and a count")
    for _ in range(iters):
        q = qr.qr_householder(a)[0]
        a = q.T.dot(a).dot(q)
    rows = a.tolist()
    eigenvalues, taken = [], set()
    for i, row in enumerate(rows):
        if i in taken:
            continue
        if i + 1 == len(rows) or abs(rows[i + 1][i]) < 1e-8:
            eigenvalues.append(row[i])
            continue
        taken.add(i + 1)
        trace = row[i] + rows[i + 1][i + 1]
        det = row[i] * rows[i + 1][i + 1] - row[i + 1] * rows[i + 1][i]
        root = cmath.sqrt(trace * trace - 4 * det)
        eigenvalues += [(trace + root) / 2, (trace - root) / 2]
    return np.abs(eigenvalues).max()
