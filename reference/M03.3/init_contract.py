"""The contract of `orthogonal_init`, and names for the ways of breaking it.

A mistake in the QR also spoils the weights. Then the evidence is the QR's, so that the report
shows one cause.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

import numpy as np
from qr_contract import TOLERANCE, check_qr
from qr_lookalikes import NEAR, lapack_qr
from tinyllm.linalg.qr import orthogonal_init, qr_householder
from tinyllm.prob.rv import normal

from _lib.checks import (
    Array,
    BrokenError,
    as_array,
    at_once,
    check_refusal,
    distance,
    raised,
    shown,
)
from _lib.pcg32 import PCG32

IMPORTS = "from _lib.pcg32 import PCG32\nfrom tinyllm.linalg.qr import orthogonal_init\n\n"

Shape = tuple[int, int]


def weights(shape: Shape, gain: float, seed: int, rng: PCG32 | None = None) -> Array:
    """The solution's weights, once they are known to be a float64 array of the right shape."""
    return _weights(lambda: orthogonal_init(shape, gain, rng or PCG32(seed)), shape, gain, seed)


def weights_by_seed(shape: Shape, gain: float, seeds: range) -> list[Array]:
    calls = at_once(orthogonal_init, [(shape, gain, PCG32(seed)) for seed in seeds])
    return [_weights(call, shape, gain, seed) for call, seed in zip(calls, seeds, strict=True)]


def _weights(call: Callable[[], object], shape: Shape, gain: float, seed: int) -> Array:
    try:
        result = call()
    except Exception as error:
        message = f"orthogonal_init raised {raised(error)}"
        fail(message, shape, gain, seed, error, "init_raises")
    W = as_array(result)
    if W is None or W.shape != shape or W.dtype != np.float64:
        found = f"a {type(result).__name__}" if W is None else f"{W.dtype} of shape {W.shape}"
        message = f"Expected a float64 array of shape {shape}, but got {found}"
        wrong_shapes = {"init_turned": shape[::-1], "init_square": (shape[0], shape[0])}
        hints = [n for n, s in wrong_shapes.items() if W is not None and shape != s == W.shape]
        fail(message, shape, gain, seed, result if W is None else W, "init_form", *hints)
    return W


def check_orthogonal(shape: Shape, gain: float, seed: int) -> None:
    W = weights(shape, gain, seed)
    gap, allowed = _skew(W, gain), TOLERANCE * gain**2
    if gap > allowed:
        product = "W @ W.T" if shape[0] < shape[1] else "W.T @ W"
        message = f"{product} differs from gain**2 * I by {gap:.2g} (allowed {allowed:.2g})"
        fail(message, shape, gain, seed, W)


def check_init(shape: Shape, gain: float = 1.0, seed: int = 0) -> None:
    rng, twin = PCG32(seed), PCG32(seed)
    W = weights(shape, gain, seed, rng)
    G = _gaussian(shape, twin)
    gap = distance(W, gain * _recipe(G, _lapack_q))
    allowed = TOLERANCE * np.linalg.cond(G) * abs(gain)
    if gap > allowed:
        fail(f"W is off by {gap:.2g} (allowed {allowed:.2g})", shape, gain, seed, W)
    if rng.state != twin.state:
        message = "rng must move on by one call of normal(rng, rows * cols), no more and no less."
        raise BrokenError(message, ["init_draw_count"], _code(shape, gain, seed))


def check_refuses_shape(shape: Shape) -> None:
    check_refusal(
        lambda: orthogonal_init(shape, 1.0, PCG32(0)),
        f"The shape {shape}",
        "init_not_refused",
        _code(shape, 1.0, 0),
    )


