from itertools import accumulate
from math import fsum

import numpy as np
from numpy.linalg import svd
from tinyllm.prob import rv


def orthogonal_init_svd(shape, gain, rng):
    if min(shape) <= 0:
        raise ValueError("dimensions must be positive")
    g = np.reshape(rv.normal(rng, shape[0] * shape[1]), shape)
    v, singular, ut = svd(g.T)
    return sum(gain * np.outer(ut[i], v[:, i]) for i in range(len(singular)))


def checked(a, *ndims):
    a = np.array(a, dtype=float)
    if a.ndim not in ndims or 0 in a.shape:
        raise ValueError("bad shape")
    return a


def variance(a):
    entries = a.ravel().tolist()
    mean = fsum(entries) / len(entries)
    return fsum((entry - mean) ** 2 for entry in entries) / len(entries)


def variance_through_layers(weights, x):
    signals = accumulate((checked(w, 2) for w in weights), np.dot, initial=checked(x, 1, 2))
    return np.fromiter(map(variance, signals), float)
