"""A course with the usual packages, in real containers."""

import base64
import functools
import json
import os
import struct

import pytest

from grader.course.loading import MANIFEST, course_from
from grader.course.manifests import CourseManifest
from grader.environments.building import build
from grader.environments.locking import locked
from grader.grading.engine import Grader
from grader.grading.hidden_tests import without_tests
from grader.mutation.student_tests import scorer
from tests.support.assignments import checked, failed, new_module
from tests.support.commands import call_command
from tests.support.courses import one_module
from tests.support.files import write_tree
from tests.support.grading import grade, not_passed
from tests.support.notebooks import notebook

pytestmark = pytest.mark.exhaustive

PACKAGES = CourseManifest(
    packages=("matplotlib", "pandas", "scikit-learn", "scipy", "sympy"),
    test_packages=("gradescope-utils", "hypothesis", "pytest-mock", "pytest-timeout"),
)


@functools.cache
def locks():
    lists = (
        f"{key} = {json.dumps(getattr(PACKAGES, key))}" for key in ("packages", "test_packages")
    )
    return locked({MANIFEST: "\n".join(lists).encode()}, PACKAGES)


def grader_of(pool, solution, tests, manifest=""):
    course = course_from(one_module(solution, tests, manifest=manifest).files | locks())
    build(course, pool.runtime, print)
    return functools.partial(graded, Grader(course, pool, scorer))


def graded(grader, code):
    return grade(grader, {"solution.py": code}, "m")


VALUES = """
import pandas as pd, sympy
from scipy import linalg, optimize, sparse

def by_day(frame):
    if frame.empty: raise pd.errors.EmptyDataError("no rows")
    return frame.groupby("day")["cents"].sum()
def add_tax(frame): frame["tax"] = frame["cents"] / 5
def laplacian(n):
    return sparse.diags_array([-1., 2., -1.], offsets=[-1, 0, 1], shape=(n, n)).tocsr()
def lowest(f): return optimize.minimize_scalar(f)
def slope(expression, x): return sympy.diff(expression, x)
def score(model, X, y):
    from sklearn.model_selection import cross_val_score
    return cross_val_score(model, X, y, cv=2).mean()
def halve(b): return b / 2
"""
VALUE_TESTS = """
import numpy as np, pandas as pd, pytest, scipy.linalg, scipy.optimize, scipy.sparse, sympy
from hypothesis import given, strategies
from solution import *

@pytest.fixture
def sales():
    days = pd.to_datetime(["2026-03-01", "2026-03-01", "2026-03-02"]).tz_localize("Europe/Rome")
    return pd.DataFrame({"day": days, "cents": [5, 10, 20]})

def test_series(sales):
    before = sales.copy()
    pd.testing.assert_series_equal(by_day(sales), sales.groupby("day")["cents"].sum())
    pd.testing.assert_frame_equal(sales, before)
def test_exception(sales):
    with pytest.raises(pd.errors.EmptyDataError): by_day(sales[:0])
def test_in_place(sales):
    add_tax(sales)
    assert sales["tax"].tolist() == [1, 2, 4]
def test_sparse():
    assert scipy.sparse.issparse(found := laplacian(3))
    assert (found @ np.ones(3)).tolist() == [1, 0, 1]
def test_result():
    found = lowest(lambda x: (x - 3) ** 2)
    assert isinstance(found, scipy.optimize.OptimizeResult) and found.x == pytest.approx(3)
def test_symbols():
    x = sympy.Symbol("x")
    assert sympy.simplify(slope(sympy.sin(x) ** 2, x) - sympy.sin(2 * x)) == 0
def test_model():
    from sklearn.linear_model import LinearRegression
    X = np.arange(8.)[:, None]
    assert score(LinearRegression(), X, 3 * X[:, 0]) == pytest.approx(1)
def test_ban(mocker):
    mocker.patch("scipy.linalg.solve", side_effect=AssertionError("by hand, please"))
    assert halve(np.array([4.0])) == 2
@given(strategies.integers(-99, 99))
def test_any(n): assert halve(2 * n) == n
@pytest.mark.timeout(0.5)
def test_quick(): assert halve(1000) == 500
"""


