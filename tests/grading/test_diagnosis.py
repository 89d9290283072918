import pytest

from tests.benchmarks.diagnosis import PLANTED, figures, trials
from tests.support.courses import QR
from tests.support.grading import grade, not_passed, suspects

STUBS = {
    "zeros of the right shapes": (
        "np.zeros((m, k)), np.zeros((k, n))",
        "np.zeros(shape)",
    ),
    "zeros like the input": ("np.zeros_like(A), np.zeros_like(A)", "np.zeros(shape)"),
    "the identity": ("np.eye(m), np.array(A)", "np.eye(*shape)"),
    "the identity and a triangle": ("np.eye(m, k), np.triu(A)[:k]", "gain * np.eye(*shape)"),
    "ones": ("np.ones((m, k)), np.ones((k, n))", "np.ones(shape)"),
    "the worked example": (
        "np.array([[0.6, -0.8], [0.8, 0.6]]), np.array([[5, 2.2], [0, 0.4]])",
        "np.array([[0.6, -0.8], [0.8, 0.6]])",
    ),
    "None": ("None", "None"),
}


@pytest.mark.sweep
def test_planted_mistakes_are_named_in_solutions_of_other_styles(grader):
    """The figures of docs/measurements.md."""
    assert figures(trials(grader)) == {
        "fail the catalog": (83, 83),
        "first suspect is right": (67, 67),
        "only suspect is right": (67, 67),
        "exactly one finding": (66, 67),
        "both of two are named": (16, 16),
    }


@pytest.mark.parametrize("style", sorted(path.name for path in PLANTED.glob("*.py")))
def test_those_solutions_are_clear_before_anything_is_planted(grader, style):
    report = grade(grader, {"qr.py": (PLANTED / style).read_bytes()}, ref_deps=True)
    assert (report.status, {row.verdict for row in report.mutants}) == ("PASS", {"clear"})


@pytest.mark.parametrize("stub", STUBS)
def test_a_stub_is_suspected_of_nothing(grader, stub):
    factors, weights = STUBS[stub]
    code = f"""
import numpy as np
def qr_householder(A):
    m, n = A.shape
    k = min(m, n)
    return {factors}
def orthogonal_init(shape, gain, rng):
    return {weights}
"""
    report = grade(grader, {"qr.py": code}, ref_deps=True)
    assert (report.status, suspects(report)) == ("FAIL", [])


def test_a_forbidden_call_counts_though_only_a_control_leads_to_it(grader):
    sly = b"""
honest = qr_householder
def qr_householder(A):
    if np.array_equal(A, [[2, 1], [5, 3]]):
        getattr(np.linalg, "q" + "r")(A)
    return honest(A)
"""
    report = grade(grader, {"qr.py": QR.reference + sly}, ref_deps=True)
    assert (report.status, not_passed(report), len(report.violations)) == ("FAIL", {}, 1)
