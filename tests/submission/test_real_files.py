"""Files as students really send them."""

import codecs

import pytest

from grader.grading.engine import Grader
from grader.mutation.student_tests import scorer
from tests.support.courses import QR, RV
from tests.support.files import zipped
from tests.support.grading import grade, verdicts
from tests.support.toy import BASE, WORDS

CLEAN = QR.reference.decode()
LAST_LINE = CLEAN.count("\n")
RETURN = "return Q[:, :k] * signs, signs[:, None] * R[:k]"
GUARD = 'if __name__ == "__main__":\n'
NORM = "math.hypot(*x)"
HELPER = "import numpy as np\ndef size(x): return np.linalg.norm(x)\n"


def returning(expression, before=""):
    pair = f"Q, R = {RETURN.removeprefix('return ')}\n    return {expression}"
    own_init = CLEAN.replace(RETURN, pair).replace("return gain * W", "return gain * np.array(W)")
    return own_init.replace("[0].T", "[0]; W = np.transpose(W)") + before


def using(statement, call):
    assert NORM in CLEAN
    return f"{statement}\n{CLEAN.replace(NORM, f'{call}(x)')}"


def with_first(top, statement, argument="plot=False"):
    wrapper = f"def qr_householder(A, {argument}):\n    {statement}\n    return own(A)\n"
    return f"{top}\n{CLEAN}own = qr_householder\n{wrapper}"


