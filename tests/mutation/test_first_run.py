"""The first run of a student's tests goes beside the solution's grade, and scores as if after."""

import threading

from grader.course.loading import course_from
from grader.grading.dependencies import StoredPass
from grader.grading.engine import Grader, Request
from grader.grading.tasks import Origins, Tasks
from grader.mutation import student_tests
from grader.mutation.student_tests import scorer
from grader.sandbox.host.clock import SubmissionClock
from tests.support.files import files_of

LOW, HIGH = "def low(): return 1\n", "from low import low\ndef high(): return low() + 1\n"
TESTS = "from low import low\nfrom high import high\ndef test_it(): assert high() == low() + 1\n"
FILES = {
    "low/module.toml": 'title = "M"\nfile = "low.py"',
    "low/python/low.py": LOW,
    "low/test_low.py": "from low import low\ndef test_a(): assert low()",
    "high/module.toml": 'title = "M"\nfile = "high.py"\nneeds = ["low"]\ncpu_seconds = 0.5',
    "high/python/high.py": HIGH,
    "high/test_high.py": "from high import high\ndef test_a(): assert high()",
}
COURSE = course_from({f"reference/{path}": text.encode() for path, text in FILES.items()})
SENT = files_of({"high.py": HIGH, "test_high.py": TESTS})


def test_a_dependencys_slow_demo_is_left_out_for_the_tests_too(pool):
    earlier = StoredPass("x", files_of({"low.py": LOW + "for i in range(10**10):\n    low()\n"}))
    request = Request(COURSE.module("high"), SENT, stored=lambda _: earlier)
    report = Grader(COURSE, pool, scorer).grade(request)
    assert (report.status, report.mutation.tests) == ("PASS", ["test_it"])


def test_the_time_that_the_grade_allows_is_for_the_tests_too(pool, monkeypatch):
    run_suite, has_run = student_tests.run_suite, threading.Event()

    def slow(tests, subject, limits):
        run = run_suite(tests, subject, limits)
        limits.submission.charge(150)
        has_run.set()
        return run

    monkeypatch.setattr(student_tests, "run_suite", slow)
    module, clock = COURSE.module("high"), SubmissionClock(100)
    tasks = Tasks(COURSE, module, 0, Origins(replaced=COURSE.dependencies(module)), clock)
    with scorer(pool, COURSE, module, SENT) as score_tests:
        finish = score_tests(tasks)
        has_run.wait()
        clock.allow(1000)
        assert finish().tests == ["test_it"]