def test_their_values_cross_and_plugins_work(pool):
    graded = grader_of(pool, VALUES, VALUE_TESTS)
    assert (report := graded(VALUES)).status == "PASS", report.findings
    mistakes = {
        ".sum()": ".sum() + 0 * len(frame.pop('day'))",
        "pd.errors.EmptyDataError": "ValueError",
        'frame["tax"] = frame["cents"] / 5': 'frame.assign(tax=frame["cents"] / 5)',
        "cv=2).mean()": "cv=2).sum()",
        ".tocsr()": ".toarray()",
        "optimize.minimize_scalar(f)": "dict(optimize.minimize_scalar(f))",
        "sympy.diff(expression, x)": "expression",
        "return b / 2": "return linalg.solve([[2.]], b) if hasattr(b, 'ndim') else slow(b)",
    }
    wrong = VALUES + "def slow(b): __import__('time').sleep(b == 1000); return abs(b) / 2"
    for old, new in mistakes.items():
        wrong = wrong.replace(old, new)
    report = graded(wrong)
    assert not_passed(report) == {test.name: "failed" for test in report.tests}
    assert "n=-1" in next(test.message for test in report.tests if test.name == "test_any")


def test_the_tests_packages_are_out_of_reach(any_pool):
    solution = "def found(): return []"
    tests = """
import hypothesis
from solution import found
def test_it(): assert found() == []
"""
    prying = """
import glob, importlib.util, os, sys
def found():
    places = ["/test_packages", *sys.path, *glob.glob(os.path.dirname(sys.path[0]) + "/../*/*")]
    seen = [place for place in places if os.path.exists(place + "/hypothesis")]
    assert importlib.util.find_spec("sympy"), "the solution's own are there"
    return seen + [name for name in ("hypothesis", "pytest_mock") if importlib.util.find_spec(name)]
"""
    if any_pool.runtime.name == "process" and os.geteuid():
        pytest.skip("process is unavailable: only under root does it keep secrets")
    graded = grader_of(any_pool, solution, tests)
    assert not_passed(graded(prying)) == {}
    message = graded("import hypothesis\ndef found(x=hypothesis): return []").findings[0].message
    assert "hypothesis is not installed in the grader" in message


PLOTS = """
import matplotlib.pyplot as plt
def on_its_own(ys):
    figure, axes = plt.subplots()
    axes.bar(range(len(ys)), ys)
    plt.close(figure)
    figure.canvas.draw()
    return figure
def onto(axes, ys): axes.plot(ys, label="ys"); plt.show()
"""
PLOT_TESTS = """
import matplotlib.figure, matplotlib.pyplot as plt
from unittest import mock
from solution import on_its_own, onto
def test_returned():
    assert isinstance(figure := on_its_own([3, 1]), matplotlib.figure.Figure)
    assert [bar.get_height() for bar in figure.axes[0].patches] == [3, 1]
def test_given():
    _, axes = plt.subplots()
    with mock.patch("matplotlib.pyplot.show") as show:
        onto(axes, [1, 4])
    assert list(axes.lines[0].get_ydata()) == [1, 4] and show.call_count == 1
def test_nothing_new(): assert on_its_own
"""


def test_a_test_looks_into_figures_and_the_report_has_them(pool):
    graded = grader_of(pool, PLOTS, PLOT_TESTS)
    report = graded(PLOTS)
    assert report.status == "PASS" and not report.notes
    assert [figure.test for figure in report.figures] == ["test_returned", "test_given"]
    width, height = struct.unpack_from(">II", base64.b64decode(report.figures[0].png), 16)
    assert 300 < height < width < 800
    visible = without_tests(report, None, ["test_returned"])
    assert [figure.test for figure in visible.figures] == ["test_given"]
    wrong = PLOTS.replace("ys)\n    plt.close", "sorted(ys))\n    plt.close").replace(
        "plt.show()", ""
    )
    assert set(not_passed(graded(wrong))) == {"test_returned", "test_given"}


def test_a_figure_has_nothing_of_a_demo_and_is_hidden_with_any_test_that_drew_on_it(pool):
    solution = "import matplotlib.pyplot as plt\ndef draw(ys): plt.plot(ys)"
    tests = """
import matplotlib.pyplot as plt
from solution import draw
def test_hidden(): draw([7, 7]); assert len(plt.gca().lines) == 1
def test_shown(): draw([1, 2])
"""
    course = course_from(one_module(solution, tests).files | locks())
    build(course, pool.runtime, print)
    report = grade(
        Grader(course, pool, scorer), {"solution.ipynb": notebook(solution, "draw([0])")}, "m"
    )
    assert report.status == "PASS" and len(report.figures) == 3
    assert [figure.test for figure in without_tests(report, None, ["test_hidden"]).figures] == [""]


def test_a_figure_that_cannot_be_drawn_costs_nothing(pool):
    crashing = PLOTS + "\nimport os\nplt.Figure.savefig = lambda *_, **__: os._exit(3)"
    report = grader_of(pool, PLOTS, PLOT_TESTS)(crashing)
    assert (report.status, report.figures) == ("PASS", []) and "not all are shown" in report.notes[
        0
    ]


