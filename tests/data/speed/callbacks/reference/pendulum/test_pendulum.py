import numpy as np
from pendulum import integrate


def test_small_swings():
    """Each of 10,000 steps calls back four times."""
    angle, _ = integrate(lambda state: np.array([state[1], -state[0]]), [0, 1], 0.005, 10_000)
    assert abs(angle - np.sin(50)) < 1e-6
