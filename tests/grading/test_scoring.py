from dataclasses import replace

import pytest

from grader.grading.report import Finding, Status
from grader.grading.scoring import points_awarded, scored
from grader.submission.static_analysis import Violation
from tests.support.canned import canned

SUSPICION = Finding(title="A mistake that no test fails on", mutant="m1")


@pytest.mark.parametrize(
    ("name", "changes", "status", "score", "awarded"),
    [
        ("words", {}, "PASS", 1, 10),
        ("words", {"findings": [SUSPICION]}, "PASS", 1, 10),
        ("words_untested", {}, "FAIL", 1, 10),
        ("words_m1", {}, "FAIL", 0.6, 6),
        ("words_m1", {"violations": [Violation("eval", 1)]}, "FAIL", 0, 0),
        ("words_blocked", {}, "BLOCKED", 0.5, 0),
    ],
)
def test_score_status_and_points_follow_from_the_verdicts(name, changes, status, score, awarded):
    report = scored(replace(canned(name), status=Status.ERROR, score=-1, **changes))
    assert (report.status, report.score) == (status, score)
    assert sum(points_awarded(report, test) for test in report.tests) == awarded


def test_a_test_that_only_informs_changes_nothing():
    report = canned("words")
    failed = replace(report.tests[0], name="inputs", verdict="failed", points=0, informs=True)
    finding = Finding(title="It differs", tests=["inputs"])
    report = scored(replace(report, tests=[*report.tests, failed], findings=[finding]))
    assert (report.status, report.score) == ("PASS", 1)
    assert scored(replace(report, findings=[finding, Finding(title="No tests")])).status == "FAIL"


def test_tests_that_are_worth_nothing_score_zero():
    report = canned("base")
    assert scored(replace(report, tests=[replace(report.tests[0], points=0)])).score == 0


def test_the_exit_codes_are_those_of_the_reference():
    assert {status: status.exit_code for status in Status} == {
        "PASS": 0,
        "FAIL": 1,
        "NOT_STARTED": 2,
        "BLOCKED": 3,
        "INVALID": 4,
        "ERROR": 5,
    }
