"""Files that cannot be graded are refused with the cause, before any container is needed."""

import pytest

from tests.support.canned import CannedGrader
from tests.support.courses import COURSE, QR
from tests.support.files import zipped
from tests.support.grading import grade

CLEAN = QR.reference.decode()


UNGRADABLE = {
    "only comments": ({"qr.py": "# TODO\n"}, "qr.py is empty"),
    "tabs and spaces": ({"qr.py": "if 1:\n        a\n\tb\n"}, "qr.py, line 3: syntax error"),
    "return at the top": ({"qr.py": "\nreturn 1"}, "qr.py, line 2: syntax error"),
    "two candidates": ({"qr.py": CLEAN, "qr (1).py": "1"}, "qr.py and qr (1).py could each be"),
    "a notebook": ({"qr.ipynb": '{"cells": []}'}, "is a notebook. Copy its code"),
    "a renamed notebook": ({"qr.py": '{"cells": []}'}, "is a notebook"),
    "a renamed PDF": ({"qr.py": "%PDF-1.4"}, "is a PDF"),
    "a Word file": ({"answer.docx": zipped({"word/document.xml": ""})}, "office document"),
    "UTF-16": ({"qr.py": CLEAN.encode("utf-16")}, "UTF-16. Save it again as UTF-8"),
    "Latin-1, undeclared": ({"qr.py": b"x = 1\n\n\n# Gr\xf6\xdfe\n"}, "line 4: this is not utf-8"),
    "Latin-1 in line 1": ({"qr.py": b"# Gr\xf6\xdfe\nx = 1\n"}, "line 1: this is not utf-8"),
    "an unknown encoding": ({"qr.py": "# coding: klingon\n"}, "klingon"),
    "a codec that is no encoding": ({"qr.py": "# coding: zlib\nx = 1"}, "Save the file as UTF-8"),
    "a broken helper": ({"qr.py": "import util", "util.py": "def ("}, "util.py, line 1"),
    "deep brackets": ({"qr.py": "(" * 500 + ")" * 500}, "too many nested parentheses"),
    "a long chain": ({"qr.py": "1" + "+x" * 250}, "nests more than 200 deep"),
    "an endless chain": ({"qr.py": "1" + "+x" * 100_000}, "nests more than 200 deep"),
    "endless signs": ({"qr.py": "-" * 100_000 + "1"}, "nests more than 200 deep"),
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
