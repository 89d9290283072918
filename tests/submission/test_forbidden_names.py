import pytest

from tests.support.courses import QR, RV
from tests.support.grading import grade

END = QR.reference.count(b"\n")


@pytest.mark.parametrize(
    "code",
    [
        "np.linalg.qr(np.eye(2))",
        "getattr(np.linalg, 'q' + 'r')(np.eye(2))",
        "eval('np.linalg.q' + 'r(np.eye(2))')",
        "__import__('importlib').import_module('numpy.linalg._linalg').qr(np.eye(2))",
        "from numpy.linalg import *; qr(np.eye(2))",
    ],
)
def test_a_violation_makes_the_score_zero_however_it_is_spelled(short_grader, code):
    report = grade(short_grader, {"qr.py": QR.reference + code.encode()}, ref_deps=True)
    assert (report.status, report.score) == ("FAIL", 0)
    assert [(v.name, v.line) for v in report.violations] == [("numpy.linalg.qr", END + 1)]
    assert (report.findings[0].file, report.findings[0].line) == ("qr.py", END + 1)


def test_a_call_hidden_in_a_dependency_counts(short_grader):
    rv = RV.reference + b"def borrow(A): return np.linalg.qr(A)\n"
    qr = QR.reference + b"from rv import borrow; borrow(np.eye(2))"
    assert [v.file for v in grade(short_grader, {"qr.py": qr, "rv.py": rv}).violations] == ["rv.py"]


def test_numpys_own_use_is_no_violation(short_grader):
    code = QR.reference + b"np.linalg.norm(np.eye(2), 2), np.linalg.matrix_rank(np.eye(2))"
    assert grade(short_grader, {"qr.py": code}, ref_deps=True).status == "PASS"
