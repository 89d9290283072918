import numpy as np


def floats(x, *ndims):
    x = np.array(x, dtype=float)
    if x.ndim not in ndims:
        raise ValueError("wrong number of dimensions")
    return x


def triangle(k, beta):
    """The upper triangular T with H1 ... Hr = I - K T K^T."""
    beta = floats(beta, 1)
    if len(beta) != k.shape[1]:
        raise ValueError("one beta for each key")
    gram, t = k.T @ k, np.diag(beta)
    for j in range(1, len(beta)):
        t[:j, j] = -beta[j] * t[:j, :j] @ gram[:j, j]
    return t


def wy_factors(K, beta):
    k = floats(K, 2)
    return [k, k @ triangle(k, beta).T]


def wy_apply(W, Y, S):
    w, y, s = floats(W, 2), floats(Y, 2), floats(S, 1, 2)
    if w.shape != y.shape or s.shape[0] != w.shape[0]:
        raise ValueError("shapes do not fit")
    s -= w.dot(y.T.dot(s))
    return s


def qr_blocked(A, block):
    r = floats(A, 2)
    if block <= 0:
        raise ValueError("block must be positive")
    m, size = len(r), min(r.shape)
    panels = []
    for start in range(0, size, block):
        stop = min(start + block, size)
        keys, betas = np.zeros((m, stop - start)), np.zeros(stop - start)
        for j in range(start, stop):
            x = r[j:, j].copy()
            if not x.any():
                continue
            alpha = np.sqrt(x @ x) * (1 if x[0] < 0 else -1)
            v = np.r_[1.0, x[1:] / (x[0] - alpha)]
            keys[j:, j - start], betas[j - start] = v, (alpha - x[0]) / alpha
            r[j:, j:stop] -= betas[j - start] * np.outer(v, v @ r[j:, j:stop])
            r[j + 1 :, j] = 0
        w, y = wy_factors(keys, betas)
        r[:, stop:] = wy_apply(y, w, r[:, stop:])
        panels.append((w, y))
    q = np.eye(m, size)
    for w, y in reversed(panels):
        q = wy_apply(w, y, q)
    for i in range(size):
        if r[i, i] < 0:
            r[i], q[:, i] = -r[i], -q[:, i]
    return q, r[:size]


def delta_chunk(S, K, V, beta):
    s, k, v = floats(S, 2), floats(K, 2), floats(V, 2)
    if s.shape[0] != k.shape[0] or v.shape != (s.shape[1], k.shape[1]):
        raise ValueError("shapes do not fit")
    return s + k @ triangle(k, beta).T @ (v.T - k.T @ s)
