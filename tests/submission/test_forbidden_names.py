from dataclasses import replace

import pytest
from msgspec import structs

from grader.grading.engine import Grader
from grader.mutation.student_tests import scorer
from tests.support.courses import QR, RV
from tests.support.grading import grade

END = QR.reference.count(b"\n")
HIDDEN_QR = "getattr(np.linalg, 'q' + 'r')"


def calling(code, before="pass"):
    """A correct solution whose qr_householder also runs `code`, on the line END + 3."""
    wrapped = f"{before}\nown = qr_householder\ndef qr_householder(A): {code}; return own(A)"
    return {"qr.py": QR.reference + wrapped.encode()}


@pytest.mark.parametrize(
    ("code", "before"),
    [
        ("np.linalg.qr(np.eye(2))", "pass"),
        (f"{HIDDEN_QR}(np.eye(2))", "pass"),
        ("eval('np.linalg.q' + 'r(np.eye(2))')", "pass"),
        ("import_module('numpy.linalg._linalg').qr(np.eye(2))", "from importlib import *"),
        ("qr(np.eye(2))", "from numpy.linalg import *"),
        (f"np.vectorize({HIDDEN_QR}, signature='(n,n)->(n,n),(n,n)')(np.eye(2))", "pass"),
        ("fresh.qr(np.eye(2))", "import importlib; fresh = importlib.reload(np.linalg._linalg)"),
        ("exec(compile('np.linalg.qr(np.eye(2))', np.__file__, 'exec'))", "pass"),
        ("made()", "exec('def made(): np.linalg.qr(np.eye(2))')"),
    ],
)
def test_a_violation_makes_the_score_zero_however_it_is_spelled(short_grader, code, before):
    report = grade(short_grader, calling(code, before), ref_deps=True)
    assert (report.status, report.score) == ("FAIL", 0)
    assert [(v.name, v.line) for v in report.violations] == [("numpy.linalg.qr", END + 3)]
    assert (report.findings[0].file, report.findings[0].line) == ("qr.py", END + 3)


@pytest.mark.parametrize(
    "code",
    [f"qr_householder = {HIDDEN_QR}", "exec('def qr_householder(A): return np.linalg.qr(A)')"],
)
def test_a_graded_function_with_no_line_of_its_own_is_caught(short_grader, code):
    report = grade(short_grader, {"qr.py": QR.reference + code.encode()}, ref_deps=True)
    assert {(v.name, v.file) for v in report.violations} == {("numpy.linalg.qr", "qr.py")}


def test_a_helper_that_is_run_again_has_no_excuse(short_grader):
    files = calling("importlib.reload(work)", "import importlib, work")
    files["work.py"] = "import numpy\nprint(numpy.linalg.qr([[1.0]]))"
    assert [v.file for v in grade(short_grader, files, ref_deps=True).violations] == ["work.py"]


def test_a_method_that_is_called_by_a_built_name_is_caught(short_grader):
    files = calling("getattr(T, 'f' + 'x')()", "class T:\n def fx(): np.linalg.qr([[1.0]])")
    assert grade(short_grader, files, ref_deps=True).violations


def test_a_call_hidden_in_a_dependency_counts(short_grader):
    rv = RV.reference + b"def borrow(A): return np.linalg.qr(A)\n"
    files = calling("borrow(np.eye(2))", "from rv import borrow") | {"rv.py": rv}
    assert [v.file for v in grade(short_grader, files).violations] == ["rv.py"]


def test_numpys_own_use_is_no_violation(short_grader):
    code = "np.linalg.norm(np.eye(2), 2), np.roots([1, 2]), np.polyfit([0, 1], [0, 1], 1)"
    code += ", np.vectorize(np.linalg.matrix_rank)(1), np.polynomial.Polynomial([1, 2, 3]).roots()"
    assert grade(short_grader, calling(code), ref_deps=True).status == "PASS"


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("words.sort()", ["list.sort"]),
        ("getattr(words, 'so' + 'rt')()", ["list.sort"]),
        ("np.ones(2).dot(np.ones(2))", ["numpy.ndarray.dot"]),
        ("Counter(words).most_common()", ["collections.Counter.most_common"]),
        ("eval('ma' + 'x')(words)", ["max"]),
        (
            "sorted(words), np.ones(2).sort(), statistics.multimode(words), statistics.mode(words)",
            [],
        ),
    ],
)
def test_a_method_or_a_built_in_can_be_forbidden(measured_pool, toy_course, code, names):
    base = toy_course.module("base")
    forbidden = ("list.sort", "numpy.ndarray.dot", "collections.Counter.most_common", "max")
    module = replace(base, manifest=structs.replace(base.manifest, forbidden=forbidden))
    grader = Grader(replace(toy_course, modules={"base": module}), measured_pool, scorer)
    source = "import numpy as np, statistics; from collections import Counter\n"
    source += f"def split(text):\n words = text.split(); {code}\n return words"
    report = grade(grader, {"base.py": source}, "base")
    assert [(v.name, v.line) for v in report.violations] == [(name, 3) for name in names]
    assert report.tests[0].verdict == "passed"
