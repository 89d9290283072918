"""Each test tries its smallest inputs first, so that a failure shows one."""

import numpy as np
import pytest
from wy_contract import (
    check_apply,
    check_blocked,
    check_delta,
    check_factors,
    check_long_apply,
    check_refuses,
)

from _lib.checks import made_by, run_seed
from _lib.pcg32 import PCG32

# Two steps that do not commute, with a memory and values to go with them.
KEYS = np.array([[1.0, 1.0], [0.0, 2.0], [1.0, 0.0]])
BETA = np.array([0.5, 0.25])
STATE = np.array([[1.0, 2.0], [3.0, 5.0], [-1.0, 4.0]])
VALUES = np.array([[2.0, -1.0], [1.0, 3.0]])

# Well conditioned, and with nothing special about it.
TALL = np.array([[2.0, -1.0, 3.0], [3.0, 5.0, 1.0], [6.0, 2.0, -4.0], [1.0, -3.0, 2.0]])


@pytest.fixture
def rng():
    return PCG32(run_seed())


def steps(rng, d, r):
    """Keys and rates whose steps neither stretch nor erase, so that one tolerance fits."""
    K = rng.uniform_array((d, r), -1, 1) / d**0.5
    return K, rng.uniform_array(r, 0.1, 0.7)


def well_conditioned(rng, m, n):
    """Its first min(m, n) columns have singular values from 1 to 4."""
    k = min(m, n)
    U = np.linalg.qr(rng.uniform_array((m, k), -1, 1))[0]
    V = np.linalg.qr(rng.uniform_array((k, k), -1, 1))[0]
    return np.hstack([U * rng.uniform_array(k, 1, 4) @ V, rng.uniform_array((m, n - k), -1, 1)])


def test_factors_give_the_product(rng):
    """I - W @ Y.T is H_1 H_2 ... H_r, with the first step on the left."""
    check_factors(KEYS[:, :1], BETA[:1])
    check_factors(KEYS, BETA)
    check_factors(np.array([[1.0, 0, 1, 1], [2, 0, 2, -1]]), np.array([0.4, 2, -0.5, 0]))
    for d, r in [(1, 2), (3, 3), (2, 5), (12, 7)]:
        check_factors(*steps(rng, d, r))


def test_apply_multiplies_by_the_product(rng):
    """wy_apply gives (I - W @ Y.T) @ S, for a matrix S or a vector."""
    check_apply(KEYS, KEYS[::-1].copy(), STATE)
    for d, r, *p in [(3, 1, 1), (3, 2), (3, 3, 3), (2, 4, 3), (9, 4, 6)]:
        W, Y = rng.uniform_array((2, d, r), -1, 1)
        check_apply(W, Y, rng.uniform_array((d, *p), -1, 1))


def test_apply_forms_no_square_matrix():
    """wy_apply works for d = 100,000, where a d x d matrix would take 80 GB."""
    check_long_apply(100_000)


def test_blocked_qr_equals_householder(rng):
    """Tall, wide and square matrices give M03.3's factors, whatever the block size."""
    for block in (1, 2, 3, 5):
        check_blocked(TALL, block)
    for m, n, block in [(1, 1, 1), (1, 3, 2), (3, 1, 2), (4, 4, 2), (4, 7, 3), (13, 10, 3)]:
        check_blocked(well_conditioned(rng, m, n), block)


def test_blocked_qr_follows_the_sign_rule():
    """No entry on the diagonal of R is negative, however small."""
    for A in (np.eye(3), TALL, TALL / 100):
        check_blocked(A, 1)
        check_blocked(-A, 2)


def test_blocked_qr_of_hard_matrices():
    """Zero pivots, columns near an axis, extreme scales and dependent columns all work."""
    for block in (1, 2):
        check_blocked(np.eye(3)[::-1].copy(), block)
        for sign in (1, -1):
            near_axis = sign * np.array([[1, 2, 1], [1e-9, -3, 1], [2e-9, -1, 4]])
            check_blocked(near_axis, block)
        for scale in (1e-20, 1e-100, 1e100):
            check_blocked(scale * TALL, block)
        for kept in ([0, 1, 1], [1, 0, 1], [1, 1, 0], [0, 0, 0]):
            check_blocked(TALL * kept, block, unique=False)
        check_blocked(TALL[:, [0, 0, 1, 0]], block, unique=False)
    for block in (1, 2, 3):
        for sign in (1, -1):
            # The first step turns the second column close to its axis, and its pivot negative.
            check_blocked(sign * np.array([[1, 2, 1], [1, 1, 3], [0, 1e-9, 2]]), block)
            # Entries that add up to 0 are not zeros.
            check_blocked(sign * np.array([[2.0, 1, 3], [1, 4, 1], [-1, 2, 5]]), block)
            check_blocked(sign * np.array([[1.0, 1, 3], [2, 4, 1], [-3, 2, 5]]), block)


