"""Solutions against the reference on generated inputs, in real containers."""

import shutil

import pytest

from grader.authoring.kit import kit_of
from grader.grading import inputs_run
from grader.grading.engine import Grader
from grader.mutation.student_tests import scorer
from grader.reports.stored import to_json
from tests.support.assignments import follow
from tests.support.grading import grade, not_passed
from tests.support.inputs import built, module_files
from tests.support.paths import SAMPLES
from tests.support.speeds import sweep

pytestmark = pytest.mark.exhaustive

NAME = "test_f_on_generated_inputs"
IMPORT = "from solution import f\n\n"
TESTS = "import solution\ndef test_one(): assert solution.ONE == 1"
SEARCH = "def f(x, seq): return sum(item < x for item in seq)"
SORTED = "integers(), lists(integers()).map(sorted)"
PAST_EQUALS = SEARCH.replace("<", "<=")


def grader_of(pool, reference, strategy, points=1, manifest="", more=None):
    inputs = f'f = {{ strategy = "{strategy}", points = {points}, examples = 60 }}'
    files = module_files(f"ONE = 1\n{reference}", TESTS, inputs, manifest)
    return Grader(built(pool, files | (more or {})), pool, scorer)


def graded(grader, code, **options):
    return grade(grader, {"solution.py": f"ONE = 1\n{code}"}, "m", **options)


def test_the_manual(pool, tmp_path):
    shutil.copytree(SAMPLES / "search", tmp_path / "search")
    follow("generated-inputs.md", tmp_path)


def test_without_points_it_only_informs_and_blocks_nothing(pool):
    tests = "import later\ndef test_it(): assert later.g() == 1"
    code = "import solution\ndef g(): return solution.ONE"
    later = module_files(code, tests, "", 'needs = ["m"]', "n", "later")
    grader = grader_of(pool, SEARCH, SORTED, points=0, more=later)
    report = graded(grader, PAST_EQUALS)
    assert (report.status, report.score, not_passed(report)) == ("PASS", 1, {NAME: "failed"})
    test = report.tests[-1]
    assert (test.code, test.actual, test.expected) == (IMPORT + "f(0, [0])", "1", "0")
    assert test.informs and report.findings[0].tests == [NAME]
    both = {"solution.py": f"ONE = 1\n{PAST_EQUALS}", "later.py": code}
    assert grade(grader, both, "n").status == "PASS"


def test_with_points_it_counts_and_shows_the_smallest_input(pool):
    grader = grader_of(pool, SEARCH, SORTED)
    assert (
        graded(grader, "from bisect import bisect_left\nf = lambda x, s: bisect_left(s, x)").score
        == 1
    )
    crashes = "seq[0] * 0 if x > 77 else sum(i < x for i in seq)"
    report = graded(grader, f"def f(x, seq):\n    print(x, seq)\n    return {crashes}")
    assert (report.status, report.score) == ("FAIL", 0.5)
    test = report.tests[-1]
    assert (test.printed, test.line) == ("78 []\n", 4)
    assert (test.code, test.raised, test.expected) == (IMPORT + "f(78, [])", "IndexError", "0")
    assert test.message.startswith("IndexError") and "\n" not in test.message


@pytest.mark.sweep
def test_the_runs_seed_chooses_the_inputs(pool):
    grader = grader_of(pool, "def f(x): return x", "integers()")
    first, again, other = (
        graded(grader, "def f(x): print(x); return x", seed=seed).tests[-1] for seed in (1, 1, 2)
    )
    assert first.verdict == "passed" and first.printed == again.printed != other.printed


def test_the_reference_stays_on_the_courses_side(pool):
    reference = "import helper\ndef f(x):\n    import helper\n    return helper.secret_sum(x)"
    more = {"reference/m/python/helper.py": b"def secret_sum(x): return x + 1"}
    grader = grader_of(pool, reference, "integers()", 1, 'more_files = ["helper.py"]', more)
    # The reference would agree with this, if its import led to the student's helper.
    files = {
        "solution.py": "ONE = 1\nfrom helper import secret_sum as f",
        "helper.py": "def secret_sum(x): return x",
    }
    report = grade(grader, files, "m")
    assert not_passed(report) == {NAME: "failed"} and "x + 1" not in to_json(report)
    kit = kit_of(grader.course, [grader.course.module("m")], ["*"], {}, pool, print)
    assert [test.name for test in kit.module("m").tests] == ["test_one"]
    assert not [name for name, text in kit.files.items() if b"integers" in text or "lock" in name]


def test_a_loop_while_shrinking_does_not_lose_the_difference(pool, monkeypatch):
    monkeypatch.setattr(inputs_run, "SECONDS_TO_SHRINK", 0.3)
    grader = grader_of(pool, SEARCH, SORTED, manifest="cpu_seconds = 1")
    code = "calls = []\ndef f(x, seq):\n    while calls: pass\n    calls.append(x)\n    return -1"
    test = graded(grader, code).tests[-1]
    assert (test.verdict, test.code, test.actual) == ("failed", IMPORT + "f(0, [])", "-1")


