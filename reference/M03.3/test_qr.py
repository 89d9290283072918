"""Each test tries its smallest inputs first, so that a failure shows one."""

import itertools
import math

import numpy as np
import pytest
from init_contract import (
    check_init,
    check_orthogonal,
    check_refuses_shape,
    fail,
    weights,
    weights_by_seed,
)
from qr_contract import check_convention, check_each_qr, check_qr, check_refuses

from _lib.checks import run_seed
from _lib.pcg32 import PCG32

# Well conditioned, and with nothing special about them.
TALL = np.array([[3.0, 1.0], [4.0, 2.0], [12.0, -5.0]])
SQUARE = np.array([[2.0, -1.0, 3.0], [3.0, 5.0, 1.0], [6.0, 2.0, -4.0]])


@pytest.fixture
def rng():
    return PCG32(run_seed())


def near_first_axis(pivot, tail):
    """A first column that all but lies on the axis."""
    return abs(pivot) * np.array([[np.sign(pivot), 2.0], [tail, 3.0], [2 * tail, -1.0]])


def near_second_axis(entry, tail):
    """The first step leaves (-0.7, tail) of the second column, whatever the `entry` was."""
    return np.array([[1.0, entry + 1], [1.0, entry], [0.0, tail]])


def test_hand_example():
    """The worked example, to 1e-15 of each factor's largest entry."""
    check_qr(np.array([[3.0, 1.0], [4.0, 2.0]]), strict=True, match=1e-15)


def test_random_matrices_match_numpy(rng):
    """Tall, wide and square matrices give LAPACK's factors, once both follow the sign rule."""
    for shape in [(3, 3), (4, 2), (2, 4), (6, 6), (9, 5), (5, 9), (14, 10)]:
        A = rng.uniform_array(shape, -1, 1)
        check_qr(A, strict=True, match=1e-13 * np.linalg.cond(A[:, : min(shape)]))


def test_cancellation_sign_choice():
    """A first column close to the first axis still gives A = QR."""
    check_qr(np.array([[1.0, 2.0], [1e-9, 3.0]]))
    check_qr(near_first_axis(1, 1e-9))


def test_orthogonality_survives_ill_conditioning(rng):
    """Q stays orthonormal to 1e-13 when the columns are all but parallel."""
    for shape in [(3, 2), (8, 5), (12, 8)]:
        shared = rng.uniform_array((shape[0], 1), 1, 2)
        check_qr(shared + 1e-10 * rng.uniform_array(shape, -1, 1))


def test_rank_deficient_and_zero_columns():
    """Zero and dependent columns still give finite factors and an orthonormal Q."""
    check_qr(np.array([[0.0, 1.0], [0.0, 2.0], [0.0, 3.0]]))
    check_qr(np.array([[1.0, 0.0], [2.0, 0.0], [3.0, 0.0]]))
    check_qr(np.zeros((3, 2)))
    check_qr(np.array([[1.0, 2.0], [2.0, 4.0], [3.0, 6.0]]))
    check_qr(np.array([[1.0, 0, 2, 1], [2, 0, 4, -1], [3, 0, 6, 2], [4, 0, 8, 7]]))


def test_input_not_modified_and_2d_required():
    """A is unchanged in either memory order, and a vector raises ValueError."""
    for A in (TALL, SQUARE, TALL.T):
        check_qr(A.copy(order="C"))
        check_qr(A.copy(order="F"))
    check_refuses(np.array([1.0, 2.0, 3.0]))


def test_orthogonal_init_is_orthogonal_and_scaled():
    """Columns, or rows where those are fewer, are orthogonal with length `gain`."""
    for shape, gain in [
        ((3, 3), 2.0),
        ((5, 2), 0.5),
        ((2, 5), 3.0),
        ((1, 4), 1.5),
        ((24, 24), 1.4),
    ]:
        check_orthogonal(shape, gain, run_seed())


def test_orthogonal_init_draws_normals_in_c_order():
    """The weights are the Q of normal(rng, rows * cols), reshaped row by row."""
    for shape in [(3, 2), (2, 3), (7, 4), (4, 7)]:
        check_init(shape, 1.0, run_seed())


def test_orthogonal_init_is_uniform_on_signs():
    """Over 400 seeds, the first weight is positive about half of the time."""
    positive = sum(bool(W[0, 0] > 0) for W in weights_by_seed((2, 2), 1.0, range(400)))
    if not 160 <= positive <= 240:
        # Seed 0 must give a negative first weight and seed 1 a positive one.
        seed = int(positive < 160)
        message = f"W[0, 0] is positive for {positive} of 400 seeds (allowed 160 to 240), as"
        fail(message, (2, 2), 1.0, seed, weights((2, 2), 1.0, seed))


def test_orthogonal_init_rejects_bad_shapes():
    """A dimension that is zero or negative raises ValueError."""
    for shape in [(0, 3), (3, 0), (0, 0), (-1, 3), (3, -1), (-2, -2)]:
        check_refuses_shape(shape)


def test_zero_pivot():
    """A column may start with 0, in the first step or a later one."""
    check_each_qr(np.array([[pivot], [below]]) for pivot in (0.0, -0.0) for below in (1.0, -1.0))
    check_qr(np.array([[0.0, 1.0], [1.0, 0.0]]))
    check_qr(np.array([[1.0, 2.0], [0.0, 0.0], [0.0, 3.0]]))
    check_each_qr(np.array(rows) for rows in itertools.permutations(np.eye(3)))


