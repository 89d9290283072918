"""Files as students really send them."""

import codecs

import pytest

from tests.support.courses import QR, RV
from tests.support.files import zipped
from tests.support.grading import grade, verdicts

CLEAN = QR.reference.decode()
LAST_LINE = CLEAN.count("\n")
RETURN = "return Q[:, :k] * signs, signs[:, None] * R[:k]"
GUARD = 'if __name__ == "__main__":\n'
NORM = "np.linalg.norm(x)"
HELPER = "import numpy as np\ndef size(x): return np.linalg.norm(x)\n"


def returning(expression, before=""):
    pair = f"Q, R = {RETURN.removeprefix('return ')}\n    return {expression}"
    own_init = CLEAN.replace(RETURN, pair).replace("return gain * W", "return gain * np.array(W)")
    return own_init.replace("[0].T", "[0]; W = np.transpose(W)") + before


def using(statement, call):
    return f"{statement}\n{CLEAN.replace(NORM, f'{call}(x)')}"


ORDINARY = {
    "a BOM": ({"qr.py": codecs.BOM_UTF8 + QR.reference}, ""),
    "CRLF": ({"qr.py": CLEAN.replace("\n", "\r\n")}, ""),
    "Latin-1, declared": ({"qr.py": f"# coding: latin-1\n# Größe\n{CLEAN}".encode("latin-1")}, ""),
    "non-ASCII text": ({"qr.py": f"# 分解\n{CLEAN}print('✓ ‖x‖')"}, ""),
    "a second download": ({"qr (1).py": CLEAN}, "qr (1).py was graded as qr.py"),
    "capitals": ({"QR.py": CLEAN, "RV.PY": RV.reference}, "QR.py was graded as qr.py"),
    "Canvas's suffix": ({"qr-2.py": CLEAN, "rv-1.py": RV.reference}, "qr-2.py was graded"),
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
        "line 1: matplotlib is not installed",
    ),
    "np.matrix": ({"qr.py": returning("np.matrix(Q), np.matrix(R)")}, "matrix was read as"),
    "nested lists": ({"qr.py": returning("[Q.tolist(), R.tolist()]")}, "list was read as"),
    "a named tuple": (
        {
            "qr.py": returning(
                "QR(Q, R)", "import collections\nQR = collections.namedtuple('QR', 'Q R')"
            )
        },
        "QR was read as a plain tuple",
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
        ("n = input('Size? ')", "no keyboard to read from while the file is being imported: move"),
        ("exit()", "exit() was called while the file is being imported: move it under"),
        ("import pandas", "pandas is not installed in the grader"),
        ("np.float", "use `float` by itself"),
    ],
)
def test_what_cannot_be_imported_names_the_line_and_the_cure(short_grader, statement, cure):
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


def test_a_demo_that_needs_a_missing_module_blocks_only_itself(short_grader):
    with_demo = grade(short_grader, ORDINARY["a demo at import"][0])
    assert verdicts(with_demo) == verdicts(grade(short_grader, {"qr.py": CLEAN}))
