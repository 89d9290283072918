import numpy as np


def normal(rng, n):
    if n < 0:
        raise ValueError("n must not be negative")
    u = np.array([rng.uniform() for _ in range(n + n % 2)])
    radius, angle = np.sqrt(-2 * np.log(1 - u[0::2])), 2 * np.pi * u[1::2]
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)]).ravel()[:n]
