"""Each test tries its smallest inputs first, so that a failure shows one."""

import numpy as np
import pytest
from lstsq_contract import check_lstsq, check_refuses, check_vandermonde

from _lib.checks import run_seed
from _lib.pcg32 import PCG32

EPS = 2.0**-52
LINE = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]])
HEIGHTS = np.array([1.0, 2.0, 2.0])


@pytest.fixture
def rng():
    return PCG32(run_seed())


def problem(rng, m, n, *p):
    """A is well conditioned and x is far from 0, so that one tolerance fits every seed."""
    U = np.linalg.qr(rng.uniform_array((m, m), -1, 1))[0]
    V = np.linalg.qr(rng.uniform_array((n, n), -1, 1))[0]
    A = U[:, :n] * rng.uniform_array(n, 0.5, 4) @ V
    residual = U[:, n:] @ rng.uniform_array((m - n, *p), -1, 1)
    return A, A @ rng.uniform_array((n, *p), 1, 2) + residual


def with_diagonal(first, second):
    """A 4 x 2 matrix whose R has this diagonal, with no rounding for powers of two."""
    return np.eye(4, 2) * [first, second]


def test_line_through_three_points():
    """The line that best fits (0, 1), (1, 2) and (2, 2) is (7/6, 1/2)."""
    check_lstsq(LINE, HEIGHTS)


def test_random_problems_match_numpy(rng):
    """Square and tall problems give NumPy's solution, as a vector."""
    for m, n in [(1, 1), (3, 1), (2, 2), (4, 3), (5, 5), (12, 7)]:
        check_lstsq(*problem(rng, m, n))


def test_several_right_hand_sides(rng):
    """A b of shape (m, p) gives an x of shape (n, p), also for p = 1 and p = n."""
    for m, n, p in [(3, 2, 1), (3, 1, 2), (3, 3, 3), (5, 3, 2), (6, 4, 7)]:
        check_lstsq(*problem(rng, m, n, p))


def test_vandermonde_keeps_its_digits():
    """An ill-conditioned 40 x 10 fit is right to 1e-7, which the normal equations miss."""
    check_vandermonde(10)


def test_dependent_columns_are_refused():
    """Zero and repeated columns raise ValueError, even when rounding leaves a trace of them."""
    check_refuses("A zero matrix", np.zeros((2, 1)))
    check_refuses("A zero column", np.array([[1.0, 0.0], [2.0, 0.0]]))
    check_refuses("A zero column", np.array([[0.0, 1.0], [0.0, 2.0]]))
    # Sixteen rows put the threshold well above the rounding of any QR.
    t = np.arange(1.0, 17.0) / 7
    check_refuses("A repeated column", np.column_stack([t, np.ones(16), t]))


def test_rank_threshold():
    """min(diag(R)) is refused up to max(m, n) * eps times max(diag(R)), and no further."""
    what = "A diag(R) whose smallest entry is exactly max(m, n) * eps times its largest"
    for size in (1.0, 1024.0, 1 / 1024):
        check_refuses(what, with_diagonal(size, 4 * EPS * size))
        check_refuses(what, with_diagonal(4 * EPS * size, size))
        check_lstsq(with_diagonal(size, 4.5 * EPS * size), np.ones(4))


def test_scale_does_not_matter():
    """Small is not dependent: scales from 1e-50 to 1e50 all work."""
    for scale in (1e-20, 1e-50, 1e20, 1e50):
        check_lstsq(scale * LINE, HEIGHTS)
        check_lstsq(scale * LINE, scale * HEIGHTS)


def test_lists_and_other_dtypes():
    """Nested lists, integers and narrow floats all give a float64 solution."""
    for dtype in (np.int64, np.uint8, np.float32):
        check_lstsq(LINE.astype(dtype), HEIGHTS.astype(dtype))
    check_lstsq([[1, 0], [1, 1], [1, 2]], [1, 2, 2])
    check_lstsq(LINE, [[1, 0], [2, 1], [2, 5]])


def test_inputs_not_modified():
    """A and b are unchanged in either memory order."""
    check_lstsq(LINE, HEIGHTS)
    for order in "CF":
        check_lstsq(LINE.copy(order), np.column_stack([HEIGHTS, -HEIGHTS]).copy(order))


def test_wide_matrices_are_refused():
    """More unknowns than equations raise ValueError."""
    check_refuses("A wide A", np.array([[1.0, 2.0]]))
    check_refuses("A wide A", LINE.T.copy())


def test_bad_shapes_are_refused():
    """An A that is no matrix or has no columns raises ValueError, as does a b that does not fit."""
    for shape in [(3,), (), (3, 2, 2), (3, 0)]:
        check_refuses(f"An A of shape {shape}", np.ones(shape), HEIGHTS)
    for shape in [(2,), (4,), (1, 3), (), (3, 3, 1)]:
        check_refuses(f"For a 3 x 2 A, a b of shape {shape}", LINE, np.ones(shape))
