"""The one limit of a submission, and the time that is not the student's, in real containers."""

import contextlib
import os
import subprocess
import sys
from dataclasses import replace

import pytest
from msgspec import structs

from grader.grading import engine
from grader.grading.engine import Grader
from grader.grading.tasks import submission_seconds
from grader.mutation.student_tests import scorer
from grader.sandbox.host import clock
from tests.support.grading import grade, verdicts
from tests.support.toy import BASE, COURSE, TESTS, WORDS

DAWDLES = b"""
import time
def split(text):
    while True:
        sum(range(50_000)); time.sleep(0.1)
"""
OVERRUN = "The submission had used its 1 s."


@pytest.fixture
def hurried(pool, monkeypatch):
    monkeypatch.setattr(engine, "submission_seconds", lambda course, module: 1)
    return Grader(COURSE, pool, scorer)


def test_the_limit_follows_the_slowest_module_that_is_graded():
    slow = replace(
        COURSE.module("base"),
        manifest=structs.replace(COURSE.module("base").manifest, cpu_seconds=5),
    )
    assert submission_seconds(COURSE, WORDS) == 120
    assert submission_seconds(replace(COURSE, modules={"base": slow, "words": WORDS}), WORDS) == 300


def test_a_dependency_that_dawdles_uses_the_time_of_the_solution_and_its_tests(hurried):
    files = {"words.py": WORDS.reference, "base.py": DAWDLES, "test_words.py": TESTS}
    report = grade(hurried, files, "words", ref_deps=True)
    assert (report.status, set(verdicts(report).values())) == ("FAIL", {"timeout"})
    assert report.findings[0].title == "Your code ran out of time"
    for text in (report.dependencies[0].detail, report.tests[0].message, report.mutation.message):
        assert OVERRUN in text


def test_an_import_that_dawdles_ends_within_the_limit(hurried):
    report = grade(hurried, {"base.py": DAWDLES + b"split('')"}, "base")
    assert verdicts(report) == {"test_split": "timeout"} and OVERRUN in report.tests[0].message


@pytest.mark.exhaustive
def test_on_a_crowded_machine_correct_work_passes(any_pool, monkeypatch):
    """It gets a small share of a core, where its limit allows for a third."""
    monkeypatch.setattr(clock, "WALL_PER_CPU_SECOND", 1)
    works = (
        BASE
        + b"""
import time
def split(text):
    start = time.process_time()
    while time.process_time() < start + 0.6: pass
    return text.split()
"""
    )
    with contextlib.ExitStack() as stack:
        for _ in range(6 * len(os.sched_getaffinity(0))):
            # Linux may share the cores out by session, and each container has one.
            busy = subprocess.Popen(
                [sys.executable, "-Sc", "while True: pass"], start_new_session=True
            )
            stack.enter_context(busy)
            stack.callback(busy.kill)
        report = grade(Grader(COURSE, any_pool, scorer), {"base.py": works}, "base")
    assert report.status == "PASS", report.tests
    assert report.tests[0].seconds > 2, "the machine was not crowded"
