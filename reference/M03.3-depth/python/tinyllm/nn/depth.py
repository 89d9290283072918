"""Orthogonal weights by SVD, and what a stack of layers does to a signal's variance."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from tinyllm.prob.rv import normal

from _lib.pcg32 import PCG32


def orthogonal_init_svd(shape: tuple[int, int], gain: float, rng: PCG32) -> NDArray[np.float64]:
    """gain * U @ Vt, from the reduced SVD of a matrix of normal draws with this shape."""
    rows, cols = shape
    if rows < 1 or cols < 1:
        raise ValueError(f"both dimensions must be positive, got {shape}")
    G = normal(rng, rows * cols).reshape(rows, cols)
    U, _, Vt = np.linalg.svd(G, full_matrices=False)
    # A column of U can change sign only together with its row of Vt, so the product is unique.
    return gain * (U @ Vt)


def variance_through_layers(weights: Sequence[ArrayLike], x: ArrayLike) -> NDArray[np.float64]:
    """The variance of all entries of x, at first and after each x @ W in turn.

    x is one sample, or a matrix with one sample a row. It and the weights are left as they were.
    """
    x = _floats(x, 1, 2)
    variances = [x.var()]
    for layer in weights:
        W = _floats(layer, 2)
        if len(W) != x.shape[-1]:
            raise ValueError(f"weights of shape {W.shape} do not fit x of shape {x.shape}")
        x = x @ W
        variances.append(x.var())
    return np.array(variances)


def _floats(X: ArrayLike, *dimensions: int) -> NDArray[np.float64]:
    """X in float64. It must have entries, and one of these numbers of dimensions."""
    X = np.asarray(X, dtype=np.float64)
    if X.ndim not in dimensions or X.size == 0:
        raise ValueError(f"expected entries and an ndim in {dimensions}, got shape {X.shape}")
    return X
