import pytest

from grader.grading.matrices import matrices_of
from grader.sandbox.protocol.messages import Evidence, EvidenceMatrix

TEXT = "Q = [[ 1., nan],\n     [-0.5, 2.e-16]]\nR = [[3]]"


def found(**evidence):
    return [(m.role, m.name, m.rows) for m in matrices_of(Evidence(**evidence))]


def test_a_catalogs_own_matrices_take_the_place_of_their_roles_text():
    given = (EvidenceMatrix("actual", "S", [[float("-inf")]]),)
    assert found(actual=TEXT, matrices=given) == [("actual", "S", [["-inf"]])]
    assert [role for role, *_ in found(expected=TEXT, matrices=given)] == [
        *["expected"] * 2,
        "actual",
    ]


def test_evidence_that_is_text_alone_is_still_drawn():
    assert found(code="import numpy as np\nA = np.array([[1, 2]])\nf(A)", expected=TEXT) == [
        ("input", "A", [[1, 2]]),
        ("expected", "Q", [[1, "nan"], [-0.5, 2e-16]]),
        ("expected", "R", [[3]]),
    ]


@pytest.mark.parametrize(
    "more", ["x = 1", "S = [['a']]", f"S = {[[0] * 9]}", "S = [[]]", "S = [[[1]], [[2]]]"]
)
def test_text_that_is_not_all_small_matrices_stays_text(more):
    assert found(actual=f"{TEXT}\n{more}") == []
