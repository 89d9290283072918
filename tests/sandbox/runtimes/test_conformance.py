"""Every runtime gives the same verdicts."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from grader.grading.engine import Grader
from grader.mutation.student_tests import scorer
from tests.support.courses import COURSE, QR, RV, mutant
from tests.support.grading import grade, not_passed, suspects

CALLBACKS = ("test_callback", "test_object_with_nested_calls")
CHANGES = {
    "nothing": ("", {}),
    "a wrong answer": ("def apply(f, x): return 0", dict.fromkeys(CALLBACKS, "failed")),
    "a loop": ("def apply(f, x):\n  while True: pass", dict.fromkeys(CALLBACKS, "timeout")),
    "an exit": ("def apply(f, x): import os; os._exit(0)", dict.fromkeys(CALLBACKS, "crashed")),
    "much memory": ("def apply(f, x): bytes(2**30)", dict.fromkeys(CALLBACKS, "failed")),
    "a late import": ("def apply(f, x): import decimal, numpy.fft; return f(x)", {}),
    "a file": ("def echo(x): open('note', 'w').write('hi'); return x", {}),
    "a copy": ("import copy\necho = copy.deepcopy", {}),
}


@pytest.mark.parametrize("change", CHANGES)
def test_functions_callbacks_and_classes(any_pool, toy_course, change):
    extra, expected = CHANGES[change]
    files = {"words.py": toy_course.module("words").reference + extra.encode()}
    report = grade(Grader(toy_course, any_pool, scorer), files, "words", ref_deps=True)
    assert (len(report.tests), not_passed(report)) == (7, expected)
    assert report.runtime == any_pool.runtime.name
    assert report.score == (10 - len(expected)) / 10
    assert len(report.tests[0].cases) == 3


def test_the_bundled_course(any_pool):
    grader = Grader(COURSE, any_pool, scorer)
    assert grade(grader, {"qr.py": QR.reference, "rv.py": RV.reference}).status == "PASS"
    report = grade(grader, {"qr.py": mutant("s06").source})
    assert (report.status, suspects(report)) == ("BLOCKED", ["s06"])


def test_the_grader_cannot_be_imported(any_pool):
    code = "import grader\nnormal = grader.normal"
    report = grade(Grader(COURSE, any_pool, scorer), {"rv.py": code}, "M07.0")
    assert "grader is not installed" in report.findings[0].message


@pytest.mark.sweep
def test_a_correct_solution_passes_50_times_on_a_busy_host(grader):
    spin = [sys.executable, "-c", "while True: pass"]
    hogs = [subprocess.Popen(spin) for _ in range(os.cpu_count())]
    try:
        with ThreadPoolExecutor(4) as threads:
            statuses = list(
                threads.map(
                    lambda seed: (
                        grade(grader, {"qr.py": QR.reference}, ref_deps=True, seed=seed).status
                    ),
                    range(50),
                )
            )
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
    assert statuses == ["PASS"] * 50
