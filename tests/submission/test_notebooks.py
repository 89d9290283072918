"""Notebooks as submissions."""

import pytest

from grader.course.stub import stub
from grader.grading.engine import Grader
from grader.mutation.student_tests import scorer
from grader.submission.folders import read_path
from grader.submission.notebook_display import shown_cells
from grader.submission.solution import find_solution
from tests.support.courses import one_module
from tests.support.files import files_of, write_tree, zipped
from tests.support.grading import grade, not_passed
from tests.support.notebooks import PIXEL, code, notebook, shown, text

HALF = "def half(n):\n    return n // 2"
TESTS = """
from solution import half, answer
def test_half(): assert half(8) == 4
def test_answer(): assert answer == 21
"""
COURSE = one_module(HALF + "\nanswer = 21", TESTS, manifest='forbidden = ["divmod"]')
MODULE = COURSE.modules["m"]


@pytest.fixture
def graded(pool):
    return lambda files: grade(Grader(COURSE, pool, scorer), files, "m")


def test_demos_commands_and_images_cost_nothing(graded):
    large = code("plt.plot()", *[shown(image_png="A" * 2**20)] * 30)
    cells = [
        "!pip install x\nimport seaborn",
        HALF,
        large,
        "half(",
        "%%time\nanswer = half(42)\ndisplay(answer)",
    ]
    report = graded({"work.zip": zipped({"Homework 1 (2).ipynb": notebook(*cells), "a.pdf": "-"})})
    assert (report.status, report.printed_at_import) == ("PASS", "21\n")
    notes = "\n".join(report.notes)
    for words in (
        "cell 4, line 1: syntax error",
        "`!pip install x` (cell 1)",
        "cell 3, line 1 was skipped",
    ):
        assert words in notes


def test_a_failure_names_its_cell_and_costs_only_the_tests_that_need_it(graded):
    broken = "%%time\ndef half(n):\n    return n // ZERO"
    report = graded(
        {"solution.ipynb": notebook(text("# Halves"), "ZERO = 0", broken, "answer = 21")}
    )
    (finding,) = report.findings
    assert not_passed(report) == {"test_half": "failed"}
    assert (finding.file, finding.cell, finding.line) == ("solution.ipynb", 3, 3)
    assert 'solution.ipynb", cell 3, line 3, in half\n    return n // ZERO' in finding.traceback

    report = graded({"solution.ipynb": notebook(HALF, "answer = 1 / 0")})
    assert not_passed(report) == {"test_answer": "failed"}
    assert "solution.ipynb has no answer" in report.findings[0].message
    assert "cell 2, line 1 was skipped. ZeroDivisionError" in report.notes[0]


@pytest.mark.parametrize(
    "cells",
    [
        ["answer = 21", "1 / 0\nanswer = 5\ndel answer"],
        ["answer = 5", "import seaborn\nseaborn.set()\nanswer = 21"],
        ["from __future__ import annotations\nassert False\nanswer = 21"],
    ],
)
def test_the_rest_of_a_cell_that_fails_does_no_harm(graded, cells):
    assert graded({"solution.ipynb": notebook(HALF, *cells)}).status == "PASS"


@pytest.mark.parametrize("name", ["divmod", "getattr(__import__('builtins'), 'div' + 'mod')"])
def test_a_forbidden_name_counts_where_an_answer_needs_it(graded, name):
    report = graded({"solution.ipynb": notebook(HALF, f"\nanswer = {name}(42, 2)[0]")})
    assert [(each.cell, each.line) for each in report.violations] == [(2, 2)] and report.score == 0


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (notebook(HALF)[:50], "is damaged"),
        (notebook("def half(:"), "cell 1, line 1: syntax"),
        (notebook(text("-")), "is empty"),
    ],
)
def test_a_notebook_without_code_is_invalid(graded, content, words):
    report = graded({"solution.ipynb": content})
    assert report.status == "INVALID" and words in report.message


def test_a_script_goes_before_a_notebook_which_is_then_not_read(tmp_path):
    write_tree(tmp_path, {"solution.py": HALF, "solution.ipynb": notebook(HALF)})
    files = read_path(tmp_path, COURSE, MODULE)
    assert [bool(file.content) for file in files] == [False, True]
    assert "solution.ipynb was not graded" in find_solution(COURSE, MODULE, files).notes[0]
    (tmp_path / "solution.py").write_bytes(stub(MODULE))
    for path in (tmp_path, tmp_path / "solution.ipynb"):
        assert find_solution(COURSE, MODULE, read_path(path, COURSE, MODULE)).notebooks


def test_a_notebook_brings_its_helpers():
    files = files_of(
        {
            "a.ipynb": notebook("from aid import two\ndef half(n): return n // two"),
            "aid.py": "two = 2",
        }
    )
    assert set(find_solution(COURSE, MODULE, files).sources) == {"solution", "aid"}


def test_what_is_shown_is_inert():
    prose = (
        "<script>x</script> [a](javascript:x) ![b](http://example.org/b.png) <http://example.org>"
    )
    outputs = [
        shown(text_html="<script>x</script>", text_plain="a table"),
        shown(image_png=PIXEL + "\n"),
        shown(image_png='" onerror="x'),
        {"output_type": "error", "ename": "E", "evalue": "\x1b[31mred", "traceback": []},
    ]
    first, second = shown_cells(notebook(text(prose), code("x", *outputs)))
    assert first.content.count("<") == len(["<p>", "</p>"])
    assert [each.image or each.text for each in second.outputs] == [
        "a table",
        f"data:image/png;base64,{PIXEL}",
        "(This output is not shown.)",
        "E: red",
    ]
