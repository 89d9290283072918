"""Each test tries its smallest inputs first, so that a failure shows one."""

import numpy as np
from eig_contract import check_radius, check_refuses, check_steps

from _lib.checks import run_seed
from _lib.pcg32 import PCG32

ROTATION = np.array([[0.9, -1.2], [1.2, 0.9]])
# Its eigenvalues are positive and well apart, and no block of it has the largest.
CHAIN = np.array([[2.0, 2.0, 0.0], [0.5, 3.0, 1.0], [0.0, 4.0, 6.0]])


def block_triangular(*blocks):
    """These blocks on the diagonal, with 0.25 above them."""
    blocks = [np.atleast_2d(block) for block in blocks]
    size = sum(map(len, blocks))
    T, i = np.triu(np.full((size, size), 0.25)), 0
    for block in blocks:
        T[i : i + len(block), i : i + len(block)] = block
        i += len(block)
    return T


def with_spectrum(rng, sizes):
    """A dense matrix with a real eigenvalue for each 1 and a complex pair for each 2."""
    blocks, modulus = [], 1 + 3 * rng.uniform()
    for size in sizes:
        angle = 0.6 + 1.9 * rng.uniform()
        c, s = np.cos(angle), np.sin(angle)
        blocks.append(modulus * (np.sign(c) if size == 1 else np.array([[c, -s], [s, c]])))
        # After 100 steps, what couples two blocks has shrunk by 2**100 or more.
        modulus *= 0.4 + 0.1 * rng.uniform()
    Q = np.linalg.qr(rng.uniform_array((sum(sizes), sum(sizes)), -1, 1))[0]
    return Q @ block_triangular(*blocks) @ Q.T


def test_scaled_rotation():
    """A rotation scaled by 1.5 gives 1.5, whatever its diagonal holds."""
    check_radius(ROTATION)
    check_radius(np.array([[0.0, -1.5], [1.5, 0.0]]))


def test_real_eigenvalues():
    """With real eigenvalues that are well apart, the iteration finds the largest."""
    check_radius(np.array([[2.0]]))
    check_radius(np.array([[2.0, 1.0], [1.0, 2.0]]))
    check_radius(CHAIN)


def test_negative_eigenvalues():
    """The modulus counts, and not the sign."""
    check_radius(np.array([[-2.0]]))
    check_radius(np.diag([-3.0, 1.0]))
    check_radius(-CHAIN)


def test_largest_block_may_be_anywhere():
    """The iteration does not sort a block triangular matrix, so every block must be read."""
    check_radius(np.diag([1.0, 3.0]))
    for blocks in [
        (0.5, ROTATION),
        (ROTATION, 4.0),
        (0.5, 4.0, 1.0),
        (ROTATION, 3 * ROTATION),
        (0.1, 3 * ROTATION, ROTATION, 0.5),
    ]:
        check_radius(block_triangular(*blocks))


def test_blocks_with_real_eigenvalues():
    """A 2 x 2 block may hold two real eigenvalues, of either sign."""
    check_radius(np.array([[0.0, 4.0], [1.0, 0.0]]))
    for W in (np.array([[3.0, 1.0], [2.0, 2.0]]), np.array([[0.1, 0.2], [0.3, 0.4]])):
        check_radius(W, iters=0)
        check_radius(-W, iters=0)


def test_radius_is_not_a_norm():
    """Large entries need not mean large eigenvalues, and the radius may be 0."""
    check_radius(np.array([[0.5, 100.0], [0.0, 0.25]]))
    check_radius(np.array([[0.0, 1.0], [0.0, 0.0]]))
    check_radius(np.zeros((3, 3)))
    # This complex pair has a smaller modulus than an entry on its block's diagonal.
    check_radius(np.array([[1.0, -13.0], [2.0, -5.0]]), iters=0)


def test_known_spectra():
    """Dense matrices with real eigenvalues and complex pairs, their moduli well apart."""
    rng = PCG32(run_seed())
    for sizes in [(1, 2), (2, 1), (1, 1, 2), (2, 1, 2, 1)]:
        check_radius(with_spectrum(rng, sizes))


def test_takes_exactly_iters_steps():
    """Before the iteration settles, the result is that of `iters` steps, or of 100 by default."""
    for iters in (0, 1, 2, 5):
        check_steps(CHAIN, iters)
    # Its eigenvalues are so close together that 100 steps leave it unsettled.
    check_steps(np.eye(3) + CHAIN / 400)


def test_scale_carries_over():
    """Scaling W scales its radius, from 1e-5 to 1e5."""
    for scale in (1e-5, 1e5):
        check_radius(scale * ROTATION)
        check_radius(scale * block_triangular(0.5, ROTATION).T)


def test_lists_and_other_dtypes():
    """Nested lists, integers and narrow floats are all worked on in float64."""
    check_radius([[1, -2], [2, 1]])
    for iters in (0, 3):
        check_radius(np.array([[100, -90], [120, 70]], dtype=np.int8), iters)
        check_radius(ROTATION.astype(np.float32), iters)


def test_input_not_modified():
    """W is unchanged in either memory order."""
    check_radius(CHAIN.copy(order="C"))
    check_radius(CHAIN.copy(order="F"))


def test_bad_arguments_are_refused():
    """A W that is empty or not a square matrix raises ValueError, and so does a negative iters."""
    for shape in [(2, 3), (3, 2), (2,), (), (2, 2, 2), (0, 0)]:
        for iters in (None, 0):
            check_refuses(f"A W of shape {shape}", np.ones(shape), iters)
    check_refuses("iters = -1", ROTATION, -1)
