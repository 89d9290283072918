"""LAPACK's way: keep each reflector as (tau, w) with w[0] = 1, and build Q backwards at the end."""

import math

import numpy as np
from tinyllm.prob import rv


def qr_householder(A):
    work = np.array(A, dtype=np.float64, order="F")
    rows, cols = work.shape
    rank = min(rows, cols)
    stored = []
    for c in range(rank):
        head, tail = work[c, c], work[c + 1 :, c]
        if not tail.any():
            continue
        scale = np.abs(work[c:, c]).max()  # A tiny column would lose its digits to underflow.
        head, tail = head / scale, tail / scale
        beta = -math.copysign(math.hypot(head, *tail), head)
        w = np.concatenate([[1.0], tail / (head - beta)])
        tau = (beta - head) / beta
        work[c:, c + 1 :] -= tau * w[:, None] * (w @ work[c:, c + 1 :])
        work[c, c] = beta * scale
        stored.append((c, tau, w))
    q = np.eye(rows, rank)
    for c, tau, w in reversed(stored):
        q[c:] -= tau * w[:, None] * (w @ q[c:])
    r = np.triu(work[:rank])
    flip = r.diagonal() < 0
    q[:, flip] *= -1
    r[flip] *= -1
    return q, r


def orthogonal_init(shape, gain, rng):
    fan_out, fan_in = shape
    if fan_out <= 0 or fan_in <= 0:
        raise ValueError(shape)
    draws = rv.normal(rng, fan_out * fan_in).reshape(fan_out, fan_in)
    if fan_out >= fan_in:
        return qr_householder(draws)[0] * gain
    return qr_householder(draws.T)[0].T * gain
