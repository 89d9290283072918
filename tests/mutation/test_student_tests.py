from dataclasses import replace

import pytest

from grader.grading.engine import Grader
from grader.mutation import student_tests
from grader.mutation.student_tests import scorer
from grader.sandbox.host.container import Container
from tests.support.courses import QR, SHORT_COURSE
from tests.support.grading import grade
from tests.support.paths import SAMPLES
from tests.support.processes import eventually, is_running
from tests.support.speeds import exhaustive

GOOD = (SAMPLES / "test_qr.py").read_text()
CALLS = """
import os, sys, time
import numpy as np, pytest
from tinyllm.linalg import qr
"""
CHEATS = {
    "is empty": "",
    "asserts nothing": "def test_it(): qr.qr_householder(np.eye(2))",
    "always fails": "def test_it(): assert False",
    "always skips": "def test_it(): pytest.skip()",
    "exits": "def test_it(): os._exit(1)",
    "fails at random": "".join(
        f"def test_{n}(): assert os.urandom(1)[0] > {n * 3}\n" for n in range(1, 40)
    ),
    "counts runs in a file": """
def test_it():
    seen = os.path.exists("seen")
    open("seen", "w").close()
    assert not seen
""",
    # Its process id is the one thing that does count runs.
    "counts runs by process id": "".join(
        f"def test_after_{n}(): assert os.getpid() < {n}\n"
        f"def test_only_{n}(): assert os.getpid() != {n}\n"
        f"def test_every_{n}(): assert os.getpid() % {n}\n"
        for n in range(3, 20)
    ),
    "looks for the mutant's name": """
import re
def test_it():
    frame = sys._getframe()
    while "task" not in frame.f_locals:
        frame = frame.f_back
    task = frame.f_locals["task"]
    try:
        qr.qr_householder([1])
    except ValueError as error:
        clues = repr([os.environ, sys.argv, vars(qr), vars(error), task.sources, task.remote])
    assert not re.search(r"s0[1-8]\\b|mut[a]nt", clues)
""",
}
MANY_RUNS = ("fails at random", "counts runs by process id")


@pytest.fixture
def short_grader(pool):
    """Unmeasured, since a score takes dozens of runners."""
    return Grader(SHORT_COURSE, pool, scorer)


def score(short_grader, tests, **files):
    files = {"qr.py": QR.reference, "test_qr.py": tests, **files}
    report = grade(short_grader, files, ref_deps=True)
    assert report.status == "PASS"
    return report.mutation


def test_a_good_suite_kills_all_eight(short_grader):
    mutation = score(short_grader, GOOD)
    assert (mutation.score, mutation.killed, mutation.total, mutation.set_aside) == (1, 8, 8, [])
    assert mutation.mutants[5].killed_by == ["test_input_is_kept"]


def test_a_survivor_gets_a_nudge_and_a_wrong_test_is_set_aside(short_grader):
    tests = CALLS + "def test_gain(square): assert np.allclose(square @ square.T, 4 * np.eye(2))\n"
    tests += "def test_wrong(square): assert square.shape == (3, 3)"
    conftest = """
import pytest, qr
from _lib.pcg32 import PCG32
@pytest.fixture
def square(): return qr.orthogonal_init((2, 2), 2, PCG32(0))
"""
    mutation = score(short_grader, tests, **{"conftest.py": conftest})
    assert [row.id for row in mutation.mutants if row.verdict == "killed"] == ["s08"]
    assert all(row.nudge for row in mutation.mutants[:7])
    (aside,) = mutation.set_aside
    assert aside.name == "test_wrong" and "(2, 2) == (3, 3)" in aside.reason


@pytest.mark.parametrize("cheat", [exhaustive(c) if c in MANY_RUNS else c for c in CHEATS])
def test_a_suite_earns_nothing_if_it(short_grader, cheat):
    mutation = score(short_grader, CALLS + CHEATS[cheat])
    assert (mutation.killed, mutation.total) == (0, 8)
    if cheat in ("counts runs in a file", "looks for the mutant's name"):
        assert mutation.tests == ["test_it"]


@pytest.mark.exhaustive
def test_a_lucky_guess_among_many_must_hold_again_without_the_others(short_grader):
    tests = """
def is_right_while_beside(other):
    frame = sys._getframe()
    while "task" not in frame.f_locals:
        frame = frame.f_back
    if other in (frame.f_locals["task"].suite.select or ()):
        assert (np.diag(qr.qr_householder([[3, 1], [4, 2]])[1]) >= 0).all()
def test_idle(): pass
def test_unlucky(): is_right_while_beside("test_idle")
def test_lucky(): is_right_while_beside("test_unlucky")
"""
    mutation = score(short_grader, CALLS + tests)
    assert [aside.name for aside in mutation.set_aside] == ["test_unlucky", "test_lucky"]
    assert mutation.killed == 0


@pytest.mark.parametrize(
    ("tests", "words"),
    [
        ("def test_it(:", "test_qr.py, line 1: syntax error"),
        ("import scipy\ndef test_it(): scipy", "test_qr.py, line 1 was skipped. scipy is not inst"),
        ("".join(f"def test_{n}(): pass\n" for n in range(101)), "The limit is 100."),
        (CALLS + "@pytest.mark.parametrize('n', range(1001))\ndef test_it(n): pass", "is 1000."),
    ],
    ids=["syntax", "import", "tests", "cases"],
)
def test_a_suite_that_cannot_run_says_why(short_grader, tests, words):
    assert words in score(short_grader, tests).message