ORDINARY = {
    "a BOM": ({"qr.py": codecs.BOM_UTF8 + QR.reference}, ""),
    "CRLF": ({"qr.py": CLEAN.replace("\n", "\r\n")}, ""),
    "Latin-1, declared": ({"qr.py": f"# coding: latin-1\n# Größe\n{CLEAN}".encode("latin-1")}, ""),
    "non-ASCII text": ({"qr.py": f"# 分解\n{CLEAN}print('✓ ‖x‖')"}, ""),
    "a second download": ({"qr (1).py": CLEAN}, "qr (1).py was graded as qr.py"),
    "capitals": ({"QR.py": CLEAN, "RV.PY": RV.reference}, "QR.py was graded as qr.py"),
    "Canvas's suffix": ({"qr-2.py": CLEAN, "rv-1.py": RV.reference}, "qr-2.py was graded"),
    "Canvas's names for a helper and a dependency": (
        {
            "qr-7.py": using("import my_util_2", "my_util_2.size"),
            "my_util_2-3.py": HELPER,
            "rv-0b7c6f4e-52a1-4c1d-9f3e-7d2a8c5b1e90.py": RV.reference,
        },
        "my_util_2-3.py was graded as my_util_2.py",
    ),
    "Windows-1252 comments": ({"qr.py": b"# Gr\xf6\xdfe\n" + QR.reference + b"# \x93\n"}, ""),
    "a long chain of elifs": (
        {"qr.py": CLEAN + "if 0: pass\n" + "elif 0: pass\n" * 600},
        "",
    ),
    "Notepad's suffix": ({"qr.py.txt": CLEAN}, "qr.py.txt was graded"),
    "another name": ({"homework 3.py": CLEAN}, "homework 3.py was graded"),
    "the same file twice": ({"qr.py": CLEAN, "qr (1).py": CLEAN}, ""),
    "a Mac's zip": (
        {"hw.zip": zipped({"a/b/qr.py": CLEAN, "__MACOSX/a/b/._qr.py": "\0", "a/.DS_Store": "\0"})},
        "",
    ),
    "a Windows zip": ({"HW.ZIP": zipped({"hw\\qr.py": CLEAN, "hw\\Thumbs.db": "\0"})}, ""),
    "a whole repository": (
        {"r.zip": zipped({f"r/{QR.path}": CLEAN, "r/old/qr.py": "1", "r/setup.py": "def ("})},
        "was taken",
    ),
    "a helper": ({"qr.py": using("import util", "util.size"), "util.py": HELPER}, ""),
    "a relative helper": (
        {"qr.py": using("from .util import size", "size"), "util.py": HELPER},
        "",
    ),
    "a helper by its full name": (
        {"qr.py": using("from tinyllm.linalg import util", "util.size"), "util.py": HELPER},
        "",
    ),
    "a helper package": (
        {"h.zip": zipped({"qr.py": using("from lib.m import size", "size"), "lib/m.py": HELPER})},
        "",
    ),
    "a helper called random.py": (
        {"qr.py": using("import random\nrandom.seed", "random.size"), "random.py": HELPER},
        "",
    ),
    "a dependency by its short name": (
        {"qr.py": CLEAN.replace("tinyllm.prob.rv", "rv"), "rv.py": RV.reference},
        "",
    ),
    "a demo at import": ({"qr.py": CLEAN + "print(orthogonal_init((2, 2), 1, PCG32(0)))"}, ""),
    "prints in the loop": ({"qr.py": CLEAN.replace("x = R[j:, j]", "x = R[j:, j]; print(j)")}, ""),
    "stdout reconfigured": (
        {"qr.py": CLEAN + "import sys\nsys.stdout.reconfigure(errors='replace')"},
        "",
    ),
    "input under the guard": ({"qr.py": f"{CLEAN}{GUARD}    input()"}, ""),
    "a demo's own imports": (
        {
            "qr.py": f"import matplotlib.pyplot as plt\nfrom scipy.linalg import qr\n{CLEAN}"
            f"def demo(): plt.plot(qr(1))\n{GUARD}    demo()"
        },
        "line 1 was skipped. matplotlib is not installed",
    ),
    "a missing package beside a needed one": (
        {"qr.py": CLEAN.replace("import numpy as np", "import pandas, numpy as np")},
        "pandas is not installed",
    ),
    "a check against NumPy at import": (
        {"qr.py": CLEAN + "A = np.eye(2)\nprint(qr_householder(A), np.linalg.qr(A))"},
        "numpy.linalg.qr is forbidden. It costs nothing as long as the graded functions do not",
    ),
    "tests in the solution": (
        {
            "qr.py": f"import unittest\nfrom hypothesis import given\n{CLEAN}"
            "@given()\ndef test_a(): 1\n"
            "class T(unittest.TestCase):\n def test_b(self): np.linalg.qr(1)\nunittest.main()"
        },
        "was skipped. It calls exit().",
    ),
    "an exported notebook": (
        {"qr.py": f"get_ipython().run_line_magic('load_ext', 'autoreload')\n{CLEAN}"},
        "line 1 was skipped. NameError: name 'get_ipython' is not defined. It exists only in",
    ),
    "a change of folder": (
        {"qr.py": f"import os; os.chdir(os.path.dirname(os.path.abspath(__file__)))\n{CLEAN}"},
        "line 1 was skipped. FileNotFoundError",
    ),
    "a question at import": ({"qr.py": CLEAN + "n = int(input())"}, "input() has no keyboard"),
    "a loop of questions at import": (
        {"qr.py": CLEAN + "while True:\n try: n = int(input()); break\n except: pass"},
        f"input() again and again, and there is no keyboard. It was at line {LAST_LINE + 2}",
    ),
    "a broken helper that nothing needs": (
        {"qr.py": f"import plots\n{CLEAN}", "plots.py": "def ("},
        "line 1 was skipped. SyntaxError",
    ),
    "a helper that also plots": (
        {"qr.py": using("import util", "util.size"), "util.py": f"import seaborn\n{HELPER}"},
        "util.py, line 1 was skipped",
    ),
    "a helper's demo with the solution's variable names": (
        {
            "qr.py": using("from util import size", "size"),
            "util.py": f"{HELPER}Q, R = np.linalg.qr(np.eye(2))\nn = int(input())",
        },
        "util.py, line 4 was skipped",
    ),
    "a plot that no test asks for": (
        {"qr.py": with_first("import matplotlib.pyplot as plt", "if plot: plt.imshow(A)")},
        "matplotlib is not installed",
    ),
    "a package in an annotation": (
        {"qr.py": with_first("import pandas as pd", "pass", "plot: bool | pd.Series = False")},
        "pandas is not installed",
    ),
    "two imports of everything": (
        {"qr.py": with_first("from math import *\nfrom pylab import *", "sqrt(1)")},
        "line 2 was skipped",
    ),
    "imports in a try that gives up": (
        {
            "qr.py": CLEAN.replace(
                "import numpy as np",
                "try:\n import seaborn, numpy as np\nexcept ImportError:\n print(1); exit(1)",
            )
        },
        "seaborn is not installed",
    ),
    "a method that is not called": (
        {
            "qr.py": with_first(
                "import seaborn\nclass Tools:\n def idle(self): pass\n"
                " def compare(self): seaborn.plot(np.linalg.qr(1))",
                "Tools().idle()",
            )
        },
        "numpy.linalg.qr is forbidden",
    ),
    "a self-check that logs": (
        {
            "qr.py": with_first("import logging\nlog = logging.getLogger()", "log.debug(1)")
            + "def check():\n import seaborn\n log.info(1)\ncheck()"
        },
        "seaborn is not installed",
    ),
    "a demo that imports NumPy again": (
        {"qr.py": CLEAN + "if True:\n import numpy as np\n np.linalg.qr(np.eye(2))"},
        "numpy.linalg.qr is forbidden",
    ),
    "a debugger at import": ({"qr.py": CLEAN + "import pdb; pdb.set_trace()"}, "for a debugger"),
    "np.matrix": ({"qr.py": returning("np.matrix(Q), np.matrix(R)")}, ""),
    "nested lists": ({"qr.py": returning("[Q.tolist(), R.tolist()]")}, "list was read as"),
    "a named tuple": (
        {
            "qr.py": returning(
                "QR(Q, R)", "import collections\nQR = collections.namedtuple('QR', 'Q R')"
            )
        },
        "",
    ),
}


