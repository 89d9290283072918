from dataclasses import replace

from grader.grading.hidden_tests import without_tests
from grader.grading.report import Finding, Location, Matrix
from tests.support.canned import canned
from tests.support.toy import WORDS


def test_a_finding_of_hidden_and_visible_tests_keeps_only_the_visible_ones_evidence():
    report = canned("words_m1")
    from_hidden = Finding(
        title="test_refusal fails",
        message="hidden",
        matrices=[Matrix("input", "hidden", [[1]])],
        tests=["test_refusal", "test_count"],
    ).at([Location("hidden.py", 1)])
    (finding,) = without_tests(
        replace(report, findings=[from_hidden], mutants=[]), WORDS, ["test_refusal"]
    ).findings
    assert (finding.title, finding.message) == (
        "count gives a wrong result",
        report.tests[0].message,
    )
    assert "hidden" not in repr(finding)
