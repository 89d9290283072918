from dataclasses import replace

import pytest

from grader.grading import catalog_run
from grader.grading.engine import Grader, Request
from grader.grading.report import Location
from grader.mutation import locating
from grader.mutation.locating import SearchStoppedError, locate
from grader.mutation.student_tests import scorer
from tests.support.courses import one_module
from tests.support.files import files_of
from tests.support.notebooks import notebook, text
from tests.support.speeds import sweep

REFERENCE = "def is_adult(age): return age >= 18"
CATALOG = """
from solution import is_adult
def test_hidden(): assert is_adult(200) is True
def test_child(): assert is_adult(17) is False
def test_birthday(): assert is_adult(18) is True
def test_grown(): assert is_adult(40) is True
"""
VISIBLE = ["test_child", "test_birthday", "test_grown"]
WRONG = "def is_adult(age):\n    return age > 18\n"
COURSE = one_module(REFERENCE, CATALOG)


def graded(pool, files, course=COURSE):
    grader, request = Grader(course, pool, scorer), Request(course.module("m"), files_of(files))
    return grader, request, grader.grade(request)


@pytest.mark.parametrize(
    ("files", "place"),
    [
        (
            {"solution.py": "import law\ndef is_adult(a): return law.is_adult(a)", "law.py": WRONG},
            Location("law.py", 2),
        ),
        (
            {"solution.ipynb": notebook("import math\nx = 1", text("Ages"), WRONG)},
            Location("solution.ipynb", 2, cell=3),
        ),
        sweep({"solution.py": f"{WRONG}while True: pass"}, Location("solution.py", 2)),
        sweep({"solution.py": "def is_adult(age): return []"}, None),
    ],
)
def test_the_line_is_found_wherever_it_is(pool, files, place):
    assert locate(*graded(pool, files), VISIBLE) == place


@pytest.mark.parametrize("manifest", ["", sweep('shared = ["test_solution.py"]')])
def test_no_hidden_test_runs_or_counts(pool, monkeypatch, manifest):
    course = one_module(REFERENCE, CATALOG, manifest=manifest)
    code = "def is_adult(age):\n    assert len(str(age)) in [2]\n    return age > 18"
    search, ran = graded(pool, {"solution.py": code}, course), set()
    run_suite = catalog_run.run_suite

    def noting(tests, *rest):
        ran.update(tests.task.suite.select)
        return run_suite(tests, *rest)

    monkeypatch.setattr(catalog_run, "run_suite", noting)
    assert locate(*search, VISIBLE) == Location("solution.py", 3)
    assert ran == set(VISIBLE)


@pytest.mark.parametrize(
    ("limit", "comparison", "line"),
    [("19", "age in range(LIMIT, 99)", 1), sweep("18", "age > LIMIT", None)],
)
def test_of_two_lines_only_one_that_stands_out_is_named(pool, limit, comparison, line):
    code = f"LIMIT = {limit}\ndef is_adult(age): return {comparison}"
    place = locate(*graded(pool, {"solution.py": code}), VISIBLE)
    assert (place and place.line) == line


def test_a_failure_that_a_hidden_test_causes_gets_no_line(pool):
    code = (
        "seen = []\ndef is_adult(age):\n    seen.append(age)\n    return age >= 18 + seen[0] // 200"
    )
    search = graded(pool, {"solution.py": code})
    assert [test.name for test in search[2].tests if test.message] == ["test_birthday"]
    assert locate(*search, VISIBLE) is None


def test_the_search_ends_when_it_should(pool, monkeypatch):
    grader, request, report = graded(pool, {"solution.py": WRONG})
    with pytest.raises(SearchStoppedError):
        locate(grader, request, report, VISIBLE, iter([False, True]).__next__)
    # Without a failed test that counts, it does not begin.
    assert locate(None, request, report, ["test_child"]) is None
    informing = [replace(test, informs=True) for test in report.tests]
    assert locate(None, request, replace(report, tests=informing), VISIBLE) is None
    monkeypatch.setattr(locating, "BUDGET_SECONDS", 1e-6)
    assert locate(grader, request, report, VISIBLE) is None