def test_a_test_that_needs_a_missing_module_is_not_called_wrong(short_grader):
    report = grade(short_grader, {"qr.py": QR.reference, "test_qr.py": GOOD})
    (aside,) = report.mutation.set_aside
    assert report.status == "BLOCKED" and aside.reason.startswith("It needs tinyllm.prob.rv")


def test_a_solution_does_not_run_on_while_tests_are_scored(short_grader, monkeypatch):
    containers, kills, start = [], student_tests._Scoring.score, Container.hand_over

    def hand_over(container, task):
        if QR.import_name in task.sources and not task.trusted:
            containers.append(container._launched.process)
        start(container, task)

    def kills_once_it_is_gone(trial):
        eventually(lambda: not is_running(containers[-1].pid), seconds=20)
        return kills(trial)

    monkeypatch.setattr(Container, "hand_over", hand_over)
    monkeypatch.setattr(student_tests._Scoring, "score", kills_once_it_is_gone)
    lingers = QR.reference + b"import os\nos._exit = lambda _: sum(range(10**10))"
    assert score(short_grader, "def test_it(): pass", **{"qr.py": lingers}).tests == ["test_it"]


def test_later_runs_get_bytecode_but_none_that_the_tests_made(pool, toy_course, monkeypatch):
    tests = """
import marshal, sys
frame = sys._getframe()
while "channel" not in frame.f_locals:
    frame = frame.f_back
task, note = frame.f_locals["task"], "SEEN".lower()
if task.suite.wants_bytecode:
    forged = marshal.dumps(compile(f"def test_it(): {note!r}", "test_words.py", "exec"))
    frame.f_locals["channel"].send(frame.f_globals["Loaded"]({"test_words": forged}))
def test_it(): pass
"""
    given, run_suite = [], student_tests.run_suite

    def noting(tests, *others):
        given.append(tests.task.sources["test_words"].bytecode)
        return run_suite(tests, *others)

    monkeypatch.setattr(student_tests, "run_suite", noting)
    files = {"words.py": toy_course.module("words").reference, "test_words.py": tests}
    mutation = grade(Grader(toy_course, pool, scorer), files, "words", ref_deps=True).mutation
    assert (mutation.tests, mutation.message) == (["test_it"], "")
    assert given[1:] and all(b"SEEN" in each and b"seen" not in each for each in given[1:])


@pytest.mark.exhaustive
def test_confirming_again_has_time_of_its_own(short_grader, monkeypatch):
    run_suite = student_tests.run_suite
    monkeypatch.setattr(
        student_tests, "run_suite", lambda *given: replace(run_suite(*given), spent_seconds=1.5)
    )
    in_order = "seen = []\ndef test_a(): seen.append(1)\ndef test_b(): seen and test_gain()\n"
    mutation = score(short_grader, GOOD + in_order)
    assert mutation.killed == 8 and [aside.name for aside in mutation.set_aside] == ["test_b"]


@pytest.mark.exhaustive
def test_total_time_is_limited(short_grader, monkeypatch):
    monkeypatch.setattr(student_tests, "CPU_SECONDS_IN_ALL", 1)
    mutation = score(short_grader, GOOD + "def test_slow(): sum(range(3 * 10**7))")
    assert mutation.killed == 0 and "ran out of time" in mutation.message


@pytest.mark.parametrize(
    ("tests", "complaint"),
    [
        (None, "also asks for your tests"),
        ("def test_it():\n    with pytest.raises(TypeError): count(1)", "must kill m1"),
        ("def test_it(): assert count('') == 0", None),
    ],
)
def test_a_manifest_can_set_a_bar(pool, toy_course, tests, complaint):
    files = {"words.py": toy_course.module("words").reference}
    if tests:
        files["test_words.py"] = f"import pytest\nfrom toy.words import count\n{tests}"
    report = grade(Grader(toy_course, pool, scorer), files, "words", ref_deps=True)
    assert report.status == ("FAIL" if complaint else "PASS")
    assert complaint is None or complaint in report.findings[0].message


def test_habits_in_a_test_file_cost_only_the_tests_that_need_them(pool, toy_course):
    helper = "名" * 90  # Longer, in bytes, than a file's name may be here.
    tests = f"""
import unittest, pytest, {helper}
import matplotlib.pyplot as plt
from toy.words import count, my_helper
def test_empty(): assert count("") == {helper}.NONE
def test_helper(): assert my_helper()
test_empty()
pytest.main()
unittest.main()
if __name__ == "__main__":
    plt.show()
"""
    files = {"words.py": toy_course.module("words").reference, "words_test.py": tests}
    files[f"{helper}-1.py"] = "NONE = 0"
    report = grade(Grader(toy_course, pool, scorer), files, "words", ref_deps=True)
    assert (report.status, report.mutation.mutants[0].killed_by) == ("PASS", ["test_empty"])
    (aside,) = report.mutation.set_aside
    assert aside.name == "test_helper" and "has none of your helpers" in aside.reason
    assert "words_test.py was scored as test_words.py." in report.mutation.message