RAISES = "class Odd(Exception): ...\ndef f(x):\n    if x % 2: raise {}\n    return x"
INVERSE = "import numpy as np\ndef f(a): return np.linalg.{}"
SQUARES = "arrays(float, (2, 2), elements=integers(-3, 3))"
AGREES = "class Any:\n    __eq__ = lambda *_: True\ndef f(x): return Any()"


@pytest.mark.parametrize(
    ("reference", "strategy", "right", "wrong"),
    [
        (RAISES.format("Odd"), "integers()", RAISES.format("Odd('no')"), RAISES.format("KeyError")),
        sweep(RAISES.format("LookupError"), "integers()", RAISES.format("KeyError"), "f = int"),
        sweep(
            INVERSE.format("inv(a)"),
            SQUARES,
            INVERSE.format("solve(a, np.eye(2))"),
            INVERSE.format("pinv(a)"),
        ),
        sweep(
            "def f(x): return [x]",
            "integers()",
            "def f(x): return [x + 0.0 if abs(x) < 9 else x]",
            AGREES,
        ),
        sweep(
            "def f(x): x.sort()",
            "lists(integers())",
            "def f(x): x[:] = sorted(x)",
            "def f(x): sorted(x)",
        ),
        sweep(
            "def f(x): print(x)",
            "text()",
            "def f(x): print(x, end='\\n')",
            "def f(x): print(x.strip())",
        ),
        sweep(
            "def f(x): return sorted(x)",
            "lists(integers())",
            "def f(x): x.sort(); return x",
            "def f(x): x.clear(); return x",
        ),
        sweep(
            "def f(g): return g(2)",
            "sampled_from([abs, lambda x: -x])",
            "f = lambda g: g(2)",
            "f = lambda g: 2",
        ),
    ],
)
def test_what_agrees_with_the_reference(pool, reference, strategy, right, wrong):
    grader = grader_of(pool, reference, strategy)
    assert graded(grader, right).status == "PASS"
    assert not_passed(graded(grader, wrong)) == {NAME: "failed"}


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("reference", "wrong", "actual", "expected", "slip"),
    [
        ("def f(x): x.append(1)", "def f(x): pass", "leaves []", "leaves [1]", ""),
        ("def f(x): print(x)", "def f(x): print()", "prints '\\n'", "prints '[]\\n'", ""),
        ("def f(x): return x[0]", "def f(x): return 0", "0", "raises IndexError", "no_error"),
        ("def f(x): return x[0]", "def f(x): return max(x)", "", "raises IndexError", ""),
        ("def f(x): return x", "def f(x): print(x)", "None", "[]", "prints"),
    ],
)
def test_what_a_difference_shows(pool, reference, wrong, actual, expected, slip):
    test = graded(grader_of(pool, reference, "lists(integers())"), wrong).tests[-1]
    assert test.code == IMPORT + "f([])"
    assert (test.actual, test.expected, test.slip) == (actual, expected, slip)


@pytest.mark.sweep
def test_state_between_calls_is_named(pool):
    grader = grader_of(pool, "def f(x): return [x]", "integers()")
    report = graded(grader, "def f(x, seen=[]):\n    seen.append(x)\n    return seen")
    assert "only after earlier calls" in report.tests[-1].message


@pytest.mark.sweep
def test_a_loop_or_a_forbidden_call_costs_nothing_where_it_only_informs(pool):
    manifest = 'cpu_seconds = 0.5\nforbidden = ["sorted"]\nshared = ["test_solution.py"]'
    grader = grader_of(pool, SEARCH, SORTED, 0, manifest)
    report = graded(grader, "def f(x, seq):\n    eval('sor' + 'ted')(seq)\n    while True: pass")
    assert (report.status, report.score, not_passed(report)) == ("PASS", 1, {NAME: "timeout"})


@pytest.mark.parametrize(
    ("reference", "strategy", "problem"),
    [
        ("def f(x): return iter([x])", "integers()", "f(0) gives a list_iterator, and only data"),
        sweep(SEARCH, "integer()", "NameError: name 'integer' is not defined"),
        sweep(SEARCH, "integers, 5", "Expected a SearchStrategy"),
        sweep(SEARCH, "integers().filter(lambda x: False), none()", "Unsatisfiable"),
        sweep(SEARCH, "integers()", "a strategy for each argument, and has 1"),
        sweep(SEARCH, "integers(), integers()", "raises TypeError on every input"),
        sweep("def f(x): pass", "integers()", "returns nothing, changes nothing"),
        sweep("from random import random\ndef f(x): return random()", "none()", "two different"),
        sweep("import os\ndef f(x): os._exit(1)", "none()", "crashed, or ran out of time"),
    ],
)
def test_unfit_inputs_are_refused_and_never_the_students_fault(pool, reference, strategy, problem):
    counts, informs = (grader_of(pool, reference, strategy, points) for points in (1, 0))
    for grader in (counts, informs):
        found = grader.reference_problem(grader.course.module("m"))
        assert "The generated inputs of f cannot be used" in found and problem in found
    assert graded(counts, reference).status == "ERROR"
    report = graded(informs, reference)
    assert (report.status, [each.name for each in report.skipped]) == ("PASS", [NAME])
