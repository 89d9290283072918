"""Each test tries its smallest inputs first, so that a failure shows one."""

import itertools

import numpy as np
from depth_contract import (
    check_deep_stack,
    check_init,
    check_orthogonal,
    check_refuses_layers,
    check_refuses_shape,
    check_shape,
    check_variances,
)

from _lib.checks import run_seed
from _lib.pcg32 import PCG32

SAMPLES = np.array([[1.0, 2.0], [3.0, 6.0]])
SHEAR = np.array([[1.0, 1.0], [0.0, 1.0]])


def test_init_has_the_shape_asked_for():
    """Square, tall and wide weights are float64 and have the shape that was asked for."""
    for shape in [(3, 3), (6, 3), (3, 6), (1, 1), (1, 4), (4, 1)]:
        check_shape(shape, run_seed())


def test_init_is_orthogonal_and_scaled():
    """Columns, or rows where those are fewer, are orthogonal with length `gain`."""
    for shape, gain in [((3, 3), 2.0), ((5, 2), 0.5), ((2, 5), 3), ((24, 24), 1.4)]:
        check_orthogonal(shape, gain, run_seed())


def test_init_is_u_times_vt():
    """The weights are gain * U @ Vt for normal(rng, rows * cols), reshaped row by row."""
    for shape, gain in [((3, 3), 1.0), ((3, 2), 1.0), ((2, 3), -2), ((7, 4), 0.5), ((2, 2), 0.0)]:
        check_init(shape, gain, run_seed())


def test_init_follows_its_generator():
    """The weights depend on rng alone: the same seed repeats them and another changes them."""
    for seed in (run_seed(), run_seed() + 1, run_seed()):
        check_init((3, 3), 1.0, seed)


def test_init_rejects_bad_shapes():
    """A dimension that is zero or negative raises ValueError."""
    for shape in [(0, 3), (3, 0), (0, 0), (-1, 3), (3, -1), (-2, -2)]:
        check_refuses_shape(shape)


def test_variance_hand_example():
    """The example in the brief gives 3.5 and 9."""
    check_variances([SHEAR], SAMPLES)


def test_variance_through_changing_widths():
    """Each layer takes what the one before it gave, for one sample or several."""
    rng = PCG32(run_seed())
    for batch, widths in [((), (3, 5, 4)), ((1,), (4, 6)), ((6,), (1, 3, 1)), ((5,), (3, 4, 4, 2))]:
        weights = [rng.uniform_array(shape, -1, 1) for shape in itertools.pairwise(widths)]
        check_variances(weights, rng.uniform_array((*batch, widths[0]), -1, 2))


def test_variance_of_no_layers():
    """With no weights, the result is the variance of x alone."""
    check_variances([], SAMPLES)
    check_variances([], np.array([2.0]))


def test_twenty_layers_of_width_256():
    """The variance grows to about 1e48 with unit normals and 1e6 with He's scale, or stays at 1."""
    for layer in ("G", "G * (2 / 256) ** 0.5", "np.linalg.qr(G)[0]"):
        check_deep_stack(layer)


def test_variance_of_lists_and_other_dtypes():
    """Nested lists, integers and narrow floats are all worked on in float64."""
    check_variances([[[1, 1], [0, 1]], [[2]] * 2], [[1, 2], [3, 6]])
    check_variances([(100 * SHEAR).astype(np.int8)], SAMPLES.astype(np.int8))
    check_variances([(SHEAR / 3).astype(np.float32)], (SAMPLES / 7).astype(np.float32))


def test_inputs_not_modified():
    """x and the weights are unchanged in either memory order."""
    for order in "CF":
        check_variances([SHEAR.copy(order), 2 * SHEAR.copy(order)], SAMPLES.copy(order))


def test_variance_rejects_bad_shapes():
    """An x or a W that is empty, has the wrong dimensions or does not fit raises ValueError."""
    for x in [(), (2, 2, 2), (0, 2)]:
        check_refuses_layers(x)
    for W in [(3, 2), (2,), (), (2, 2, 2), (2, 0)]:
        check_refuses_layers((2, 2), W)
    check_refuses_layers((2, 2), (2, 3), (2, 2))
