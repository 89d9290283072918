"""A student's own tests. These kill all eight scored mutants; delete one to see a survivor."""

import numpy as np
import pytest
from tinyllm.linalg.qr import orthogonal_init, qr_householder
from tinyllm.prob.rv import normal

from _lib.pcg32 import PCG32


@pytest.fixture
def A():
    return PCG32(1).uniform_array((5, 3), -1, 1)


@pytest.mark.parametrize("shape", [(4, 4), (5, 3), (3, 5)])
def test_product(shape):
    A = PCG32(0).uniform_array(shape, -1, 1)
    Q, R = qr_householder(A.copy())
    np.testing.assert_allclose(Q @ R, A, atol=1e-13)


def test_column_near_the_axis():
    Q, R = qr_householder([[1.0, 2.0], [1e-9, 3.0]])
    assert (Q @ R)[1, 0] == pytest.approx(1e-9, abs=1e-14)


def test_nearly_parallel_columns(A):
    Q, _ = qr_householder(1 + 1e-10 * A)
    assert np.abs(Q.T @ Q - np.eye(3)).max() < 1e-13


def test_zero_column(A):
    A[:, 0] = 0
    assert np.isfinite(qr_householder(A)[0]).all()


def test_diagonal_is_not_negative():
    assert (np.diag(qr_householder([[3, 1], [4, 2]])[1]) >= 0).all()


def test_input_is_kept(A):
    before = A.copy()
    qr_householder(A)
    assert (before == A).all()


def test_vector_is_refused():
    with pytest.raises(ValueError):
        qr_householder([1.0, 2.0])


def test_wide_weights():
    G = normal(PCG32(3), 6).reshape(2, 3)
    assert np.allclose(orthogonal_init((2, 3), 1.0, PCG32(3)), qr_householder(G.T)[0].T)


def test_gain():
    W = orthogonal_init((3, 3), 2.0, PCG32(0))
    assert np.allclose(W.T @ W, 4 * np.eye(3))
