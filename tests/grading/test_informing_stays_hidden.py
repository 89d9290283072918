from dataclasses import replace

from grader.grading.hidden_tests import without_tests
from grader.grading.report import Finding
from tests.support.canned import canned


def with_inputs(verdict):
    report = canned("words")
    test = replace(report.tests[0], name="inputs", verdict=verdict, points=0, informs=True)
    findings = [Finding(title="It differs", tests=["inputs"])] if verdict == "failed" else []
    return replace(report, tests=[*report.tests, test], findings=findings)


def test_an_informing_test_is_hidden_with_any_other(toy_course):
    module, reports = toy_course.module("words"), [with_inputs("failed"), with_inputs("passed")]
    one, other = (without_tests(each, module, ["test_refusal"]) for each in reports)
    assert one == other and one.hidden_tests == 1
    assert without_tests(reports[0], module, []).findings
    assert without_tests(reports[0], module, ["inputs"]).hidden_tests == 0
