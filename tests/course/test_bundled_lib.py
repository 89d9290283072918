"""The bundled course's `_lib.checks`, whose matrices must say what its text says."""

import runpy

import msgspec
import numpy as np
import pytest

from grader.grading.matrices import matrices_of
from grader.sandbox.protocol.messages import Evidence
from tests.support.paths import ROOT

CHECKS = runpy.run_path(ROOT / "reference/_lib/checks.py")


def evidence_for(value):
    error = CHECKS["BrokenError"]("", [], actual=CHECKS["shown"](A=value))
    return msgspec.convert(error.evidence, Evidence)


@pytest.mark.parametrize(
    "value",
    [
        np.array([[1 / 3, -0.0], [np.nan, -np.inf]]),
        np.array([[1e-9 / 3, 200 / 3]]),
        np.array([[1e9 / 3]]),
        np.array([[123456789, 1]]),
        [[1 / 3, 2]],
    ],
)
def test_a_drawn_matrix_has_the_numbers_of_its_text(value):
    evidence = evidence_for(value)
    assert evidence.matrices
    assert matrices_of(evidence) == matrices_of(Evidence(actual=evidence.actual))


@pytest.mark.parametrize(
    "value", [[[True, False]], [["1"]], [[10**400]], np.eye(9), np.ones(2), np.eye(2) * 1j, None]
)
def test_other_values_stay_text(value):
    assert evidence_for(value).matrices == ()
