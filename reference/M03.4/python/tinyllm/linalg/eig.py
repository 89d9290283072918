"""The spectral radius, by QR iteration."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray
from tinyllm.linalg.qr import qr_householder


def spectral_radius(W: ArrayLike, iters: int = 100) -> float:
    """The largest modulus among the eigenvalues of a square matrix, after `iters` QR steps.

    It is read from the 1 x 1 and 2 x 2 blocks on the diagonal. W is left as it was.
    """
    A = np.asarray(W, dtype=np.float64)
    if A.ndim != 2 or A.shape[0] != A.shape[1] or A.size == 0:
        raise ValueError(f"W must be a square matrix with entries, got shape {A.shape}")
    if iters < 0:
        raise ValueError(f"iters must not be negative, got {iters}")
    negligible = 1e-9 * np.abs(A).max()

    for _ in range(iters):
        # R Q = Q^T A Q, so every step keeps the eigenvalues.
        Q, R = qr_householder(A)
        A = R @ Q

    # Each block is read and then cut off, so that A starts with the next one.
    moduli = []
    while len(A) > 0:
        if len(A) > 1 and abs(A[1, 0]) > negligible:
            moduli.append(_block_radius(A[:2, :2]))
            A = A[2:, 2:]
        else:
            moduli.append(abs(A[0, 0]))
            A = A[1:, 1:]
    return float(max(moduli))


def _block_radius(block: NDArray[np.float64]) -> float:
    """The eigenvalues of a 2 x 2 matrix are mean +- sqrt(mean^2 - determinant)."""
    (a, b), (c, d) = block
    mean = (a + d) / 2
    determinant = a * d - b * c
    discriminant = mean**2 - determinant
    if discriminant < 0:
        # Conjugates share their modulus, and their product is the determinant.
        return math.sqrt(determinant)
    return abs(mean) + math.sqrt(discriminant)
