from dataclasses import replace

import pytest
from msgspec import structs

from grader.submission.solution import find_solution
from tests.support.courses import COURSE, QR
from tests.support.files import files_of

GUARD = 'if __name__ == "__main__":\n'


GRADED = "def qr_householder(A):\n    "


def solution_of(code, module=QR, **helpers):
    files = {"qr.py": f"import numpy as np\n{code}"} | {f"{n}.py": c for n, c in helpers.items()}
    return find_solution(COURSE, module, files_of(files))


def read(code, module=QR, **helpers):
    violations = solution_of(code, module, **helpers).violations
    return sorted((violation.name, violation.line) for violation in violations)


@pytest.mark.parametrize(
    ("code", "name", "line"),
    [
        (f"{GRADED}return np.linalg.qr(A)", "numpy.linalg.qr", 3),
        (f"from numpy import linalg as la\n{GRADED}la.svd(1)", "numpy.linalg.svd", 4),
        (f"from numpy.linalg import qr as mine\n{GRADED}mine(1)", "numpy.linalg.qr", 4),
        (f"{GRADED}la = np.linalg\n    return la.eigh(A)", "numpy.linalg.eigh", 4),
        (f"import scipy.linalg\n{GRADED}scipy.linalg.qr(1)", "scipy.linalg.qr", 4),
        (f"{GUARD}    pass\nelse:\n    qr_householder = np.linalg.qr", "numpy.linalg.qr", 5),
        (f"def f(): np.linalg.qr(1)\n{GRADED}f()\n{GUARD}    f()", "numpy.linalg.qr", 2),
        (f"class C:\n    def f(s): np.linalg.qr(1)\n{GRADED}C().f()", "numpy.linalg.qr", 3),
        (f"T = dict()\nT['f'] = np.linalg.qr\n{GRADED}T['f'](A)", "numpy.linalg.qr", 3),
        (f"T = []\nT.append(np.linalg.qr)\n{GRADED}T[0](A)", "numpy.linalg.qr", 3),
        (
            f"def b():\n global f; f = [np.linalg.qr]\ndef a(): b()\na()\n{GRADED}f(A)",
            "numpy.linalg.qr",
            3,
        ),
        (
            f"T = []\ndef add(f): T.append(f)\n@add\ndef f(): np.linalg.qr\n{GRADED}T[0]()",
            "numpy.linalg.qr",
            5,
        ),
        ("def qr_householder(A, f=np.linalg.qr): pass", "numpy.linalg.qr", 2),
    ],
)
def test_a_forbidden_name_that_is_reached_is_found_by_reading(code, name, line):
    assert read(code) == [(name, line)]


@pytest.mark.parametrize(
    "code",
    [
        "def compare(A): np.linalg.qr(A)",
        "A = np.linalg.qr(1)",
        "for x in [1]: np.linalg.qr(x)",
        "assert np.allclose(qr_householder(1), np.linalg.qr(1), atol=EPS)",
        "print(qr_householder(1), np.linalg.qr(1))",
        "def test_it(): assert qr_householder(1) == np.linalg.qr(1)",
        "class TestIt:\n def test_it(self): np.linalg.qr(1)",
        "np.testing.assert_allclose(1, np.linalg.qr(1))",
    ],
)
def test_one_that_is_not_reached_gets_a_note(code):
    graded = f"EPS, seen = 1, []\n{GRADED}seen.append([x for x in np.abs(A) if x > EPS])\n"
    solution = solution_of(graded + code)
    assert solution.violations == []
    assert "numpy.linalg.qr is forbidden. It costs nothing" in solution.notes[0]


@pytest.mark.parametrize(
    ("code", "lines"),
    [
        (f"from util import size\n{GRADED}size(A)", []),
        (f"import util\n{GRADED}util.size(A)", []),
        (f"from util import size, check\n{GRADED}size(A)\ncheck(1)", []),
        (f"import util\n{GRADED}util.check(A)", [3]),
        (f"from util import *\n{GRADED}check(A)", [3]),
        (f"{GRADED}from util import check as c; c(A)", [3]),
    ],
)
def test_only_what_is_used_of_a_helper_counts(code, lines):
    util = "import numpy as np\ndef size(x): pass\ndef check(A): np.linalg.qr(A)"
    assert [line for _, line in read(code, util=util)] == lines


@pytest.mark.parametrize(
    ("code", "names"),
    [
        (f"{GRADED}return sorted(A)", ["sorted"]),
        (f"{GRADED}list.sort(A)", ["list.sort"]),
        (f"{GRADED}return set(list(A))", ["set"]),
        ("def qr_householder(A: set) -> set: pass", []),
        (f"def sorted(A): pass\n{GRADED}sorted(A)", []),
        ("def qr_householder(A, sorted=True): return sorted", []),
    ],
)
def test_a_built_in_name_can_be_forbidden(code, names):
    manifest = structs.replace(QR.manifest, forbidden=("sorted", "set", "list.sort"))
    assert [name for name, _ in read(code, replace(QR, manifest=manifest))] == names


@pytest.mark.parametrize(
    "code",
    [
        "# np.linalg.qr(A)\n'np.linalg.qr'",
        f"qr = 1\n{GRADED}print(qr, np.linalg.norm)",
        f"class Mine:\n    def qr(self): return self.qr\n{GRADED}Mine()",
        f"{GUARD}    np.linalg.qr(1)",
        f"def main(): np.linalg.qr(1)\n{GUARD}    main()",
        f"from numpy.linalg import qr\n{GRADED}qr = A\n    return qr\n{GUARD}    qr(1)",
        f"def qr(A): pass\ndef qr_householder(A): qr(A)\n{GUARD}    from numpy.linalg import qr",
    ],
)
def test_innocent_code_is_no_violation(code):
    assert read(code) == []