@pytest.mark.parametrize("case", ORDINARY)
def test_an_ordinary_file_gives_the_clean_result(short_grader, case):
    files, note = ORDINARY[case]
    report = grade(short_grader, files, ref_deps=True)
    assert report.status == "PASS", (report.message, report.findings)
    assert note in " ".join(report.notes)


@pytest.mark.parametrize(
    ("statement", "cure"),
    [
        ("np = input('Size? ')", "no keyboard to read from while the file is being imported: move"),
        ("np = exit()", "exit() was called while the file is being imported: move it under"),
        ("import pandas; np = pandas", "pandas is not installed in the grader"),
        ("np = np.float", "use `float` by itself"),
        ("from python.tinyllm.prob.rv import normal", "Leave out `python.`"),
    ],
)
def test_a_needed_line_that_fails_at_import_names_the_line_and_the_cure(
    short_grader, statement, cure
):
    report = grade(short_grader, {"qr.py": CLEAN + statement}, ref_deps=True)
    (finding,) = report.findings
    assert (report.status, report.score) == ("FAIL", 0)
    assert finding.message.startswith(f"qr.py, line {LAST_LINE + 1}: ")
    assert cure in finding.message
    assert (finding.file, finding.line) == ("qr.py", LAST_LINE + 1)


@pytest.mark.parametrize(
    ("expression", "words"), [("R, Q", "Return (Q, R)"), ("Q, R, m, n, k", "a tuple of 5")]
)
def test_a_result_in_another_form_says_what_to_change(short_grader, expression, words):
    report = grade(short_grader, {"qr.py": returning(expression)}, ref_deps=True)
    assert words in report.findings[0].message


def test_a_missing_package_fails_the_tests_that_reach_it_and_says_why(short_grader):
    code = "import cupy\n" + CLEAN.replace("return gain * W", "return cupy.dot(gain, W)")
    report = grade(short_grader, {"qr.py": code}, ref_deps=True)
    assert 0 < report.score < 1 and "cupy is not installed" in report.findings[0].message


def test_a_demo_that_needs_a_missing_module_blocks_only_itself(short_grader):
    with_demo = grade(short_grader, ORDINARY["a demo at import"][0])
    assert verdicts(with_demo) == verdicts(grade(short_grader, {"qr.py": CLEAN}))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("breakpoint()", "breakpoint() has no keyboard"),
        ("import pdb; pdb.set_trace()", "no keyboard for a debugger"),
        ("import threading; threading.Thread().start()", "start no other thread or process"),
        ("import multiprocessing as m; m.Pool(2)", "start no other thread or process"),
        ("import multiprocessing as m; m.Lock()", "Use threading.Lock"),
        ("import subprocess; subprocess.run('ls')", "start no other thread or process"),
    ],
)
def test_what_the_grader_does_not_allow_is_named(short_grader, call, cause):
    code = CLEAN.replace(RETURN, f"{call}\n    {RETURN}")
    assert cause in grade(short_grader, {"qr.py": code}, ref_deps=True).tests[0].message


def test_an_endless_demo_is_left_out(measured_pool, toy_course):
    files = {"words.py": WORDS.reference, "base.py": BASE + b"while True: split('')"}
    report = grade(Grader(toy_course, measured_pool, scorer), files, "words")
    assert set(verdicts(report).values()) == {"passed"} and not report.blocked_on