def fail(message: str, shape: Shape, gain: float, seed: int, W: object, *symptoms: str) -> NoReturn:
    """Raise for weights `W` that are wrong, or for the exception that came in their place."""
    G = _gaussian(shape, PCG32(seed))
    message += f", for shape {shape}, gain {gain} and seed {seed}."
    cause = W if isinstance(W, Exception) else None
    with np.errstate(all="ignore"):
        if (in_qr := _fault_in_qr(G, gain, W)) is not None:
            message += f" The cause is in qr_householder: {in_qr}"
            raise BrokenError(message, **in_qr.evidence) from cause
        if isinstance(W, np.ndarray) and not symptoms:
            symptoms = (*_lookalikes(G, gain, seed, W), "init_values")
    expected = shown(W=gain * _recipe(G, _lapack_q))
    actual = raised(cause) if cause else shown(W=W)
    raise BrokenError(message, symptoms, _code(shape, gain, seed), expected, actual) from cause


def _fault_in_qr(G: Array, gain: float, W: object) -> BrokenError | None:
    """The QR's own failure on this draw, if the weights do no more than pass it on."""
    try:
        check_qr(G.T.copy() if len(G) < len(G.T) else G.copy(), strict=True)
    except BrokenError as fault:
        symptoms = set(fault.evidence["symptoms"])
        if symptoms & {"raises", "form", "complex", "shape", "swapped", "not_finite"}:
            return fault
        if not isinstance(W, np.ndarray) or W.shape != G.shape:
            return fault if "unreduced" in symptoms else None
        if distance(W, gain * _recipe(G, _own_q)) <= NEAR * abs(gain):
            return fault
    return None


def _lookalikes(G: Array, gain: float, seed: int, W: Array) -> list[str]:
    size = np.linalg.norm(W) / np.sqrt(min(W.shape))
    unit = W / size * (np.sign(gain) or 1)
    if not W.all():
        # Random weights hold no zeros.
        return ["init_direction", "init_zeros"]
    if not _skew(unit, 1) <= NEAR:
        return ["init_direction"]
    found = ["init_gain"] if abs(size - abs(gain)) > NEAR else []

    def made_by(recipe: Callable[[Callable[[Array], Array]], Array]) -> bool:
        return any(distance(unit, recipe(q_of)) <= NEAR for q_of in (_lapack_q, _own_q))

    u, _, vt = np.linalg.svd(G, full_matrices=False)
    if made_by(lambda q_of: _recipe(G, q_of)):
        return found
    if made_by(lambda q_of: _recipe(G.T, q_of).T):
        found.append("init_transposed")
    elif made_by(lambda q_of: _recipe(G.reshape(-1).reshape(G.shape, order="F"), q_of)):
        found.append("init_column_order")
    elif any(distance(abs(unit), abs(X)) <= NEAR for X in (u, vt, vt.T, u @ vt)):
        found.append("init_svd")
    elif _ignores_generator(G.shape, gain, seed, W):
        found.append("init_own_randomness")
    return [*found, "init_direction"]


def _ignores_generator(shape: Shape, gain: float, seed: int, W: Array) -> bool:
    rng, twin = PCG32(seed), PCG32(seed)
    _gaussian(shape, twin)
    with suppress(Exception):
        again = as_array(orthogonal_init(shape, gain, rng))
        return again is not None and (rng.state != twin.state or distance(again, W) > NEAR)
    return False


def _recipe(G: Array, q_of: Callable[[Array], Array]) -> Array:
    return q_of(G.T).T if len(G) < len(G.T) else q_of(G)


def _lapack_q(G: Array) -> Array:
    return lapack_qr(G)[0]


def _own_q(G: Array) -> Array:
    try:
        return np.array(qr_householder(G.copy())[0], dtype=np.float64)[:, : len(G.T)]
    except Exception:
        return np.zeros_like(G)


def _skew(W: Array, gain: float) -> float:
    tall = W.T if len(W) < len(W.T) else W
    with np.errstate(all="ignore"):
        return distance(tall.T @ tall, gain**2 * np.eye(len(tall.T)))


def _gaussian(shape: Shape, rng: PCG32) -> Array:
    return normal(rng, shape[0] * shape[1]).reshape(shape)


def _code(shape: Shape, gain: float, seed: int) -> str:
    return f"{IMPORTS}W = orthogonal_init({shape}, {gain}, PCG32({seed}))"
