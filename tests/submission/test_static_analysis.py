import pytest

from grader.submission.solution import find_solution
from tests.support.courses import COURSE, QR
from tests.support.files import files_of

GUARD = 'if __name__ == "__main__":\n'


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
