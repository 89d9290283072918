import pytest

from grader.grading.intake import find_solution
from tests.support import COURSE, QR, RV, files_of, grade

GUARD = 'if __name__ == "__main__":\n'
END = QR.reference.count(b"\n")


def read(code):
    solution = find_solution(COURSE, QR, files_of({"qr.py": f"import numpy as np\n{code}"}))
    return sorted((violation.name, violation.line) for violation in solution.violations)


@pytest.mark.parametrize(
    ("code", "name", "line"),
    [
        ("def qr_householder(A):\n    return np.linalg.qr(A)", "numpy.linalg.qr", 3),
        ("from numpy import linalg as la\nla.svd(1)", "numpy.linalg.svd", 3),
        ("from numpy.linalg import qr as mine\nmine(1)", "numpy.linalg.qr", 3),
        ("def unused(A):\n    la = np.linalg\n    return la.eigh(A)", "numpy.linalg.eigh", 4),
        ("import scipy.linalg\nscipy.linalg.qr(1)", "scipy.linalg.qr", 3),
        (f"{GUARD}    pass\nelse:\n    np.linalg.qr(1)", "numpy.linalg.qr", 5),
        (
            f"def f(): np.linalg.qr(1)\ndef qr_householder(A): f()\n{GUARD}    f()",
            "numpy.linalg.qr",
            2,
        ),
    ],
)
def test_a_forbidden_name_is_found_by_reading(code, name, line):
    assert read(code) == [(name, line)]


@pytest.mark.parametrize(
    "code",
    [
        "# np.linalg.qr(A)\n'np.linalg.qr'",
        "qr = 1\nprint(qr, np.linalg.norm)",
        "class Mine:\n    def qr(self): return self.qr",
        f"{GUARD}    np.linalg.qr(1)",
        f"def main(): np.linalg.qr(1)\n{GUARD}    main()",
        f"from numpy.linalg import qr\ndef f(A):\n    qr = A\n    return qr\n{GUARD}    qr(1)",
        f"def qr(A): pass\ndef qr_householder(A): qr(A)\n{GUARD}    from numpy.linalg import qr",
    ],
)
def test_innocent_code_is_no_violation(code):
    assert read(code) == []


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
def test_a_violation_makes_the_score_zero_however_it_is_spelled(quick_grader, code):
    report = grade(quick_grader, {"qr.py": QR.reference + code.encode()}, ref_deps=True)
    assert (report.status, report.score) == ("FAIL", 0)
    assert [(v.name, v.line) for v in report.violations] == [("numpy.linalg.qr", END + 1)]


def test_a_call_hidden_in_a_dependency_counts(quick_grader):
    rv = RV.reference + b"def borrow(A): return np.linalg.qr(A)\n"
    qr = QR.reference + b"from rv import borrow; borrow(np.eye(2))"
    assert [v.file for v in grade(quick_grader, {"qr.py": qr, "rv.py": rv}).violations] == ["rv.py"]


def test_numpys_own_use_is_no_violation(quick_grader):
    code = QR.reference + b"np.linalg.norm(np.eye(2), 2), np.linalg.matrix_rank(np.eye(2))"
    assert grade(quick_grader, {"qr.py": code}, ref_deps=True).status == "PASS"
