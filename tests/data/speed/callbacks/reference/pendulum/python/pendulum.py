import numpy as np


def integrate(slope, start, step, count):
    """The state after `count` steps of the classical Runge-Kutta method."""
    state = np.array(start, dtype=float)
    for _ in range(count):
        k1 = slope(state)
        k2 = slope(state + step / 2 * k1)
        k3 = slope(state + step / 2 * k2)
        k4 = slope(state + step * k3)
        state = state + step / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
    return state
