"""The course's random generator: PCG XSH-RR 64/32, the same on every machine."""

import math

import numpy as np
from numpy.typing import NDArray

_MULTIPLIER = 6364136223846793005
_MASK_64 = 2**64 - 1
_MASK_32 = 2**32 - 1


class PCG32:
    def __init__(self, seed: int, seq: int = 54) -> None:
        self.increment = ((int(seq) << 1) | 1) & _MASK_64
        self.state = (self.increment + int(seed)) & _MASK_64
        self.next_u32()

    def next_u32(self) -> int:
        old = self.state
        self.state = (old * _MULTIPLIER + self.increment) & _MASK_64
        shifted = (((old >> 18) ^ old) >> 27) & _MASK_32
        rotation = old >> 59
        return ((shifted >> rotation) | (shifted << (-rotation & 31))) & _MASK_32

    def uniform(self) -> float:
        """A float in [0, 1) with 53 random bits, from two outputs."""
        high, low = self.next_u32() >> 5, self.next_u32() >> 6
        return (high * 2**26 + low) / 2**53

    def uniform_array(
        self, shape: int | tuple[int, ...], lo: float = 0.0, hi: float = 1.0
    ) -> NDArray[np.float64]:
        """Floats in [lo, hi), filled in C order."""
        count = shape if isinstance(shape, int) else math.prod(shape)
        return lo + (hi - lo) * np.array([self.uniform() for _ in range(count)]).reshape(shape)
