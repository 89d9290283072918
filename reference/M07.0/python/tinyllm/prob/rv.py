"""Random variables built from uniform draws."""

import math

import numpy as np
from numpy.typing import NDArray

from _lib.pcg32 import PCG32


def normal(rng: PCG32, n: int) -> NDArray[np.float64]:
    """n independent standard normal draws, made from rng.uniform() by Box-Muller."""
    if n < 0:
        raise ValueError(f"n must not be negative, got {n}")
    draws: list[float] = []
    while len(draws) < n:
        u1 = rng.uniform()
        u2 = rng.uniform()
        # u1 can be 0 but never 1, so 1 - u1 always has a logarithm.
        radius = math.sqrt(-2 * math.log(1 - u1))
        angle = 2 * math.pi * u2
        draws += [radius * math.cos(angle), radius * math.sin(angle)]
    return np.array(draws[:n])
