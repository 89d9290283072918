from dataclasses import replace

import pytest

from grader.grading import report as reports
from grader.grading.feedback.signatures import groups, signature
from grader.sandbox.host.outcomes import Verdict
from tests.support.canned import canned


def failure(name="test_a", verdict=Verdict.FAILED, **facts):
    return reports.TestResult(name=name, kinds=[], verdict=verdict, seconds=0, **facts)


def report_of(*tests):
    return replace(canned("base_wrong"), tests=list(tests))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"message": "x is 1", "line": 3, "printed": "hi"}, {"message": "y is 1", "line": 9}),
        ({"actual": "0.30000000000000004"}, {"actual": "0.3"}),
        ({"actual": "[-1.2e-17, 2.0]"}, {"actual": "[0.0, 1.99999999999]"}),
        ({"actual": "[[ 1.  , -0.  ]]"}, {"actual": "[[1.00000000e+00, 3.00000000e-16]]"}),
        ({"raised": "NameError", "actual": "'x'"}, {"raised": "NameError", "actual": "'y'"}),
    ],
)
def test_spelling_and_rounding_make_no_difference(one, other):
    assert signature([failure(**one)]) == signature([failure(**other)])


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"actual": "0.31"}, {"actual": "0.3"}),
        ({"actual": "1"}, {"actual": "1.0"}),
        ({"actual": "10000001"}, {"actual": "10000002"}),
        ({"actual": "'costs 3.10'"}, {"actual": "'costs 3.1'"}),
        ({"code": "f(1)"}, {"code": "f(2)"}),
        ({"raised": "KeyError"}, {"raised": "IndexError"}),
        ({"verdict": Verdict.TIMEOUT}, {"verdict": Verdict.CRASHED}),
        ({"cases": [reports.CaseResult("2", Verdict.FAILED)]}, {}),
    ],
)
def test_behaviour_does(one, other):
    assert signature([failure(**one)]) != signature([failure(**other)])


def test_groups_come_largest_first_each_with_its_smallest_call():
    common = [failure("a"), failure("b", code="f([1, 2])"), failure("c", code="f([])", actual="0")]
    found = groups(
        {
            "rare": report_of(failure(code="f([])")),
            "first": report_of(*common),
            "second": report_of(*common, failure("generated", informs=True)),
            "right": canned("base"),
            "right on what counts": report_of(failure("generated", informs=True)),
            "blocked": canned("words_blocked"),
        }
    )
    assert [group.members for group in found] == [["first", "second"], ["rare"]]
    assert found[0].example == common[2]
