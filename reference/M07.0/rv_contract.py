"""The contract of `normal`, and names for the ways of breaking it."""

import numpy as np
from tinyllm.prob.rv import normal

from _lib.checks import Array, BrokenError, as_array, check_refusal, distance, raised, shown
from _lib.pcg32 import PCG32

TOLERANCE = 1e-12
IMPORTS = "from _lib.pcg32 import PCG32\nfrom tinyllm.prob.rv import normal\n\n"


class Scripted:
    """A generator with only `uniform`, which gives the values that it was made with."""

    def __init__(self, *values: float) -> None:
        self._values = list(values)

    def uniform(self) -> float:
        return self._values.pop(0)


def box_muller(u1: Array, u2: Array, n: int) -> Array:
    points = np.sqrt(-2 * np.log1p(-u1)) * np.exp(2j * np.pi * u2)
    return points.view(np.float64)[:n]


def draws(rng: object, n: int, code: str) -> Array:
    try:
        result = normal(rng, n)
    except Exception as error:
        message = f"normal raised {raised(error)} for n = {n}"
        raise BrokenError(message, ["raises"], code, actual=raised(error)) from error
    x = as_array(result)
    if x is None or x.shape != (n,) or x.dtype != np.float64:
        found = f"a {type(result).__name__}" if x is None else f"{x.dtype} of shape {x.shape}"
        message = f"normal must return a float64 array of shape ({n},), but returned {found}."
        raise BrokenError(message, ["form"], code, actual=shown(x=result))
    return x


def check_normal(seed: int, *counts: int) -> None:
    """Call `normal` once for each count, on one generator."""
    rng, twin = PCG32(seed), PCG32(seed)
    code = f"{IMPORTS}rng = PCG32({seed})"
    for n in counts:
        code += f"\nx = normal(rng, {n})"
        x = draws(rng, n, code)
        u1, u2 = twin.uniform_array(((n + 1) // 2, 2)).T
        expected = box_muller(u1, u2, n)
        if (gap := distance(x, expected)) > TOLERANCE:
            lookalikes = {
                "log_of_u1": box_muller(1 - u1, u2, n),
                "sine_first": box_muller(u1, 0.25 - u2, n),
                "angle_first": box_muller(u2, u1, n),
            }
            symptoms = [name for name, y in lookalikes.items() if distance(x, y) < 1e-9]
            message = f"For n = {n} the draws are off by {gap:.2g} (allowed {TOLERANCE:g})."
            raise BrokenError(message, [*symptoms, "values"], code, shown(x=expected), shown(x=x))
        if rng.state != twin.state:
            message = f"For n = {n}, normal must call rng.uniform() exactly {2 * len(u1)} times."
            raise BrokenError(message, ["draw_count"], code)


def check_zero_uniform() -> None:
    code = f"{IMPORTS}rng = PCG32(0)\nrng.uniform = iter([0.0, 0.25]).__next__\nx = normal(rng, 2)"
    x = draws(Scripted(0.0, 0.25), 2, code)
    if (gap := distance(x, np.zeros(2))) > TOLERANCE:
        message = f"u1 = 0 must give a radius of 0, but x is off by {gap:.2g}."
        raise BrokenError(message, ["values"], code, shown(x=np.zeros(2)), shown(x=x))


def check_refuses(n: int) -> None:
    code = f"{IMPORTS}normal(PCG32(0), {n})"
    check_refusal(lambda: normal(PCG32(0), n), f"n = {n}", "not_refused", code)
