"""Hints at the cause of wrong factors. For A of full rank, they tell mistakes apart.

Entries are compared without their signs, which depend on the style of the code.
"""

import numpy as np

from _lib.checks import Array, distance

NEAR = 1e-6


def lapack_qr(A: Array) -> tuple[Array, Array]:
    Q, R = np.linalg.qr(A)
    signs = np.where(np.diag(R) < 0, -1.0, 1.0)
    return Q * signs, signs[:, None] * R


def lookalikes(A: Array, Q: Array, R: Array) -> list[str]:
    right_Q, right_R = lapack_qr(A)
    k, near = len(right_R), NEAR * np.abs(right_R).max()
    Q, R = Q[:, :k], R[:k]
    skew, miss = distance(Q.T @ Q, np.eye(k)), distance(Q @ R, A)
    hints = ["few_digits"] if 1e-13 < max(skew, miss / np.abs(A).max()) < 1e-3 else []
    if _alike(R, right_R, near):
        if _alike(Q, right_Q):
            hints += ["only_signs", "unpaired_signs"] if miss > near else ["only_signs"]
        if miss > near and _alike(Q, right_Q.T):
            hints.append("transposed_q")
        return hints
    is_right_above = k > 1 and _alike(np.triu(R, 1), np.triu(right_R, 1), near)
    if is_right_above and not _alike(R[0, :1], right_R[0, :1], near):
        hints.append("only_r_diagonal")
    if Q.shape == right_Q.shape and k > 1 and _alike(Q, _q_from_stale_columns(A)):
        hints.append("stale_columns")
    if Q.shape == right_Q.shape and _has_a_scaled_mirror(A[:, 0], Q[:, 0]):
        hints.append("scaled_mirror")
    return ["wrong_r", *hints]


def _alike(a: Array, b: Array, near: float = NEAR) -> bool:
    return distance(np.abs(a), np.abs(b)) <= near


def _direction(x: Array, sign: float = 1.0) -> Array:
    """The unit vector of the mirror for x. With a `sign` of -1, that of the one that cancels."""
    v = x.copy()
    v[0] += sign * np.copysign(np.linalg.norm(x), x[0])
    return v / np.linalg.norm(v)


def _q_from_stale_columns(A: Array) -> Array:
    Q = np.eye(len(A))
    for j in range(min(A.shape)):
        v = _direction(A[j:, j])
        Q[:, j:] -= 2 * np.outer(Q[:, j:] @ v, v)
    return Q[:, : min(A.shape)]


def _has_a_scaled_mirror(x: Array, q: Array) -> bool:
    """Whether q is the first column of I - c v v^T, for the right v and a c other than 0 or 2."""
    if len(x) < 3 or not abs(np.linalg.norm(q) - 1) > 1e-3:
        return False
    for v in (_direction(x), _direction(x, -1.0)):
        for step in (np.eye(len(x))[0] - q, np.eye(len(x))[0] + q):
            if distance(step, (step @ v) * v) <= NEAR * np.abs(step).max():
                return True
    return False
