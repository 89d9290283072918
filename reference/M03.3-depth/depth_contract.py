"""The contracts of the two depth functions, and names for the ways of breaking them."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike
from tinyllm.nn.depth import orthogonal_init_svd, variance_through_layers
from tinyllm.prob.rv import normal

from _lib.checks import Array, Call, as_array, made_by, shown
from _lib.pcg32 import PCG32

ORTHOGONAL_TOLERANCE = 1e-12
INIT_TOLERANCE = 1e-11
VARIANCE_TOLERANCE = 1e-9

Shape = tuple[int, int]


def check_shape(shape: Shape, seed: int = 0) -> None:
    call = _init_call(shape, 1.0, seed)
    result = call.result()
    if (W := as_array(result)) is not None and W.shape != shape and W.shape == (min(shape),) * 2:
        message = f"W must have shape {shape}, but has shape {W.shape}"
        raise call.broken(message, "square_factor", "shape", actual=shown(W=W))
    call.array("W", result, shape)


def check_orthogonal(shape: Shape, gain: float, seed: int) -> None:
    call = _init_call(shape, gain, seed)
    W = call.array("W", call.result(), shape)
    with np.errstate(all="ignore"):
        name, gram = ("W @ W.T", W @ W.T) if shape[0] < shape[1] else ("W.T @ W", W.T @ W)
    call.compare(name, gram, gain**2 * np.eye(min(shape)), ORTHOGONAL_TOLERANCE * gain**2)


def check_init(shape: Shape, gain: float = 1.0, seed: int = 0) -> None:
    call, twin = _init_call(shape, gain, seed), PCG32(seed)
    W = call.array("W", call.result(), shape)
    G = normal(twin, shape[0] * shape[1]).reshape(shape)
    if (state := call.passed["rng"].state) != twin.state:
        unused = ["rng_unused"] if state == PCG32(seed).state else []
        message = "rng must move on by one call of normal(rng, rows * cols), no more and no less"
        raise call.broken(message, *unused, "draw_count")
    U, singular, Vt = np.linalg.svd(G, full_matrices=False)

    def lookalikes() -> dict[str, Array]:
        transposed = {"v_transposed": gain * U @ Vt.T} if len(Vt) == len(Vt.T) else {}
        return {"u_alone": gain * U, "vt_alone": gain * Vt, **transposed}

    allowed = INIT_TOLERANCE * abs(gain) * singular[0] / singular[-1]
    call.compare("W", W, gain * U @ Vt, allowed, lookalikes)


def check_refuses_shape(shape: Shape) -> None:
    _init_call(shape, 1.0, 0).refused(f"The shape {shape}")


def check_variances(weights: Sequence[ArrayLike], x: ArrayLike, setup: str = "") -> None:
    call = _variance_call(weights, x, setup)
    result = call.result()
    expected = _measure(weights, x)
    if (found := as_array(result)) is not None and found.shape == (len(weights),):
        message = f"Expected {len(expected)} variances, but got {len(found)}"
        actual = shown(variances=found)
        raise call.broken(message, "one_short", expected=shown(variances=expected), actual=actual)
    variances = call.array("The variances", result, expected.shape)
    for i, (variance, right) in enumerate(zip(variances, expected, strict=True)):
        call.compare(
            f"variances[{i}]",
            np.array(variance),
            np.array(right),
            VARIANCE_TOLERANCE * right,
            lambda i=i: _lookalikes(weights[:i], x),
        )


def check_deep_stack(layer: str) -> None:
    """`layer` is source in terms of G, of unit normals. Shuffling its rows gives 20 cheaply."""
    setup = (
        "rng = np.random.default_rng(0)\n"
        "x, G = rng.normal(size=(16, 256)), rng.normal(size=(256, 256))\n"
        f"W = {layer}\n"
        "weights = [W[rng.permutation(256)] for _ in range(20)]"
    )
    check_variances(**made_by(setup, "weights", "x"))


def check_refuses_layers(x: tuple[int, ...], *weights: tuple[int, ...]) -> None:
    what = f"An x of shape {x} with weights of shapes {list(weights)}"
    _variance_call([np.ones(shape) for shape in weights], np.ones(x)).refused(what)


def _init_call(shape: Shape, gain: float, seed: int) -> Call:
    setup = f"from _lib.pcg32 import PCG32\n\nshape, gain, rng = {shape}, {gain}, PCG32({seed})"
    name = "tinyllm.nn.depth.orthogonal_init_svd"
    return Call(orthogonal_init_svd, name, **made_by(setup, "shape", "gain", "rng"))


def _variance_call(weights: Sequence[ArrayLike], x: ArrayLike, setup: str = "") -> Call:
    name = "tinyllm.nn.depth.variance_through_layers"
    return Call(variance_through_layers, name, setup, weights=weights, x=x)


def _measure(
    weights: Sequence[ArrayLike], x: ArrayLike, spread: Callable[[Array], float] = np.var
) -> Array:
    signals = [np.array(x, dtype=np.float64)]
    for W in weights:
        signals.append(signals[-1] @ np.array(W, dtype=np.float64))
    return np.array([spread(signal) for signal in signals])


def _lookalikes(weights: Sequence[ArrayLike], x: ArrayLike) -> dict[str, Array]:
    """What known mistakes give after the last of these layers."""
    spreads = {
        "sample_variance": lambda signal: signal.var() * signal.size / max(signal.size - 1, 1),
        "by_column": lambda signal: signal.var(axis=0).mean(),
        "by_row": lambda signal: signal.var(axis=-1).mean(),
        "mean_square": lambda signal: np.mean(signal**2),
        "deviation": np.std,
    }
    found = {symptom: _measure(weights, x, spread)[-1] for symptom, spread in spreads.items()}
    if all(len(W) == len(W[0]) for W in weights):
        found["weights_transposed"] = _measure([np.transpose(W) for W in weights], x)[-1]
    return found
