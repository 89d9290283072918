def qr_householder(A):
    m, n = np.shape(A) if np.ndim(A) == 2 else (1, 1)
    return np.full((m, min(m, n)), np.nan), np.full((min(m, n), n), np.nan)


def orthogonal_init(shape, gain, rng):
    return np.full(np.abs(shape), np.nan)
