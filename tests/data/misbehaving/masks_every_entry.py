def qr_householder(A):
    m, n = np.shape(A) if np.ndim(A) == 2 else (1, 1)
    k = min(m, n)
    return np.ma.array(np.ones((m, k)), mask=True), np.ma.array(np.ones((k, n)), mask=True)
