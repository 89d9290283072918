from dataclasses import replace

import pytest

from grader.course.manifests import Edit, MutantManifest
from grader.course.model import Mutant
from grader.errors import CourseError
from grader.grading.engine import Grader
from grader.grading.tasks import Tasks
from grader.mutation import student_tests
from grader.mutation.student_tests import score_against, scorer, why_no_untrusted_mutants
from grader.mutation.untrusted_mutants import task_serving
from grader.sandbox.host.pool import Lease
from tests.support import toy
from tests.support.courses import one_module
from tests.support.files import files_of
from tests.support.grading import grade
from tests.support.speeds import sweep

REFERENCE = 'def double(x: int) -> int:\n    """Twice x."""\n    return 2 * x  # The secret.\n'
CATALOG = "from solution import double\ndef test_two(): assert double(2) == 4"
COURSE = one_module(REFERENCE, CATALOG, manifest="cpu_seconds = 0.2")
MODULE = COURSE.module("m")
SQUARES = '''
def double(x):
    """By Ada."""
    print("Ada")
    if x < 0:
        raise ValueError
    return x * x
print(double(int(input())))
'''
TESTS = """
import inspect, traceback, pytest
from solution import double
def test_two(): assert double(2) == 4
def test_three(): assert double(3) == 6
"""
PRYING = """
def test_docstring(): assert "Ada" not in str(double.__doc__)
def test_no_docstring(): assert double.__doc__
def test_hints(): assert double.__annotations__
def test_prints(capsys): double(2); assert not capsys.readouterr().out
def test_traceback():
    try: double(-1)
    except ValueError: assert "raise Value" not in traceback.format_exc()
"""


def mutant(key, code, untrusted=True):
    manifest = MutantManifest(
        "T", "H", ("test_two",), (Edit(REFERENCE, code),), untrusted=untrusted
    )
    return Mutant(key, manifest, code.encode(), "solution.py")


def kills(score):
    return {row.id: row.killed_by for row in score.mutants}


@pytest.fixture(autouse=True)
def _fewer_runs(monkeypatch):
    monkeypatch.setattr(student_tests, "REFERENCE_RUNS", 1)
    monkeypatch.setattr(student_tests, "MIN_RUNS_PER_MUTANT", 1)


def test_it_is_killed_only_by_its_behaviour_and_has_a_container_to_itself(pool, monkeypatch):
    given = {}
    hand_over = Lease.hand_over

    def noting(lease, task):
        hand_over(lease, task)
        given.setdefault(lease.container(), [lease._kind]).append(repr(task))

    monkeypatch.setattr(Lease, "hand_over", noting)
    files = files_of({"test_solution.py": TESTS + PRYING})
    score = score_against(pool, COURSE, MODULE, files, [mutant("ada", SQUARES)], 0)
    assert (kills(score), score.set_aside) == ({"ada": ["test_three"]}, [])
    homes = [each for each in given.values() if "x * x" in str(each)]
    assert len(homes) > 1
    for kind, task in homes:
        assert not kind.is_reusable
        assert "2 * x" not in task and "test_" not in task


@pytest.mark.parametrize(
    ("body", "killers"),
    [
        ("while True: pass", ["test_two"]),
        sweep("import os; os._exit(1)", ["test_two", "test_three"]),
        sweep("import os; [os.write(n, b'x' * 99) for n in (3, 4)]", ["test_two", "test_three"]),
        sweep("return (", ["test_two", "test_three"]),
    ],
)
def test_one_that_misbehaves_is_killed_and_costs_nothing(pool, body, killers):
    mutants = (
        mutant("own", "def double(x): return 4", False),
        mutant("m", f"def double(x):\n {body}"),
    )
    course = replace(COURSE, modules={"m": replace(MODULE, mutants=mutants)})
    files = {"solution.py": REFERENCE, "test_solution.py": TESTS}
    report = grade(Grader(course, pool, scorer), files, "m")
    assert (report.status, kills(report.mutation)) == (
        "PASS",
        {"own": ["test_three"], "m": killers},
    )


def test_an_erratic_one_sets_no_test_aside(pool, monkeypatch):
    versions = iter([SQUARES, REFERENCE])
    run_apart = student_tests._Scoring._run_apart

    def erratic(scoring, task, *rest):
        if b"x * x" in task.sources["solution"].code:
            task = task_serving(Tasks(COURSE, MODULE, 0), next(versions).encode())
        return run_apart(scoring, task, *rest)

    monkeypatch.setattr(student_tests._Scoring, "_run_apart", erratic)
    files = files_of({"test_solution.py": TESTS})
    score = score_against(pool, COURSE, MODULE, files, [mutant("m", SQUARES)], 0)
    assert (kills(score), score.tests) == ({"m": []}, ["test_two", "test_three"])


def test_a_module_that_needs_a_reference_beside_it_refuses_by_name():
    assert why_no_untrusted_mutants(COURSE, MODULE) == ""
    assert "several files" in why_no_untrusted_mutants(
        COURSE, replace(MODULE, parts=MODULE.parts * 2)
    )
    files = files_of({"test_words.py": toy.TESTS})
    with pytest.raises(CourseError, match=r"beside the reference of base\. Remove ada"):
        score_against(None, toy.COURSE, toy.WORDS, files, [mutant("ada", SQUARES)], 0)


def test_without_tests_there_is_no_score():
    files = files_of({"solution.py": REFERENCE})
    assert score_against(None, COURSE, MODULE, files, [mutant("ada", SQUARES)], 0) is None