def test_delta_chunk_carries_the_state(rng):
    """With values of 0, the steps reach S from the first column to the last."""
    check_delta(STATE, KEYS, 0 * VALUES, BETA)
    K, beta = steps(rng, 4, 6)
    check_delta(rng.uniform_array((4, 3), -1, 1), K, np.zeros((3, 6)), beta)


def test_delta_chunk_writes_values(rng):
    """Each step writes its value, and later steps partly erase it."""
    check_delta(0 * STATE, KEYS, VALUES, BETA)
    for d, d_v, r in [(2, 3, 1), (3, 1, 2), (3, 3, 3), (4, 2, 7)]:
        K, beta = steps(rng, d, r)
        check_delta(rng.uniform_array((d, d_v), -1, 1), K, rng.uniform_array((d_v, r), -1, 1), beta)


def test_delta_chunk_at_full_size():
    """A chunk of r = 64 steps with d = 128 equals the recurrence."""
    setup = (
        f"rng = np.random.default_rng({run_seed()})\n"
        "S, V = rng.normal(size=(128, 32)), rng.normal(size=(32, 64))\n"
        "K, beta = rng.normal(size=(128, 64)) / 128**0.5, rng.random(64)"
    )
    check_delta(**made_by(setup, "S", "K", "V", "beta"))


def test_lists_and_other_dtypes():
    """Nested lists, integers and narrow floats are all worked on in float64."""
    for convert in (
        lambda X: np.ceil(X).astype(np.int64),
        lambda X: (X / 7).astype(np.float32),
        np.ndarray.tolist,
    ):
        K, beta, S, V, A = map(convert, (KEYS, BETA, STATE, VALUES, TALL))
        check_factors(K, beta)
        check_apply(K, S, S)
        check_blocked(A, 2)
        check_delta(S, K, V, beta)


def test_inputs_not_modified():
    """No function changes an argument, in either memory order."""
    for order in "CF":
        K, S, V, A = (X.copy(order) for X in (KEYS, STATE, VALUES, TALL))
        check_factors(K, BETA)
        check_apply(K, 2 * K, S)
        check_blocked(A, 2)
        check_delta(S, K, V, BETA)


def test_bad_arguments_are_refused():
    """Shapes that do not fit raise ValueError, even if they broadcast, as does a block below 1."""
    for K, beta in [((3,), (1,)), ((3, 2, 2), (2,)), ((3, 2), (1,)), ((3, 2), (3,)), ((3, 2), ())]:
        check_refuses("wy_factors", K=K, beta=beta)
    for W, Y, S in [
        ((3,), (3,), (3, 3)),
        ((3, 2), (3, 1), (3, 2)),
        ((3, 2), (1, 2), (1, 2)),
        ((1, 2), (3, 2), (3, 2)),
        ((3, 2), (3, 2), (2, 2)),
        ((3, 2), (3, 2), (3, 3, 1)),
        ((3, 2), (3, 2), ()),
    ]:
        check_refuses("wy_apply", W=W, Y=Y, S=S)
    for A, block in [((3,), 1), ((2, 2, 2), 1), ((3, 3), 0), ((3, 3), -1)]:
        check_refuses("qr_blocked", A=A, block=block)
    for S, V, beta in [
        ((3,), (1, 2), (2,)),
        ((3, 1), (4, 2), (2,)),
        ((3, 4), (1, 2), (2,)),
        ((2, 4), (4, 2), (2,)),
        ((3, 4), (4, 1), (2,)),
        ((3, 4), (4, 3), (2,)),
        ((3, 4), (4, 2), (3,)),
    ]:
        check_refuses("delta_chunk", S=S, K=(3, 2), V=V, beta=beta)