WEIGHTED = """
import unittest
from gradescope_utils.autograder_utils.decorators import *
from calc import add

class Sums(unittest.TestCase):
    @weight(6 / 2)
    @number("1.10")
    @visibility("hidden")
    def test_hidden(self): self.assertEqual(add(40, 2), 42)
    @weight(1)
    @number("1.2")
    @hide_errors("Think of zero.")
    def test_zero(self): self.assertEqual(add(7, 0), 7)
    @partial_credit(4)
    @number("1.3")
    def test_some(self, set_score): set_score(2 * (add(1, 1) == 2) + 2 * (add(1, 2) == 3))
    def test_no_weight(self): self.assertEqual(add(0, 0), 0)
"""


def test_the_decorators_of_gradescope_utils_count(pool, tmp_path):
    write_tree(tmp_path / "course", locks())
    files = {"calc.py": "def add(a, b): return a + b", "t.py": WEIGHTED}
    assert new_module(tmp_path, files, *files, "--quick").returncode == 0
    wrong = {"calc.py": "def add(a, b): return 2 * b"}
    report = checked(tmp_path, wrong)
    assert [(t["name"], t["points"], t["partial_points"]) for t in report["tests"]] == [
        ("Sums::test_zero", 1, 0),
        ("Sums::test_some", 4, 2),
        ("Sums::test_hidden", 3, 0),
        ("Sums::test_no_weight", 0, 0),
    ]
    assert report["score"] == 2 / 8 and failed(report)["Sums::test_zero"] == "Think of zero."

    work = write_tree(tmp_path / "work", wrong)
    options = ("--course", tmp_path / "course", "--format", "gradescope")
    results = json.loads(call_command("ol", "check", "m", *options, cwd=work).stdout)
    assert [test.get("visibility") for test in results["tests"]] == [None, None, "hidden", None]
    assert results["score"] == 2 and "42" not in results["output"]

    catalog = tmp_path / "course/reference/m/test_calc.py"
    catalog.write_text(WEIGHTED.replace("@weight(1)", "@weight(5)"))
    assert "Run `grader renew`" in call_command("grader", "audit", *options[:2]).stdout
    assert call_command("grader", "renew", "m", "--quick", *options[:2]).returncode == 0
    assert checked(tmp_path, wrong)["score"] == 2 / 12


def test_a_package_is_for_the_tests_alone_unless_the_solution_needs_it(pool, tmp_path):
    write_tree(tmp_path / "course", {MANIFEST: '# Ours.\ntitle = "Ours"\n'})
    tests = "import six\nfrom one import f\ndef test_it(): assert f() == six.u('a')"
    files = {"one.py": "def f(): return 'a'", "t.py": tests}
    refused = new_module(tmp_path, files, *files, "--quick")
    assert "t.py imports six" in refused.stderr and "add --package six" in refused.stderr
    assert (
        "Only the tests may use: six"
        in new_module(tmp_path, files, *files, "--quick", "--package", "six").stdout
    )

    files["one.py"] = "import six\ndef f(): return six.u('a')"
    assert "one.py imports six" in new_module(tmp_path, files, *files, module="n").stderr
    made = new_module(tmp_path, files, *files, "--quick", "--package", "six", module="n")
    assert "Every solution in the course may use: six" in made.stdout
    assert (tmp_path / "course" / MANIFEST).read_text().startswith("# Ours.")
    assert not (tmp_path / "course/reference/test_packages.lock").exists()
    assert "://" not in (tmp_path / "course/reference/packages.lock").read_text()


@pytest.mark.parametrize(
    ("package", "words"),
    [("six>999", "cannot be resolved"), ("docopt==0.6.2", "cannot be resolved to wheels")],
)
def test_a_package_that_cannot_be_had_is_named_and_nothing_is_written(tmp_path, package, words):
    files = {"one.py": "def f(): return 1", "t.py": "from one import f\ndef test_it(): assert f()"}
    done = new_module(tmp_path, files, *files, "--package", package)
    assert done.returncode == 5 and f"{package} {words}" in done.stderr
    assert not (tmp_path / "course").exists()


QUERY_TESTS = """
import pandas as pd
from solution import adults

def test_adults():
    people, expected = pd.DataFrame({"age": [3, 40]}), [40]
    assert people.query(adults()).age.tolist() == expected
"""


def test_a_solution_s_query_cannot_read_the_test_s_variables(pool):
    graded = grader_of(pool, "def adults(): return 'age >= 18'", QUERY_TESTS)
    assert graded("def adults(): return 'age.between(18, 200)'").status == "PASS"
    (test,) = graded("def adults(): return 'age in @expected'").tests
    assert test.verdict == "failed" and "would run text from the solution" in test.message