def test_integer_input():
    """Integer and boolean arrays give float64 factors."""
    for dtype in (np.int64, np.int32, np.uint8, np.bool_):
        check_qr(np.array([[1, 0], [1, 1]], dtype=dtype))
    check_qr(SQUARE.astype(np.int64))
    check_qr(np.array([[100, -90], [120, 70], [-110, 50]], dtype=np.int8))


def test_scale_does_not_matter():
    """Small is not zero: scales from 1e-100 to 1e100 all work, and so does a small remainder."""
    check_qr(np.array([[1e-20], [1e-20]]))
    for small in (1e-6, 1e-9, 1e-11):
        check_qr(np.array([[1.0, 1.0], [0.0, small], [0.0, small]]))
        check_qr(np.array([[small, 1.0], [small, 2.0]]))
    scales = (1e-8, 1e-20, 1e-50, 1e-100, 1e20, 1e100)
    check_each_qr((scale * TALL for scale in scales), strict=True)


def test_nested_lists():
    """Lists and tuples of rows are matrices too."""
    check_qr([[3.0, 1.0], [4.0, 2.0]])
    check_qr([[3, 1], [4, 2], [12, -5]])
    check_qr(((1.0, 2.0, 3.0), (4.0, 5.0, 7.0)))


def test_float32_is_promoted():
    """Narrow floats are factored in float64."""
    for dtype in (np.float32, np.float16):
        check_qr(np.array([[1, 2], [1, 3]], dtype=dtype))
        check_qr((SQUARE / 7).astype(dtype))


def test_cancellation_with_either_sign():
    """A column close to its axis works whichever way it points, in any step."""
    check_qr(np.array([[-1.0, 2.0], [1e-9, 3.0]]))
    cases = list(itertools.product([-1, 1], [1e-5, 1e-7, 1e-9, 1e-11]))
    check_each_qr(near_first_axis(pivot, tail) for pivot, tail in cases)
    check_each_qr(np.array([[2.0, 1.0], [0.0, pivot], [0.0, tail]]) for pivot, tail in cases)
    check_each_qr(near_first_axis(pivot, 1e-9) for pivot in (-0.5, 0.5, -1e9, 1e9))
    check_each_qr(sign * near_second_axis(entry, 1e-9) for entry in (1, -2) for sign in (1, -1))


def test_only_matrices_are_accepted():
    """Scalars, flat lists and stacks of matrices raise ValueError."""
    for A in (np.ones((2, 2, 2)), np.ones((1, 2, 2)), np.ones((2, 2, 1)), np.array(2.0)):
        check_refuses(A)


def test_factors_are_reduced():
    """For a tall matrix Q has only n columns and R only n rows."""
    check_convention("unreduced", np.array([[1.0], [1.0]]))
    check_convention("unreduced", np.vstack([TALL, -TALL[:2] / 3]))


def test_exact_zeros_below_the_diagonal(rng):
    """Below its diagonal R holds zeros, and not rounding errors."""
    for A in (SQUARE / 7, rng.uniform_array((5, 5), -1, 1), rng.uniform_array((6, 8), -1, 1)):
        check_convention("residue", A)


def test_every_small_shape(rng):
    """Every shape up to 4 x 4 works, single rows and single columns too."""
    check_qr(np.array([[1.0, 2.0]]))
    check_qr(np.array([[1.0], [1.0]]))
    shapes = sorted(itertools.product(range(1, 5), repeat=2), key=math.prod)
    check_each_qr(rng.uniform_array(shape, -1, 1) for shape in shapes)


def test_structured_matrices(rng):
    """A sweep of zeros, signs and ties, where special cases in a solution go wrong."""
    matrices = [
        np.reshape(entries, shape)
        for shape in [(1, 1), (1, 2), (2, 1), (3, 1), (2, 2)]
        for entries in itertools.product([0.0, 1.0, -1.0], repeat=shape[0] * shape[1])
    ]
    for A in (np.eye(3), np.triu(SQUARE), np.tril(SQUARE), np.ones((4, 4)), np.eye(4, 3, -1)):
        matrices += [A, -A]
    # Columns that lie on the axis, or whose entries add up to 0, in the first and the second step.
    for x in ([2.0, 0, 0], [0.5, 0, 0], [2.0, 1, -1], [1.0, 2, -3]):
        later = np.column_stack([[3.0, 0, 0, 0], [1.0, *x]])
        matrices += [later[1:, 1:], -later[1:, 1:], later, -later]
    for shape in [(3, 2), (2, 3), (3, 3), (4, 3)] * 4:
        matrices.append(np.floor(rng.uniform_array(shape, -1, 2)))
    check_each_qr(matrices, strict=True)


def test_orthogonal_init_square_is_not_transposed():
    """Only a wide G is transposed."""
    for size in (2, 3, 5):
        check_init((size, size), 1.0, run_seed())


def test_orthogonal_init_follows_its_generator():
    """The weights depend on rng alone: the same seed repeats them and another changes them."""
    for seed in (run_seed(), run_seed() + 1, run_seed()):
        check_init((3, 3), 1.0, seed)


def test_orthogonal_init_edge_shapes_and_gains():
    """Single rows and columns work, and so do whole, zero and negative gains."""
    for shape, gain in [((1, 1), 2), ((1, 3), 1.0), ((3, 1), -1.5), ((2, 3), -2), ((3, 2), 0.0)]:
        check_init(shape, gain, run_seed())
