"""Files that cannot be graded are refused with the cause, before any container is needed."""

import sys

import pytest

from grader.errors import InvalidSubmissionError
from grader.submission import program
from grader.submission.limited import Limit
from grader.submission.uploads import File
from tests.support.canned import CannedGrader
from tests.support.costly import MANY_KEYWORDS, NESTED_FINALLY, PUNYCODE
from tests.support.courses import COURSE, QR
from tests.support.files import zipped
from tests.support.grading import grade

CLEAN = QR.reference.decode()


UNGRADABLE = {
    "only comments": ({"qr.py": "# TODO\n"}, "qr.py is empty"),
    "tabs and spaces": ({"qr.py": "if 1:\n        a\n\tb\n"}, "qr.py, line 3: syntax error"),
    "return at the top": ({"qr.py": "\nreturn 1"}, "qr.py, line 2: syntax error"),
    "two candidates": ({"qr.py": CLEAN, "qr (1).py": "1"}, "qr.py and qr (1).py could each be"),
    "a notebook": ({"qr.ipynb": '{"cells": []}'}, "qr.ipynb is damaged or is no notebook"),
    "a renamed notebook": ({"qr.py": '{"cells": []}'}, "is a notebook"),
    "a renamed PDF": ({"qr.py": "%PDF-1.4"}, "is a PDF"),
    "a Word file": ({"answer.docx": zipped({"word/document.xml": ""})}, "office document"),
    "UTF-16": ({"qr.py": CLEAN.encode("utf-16")}, "UTF-16. Save it again as UTF-8"),
    "Latin-1, undeclared": (
        {"qr.py": b"x = 1\n\n\nx = 'Gr\xf6\xdfe'\n"},
        "line 4: this is not utf-8",
    ),
    "Latin-1 in a name": ({"qr.py": b"Gr\xf6\xdfe = 1\n"}, "line 1: this is not utf-8"),
    "an unknown encoding": ({"qr.py": "# coding: klingon\n"}, "klingon"),
    "a codec that is no encoding": ({"qr.py": "# coding: zlib\nx = 1"}, "Save the file as UTF-8"),
    "a broken helper": (
        {"qr.py": "from util import qr_householder", "util.py": "def ("},
        "util.py, line 1",
    ),
    "two renamed helpers": (
        {"qr.py": "from util import qr_householder", "util-1.py": "1", "util-2.py": "2"},
        "util-1.py and util-2.py could each be util.py",
    ),
    "a notebook's command": ({"qr.py": "%matplotlib inline"}, "That is a notebook's command"),
    "nested finally": (
        {"qr.py": NESTED_FINALLY},
        "line 26: this takes too long to compile, since try/finally",
    ),
    "nested finally in a helper": (
        {"qr.py": "from util import qr_householder", "util.py": NESTED_FINALLY},
        "util.py, line 26: this takes too long to compile",
    ),
    "deep brackets": ({"qr.py": "(" * 500 + ")" * 500}, "too many nested parentheses"),
    "an endless chain": ({"qr.py": "1" + "+x" * 100_000}, "nests too deep for Python"),
    "endless signs": ({"qr.py": "-" * 100_000 + "1"}, "nests too deep for Python"),
}


@pytest.mark.parametrize("case", UNGRADABLE)
def test_what_is_not_python_names_its_cause(case):
    files, words = UNGRADABLE[case]
    report = grade(CannedGrader(COURSE), files)
    assert report.status == "INVALID"
    assert words in report.message


@pytest.mark.parametrize(
    ("case", "file", "line"),
    [
        ("tabs and spaces", "qr.py", 3),
        ("Latin-1, undeclared", "qr.py", 4),
        ("a broken helper", "util.py", 1),
        ("a notebook", None, None),
    ],
)
def test_the_report_has_the_line_of_the_cause(case, file, line):
    report = grade(CannedGrader(COURSE), UNGRADABLE[case][0])
    assert (report.file, report.line) == (file, line)


@pytest.mark.parametrize(
    ("code", "words"),
    [(MANY_KEYWORDS, "it has 50,000 keyword arguments"), (PUNYCODE, "too much time or memory")],
    ids=["keywords", "punycode"],
)
def test_a_large_file_that_is_slow_to_read_is_stopped(monkeypatch, code, words):
    monkeypatch.setattr(program, "Limit", lambda seconds, mebibytes: Limit(1.5, mebibytes))
    with pytest.raises(InvalidSubmissionError, match=words):
        program.check_syntax(File("qr.py", code.encode()))


@pytest.mark.parametrize(
    ("code", "version"),
    [
        ("type Matrix = list", (3, 12)),
        ("def first[T](items: list[T]): pass", (3, 12)),
        ('print(f"{row["name"]}")', (3, 12)),
        ("print(f'{\"\\n\".join(rows)}')", (3, 12)),
        ('text = t"{name}"', (3, 14)),
        ("try: pass\nexcept KeyError, ValueError: pass", (3, 14)),
    ],
)
def test_newer_syntax_is_named_unless_this_python_has_it(code, version):
    file = File("qr.py", code.encode())
    if sys.version_info >= version:
        assert program.read_solution({"qr": ["f"]}, file, {}, []).parts["qr"].file == file
        return
    words = "needs Python {}.{}, and the grader has {}.{}".format(*version, *sys.version_info)
    with pytest.raises(InvalidSubmissionError, match=words):
        program.check_syntax(file)


@pytest.mark.parametrize("code", ['print(f"{x}" y)', 'print(f"{x} and {y}", "z"', "def f(:"])
def test_an_ordinary_syntax_error_is_not_blamed_on_the_version(code):
    with pytest.raises(InvalidSubmissionError, match="syntax error") as raised:
        program.check_syntax(File("qr.py", code.encode()))
    assert "needs Python" not in str(raised.value)
