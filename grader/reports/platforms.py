"""What the results files of Gradescope and PrairieLearn have in common."""

from collections.abc import Iterator

from grader.grading.report import Report, TestResult
from grader.grading.scoring import points_awarded
from grader.reports.plain import summary_text, test_text
from grader.text import clean

# PrairieLearn refuses more than 1 MiB, and a character takes up to 4 bytes.
_SUMMARY_CHARS = 30_000
_CHARS_FOR_ALL_TESTS = 150_000


def summary(reports: list[Report]) -> str:
    return clean("\n\n".join(map(summary_text, reports)), _SUMMARY_CHARS)


def test_rows(reports: list[Report]) -> Iterator[tuple[str, TestResult, float, str]]:
    """Each test with its name, the points that it is awarded, and its text."""
    count = sum(len(report.tests) for report in reports)
    for report in reports:
        for test in report.counting_tests:
            name = f"{report.module} {test.name}" if len(reports) > 1 else test.name
            text = clean(test_text(report, test), max(20, _CHARS_FOR_ALL_TESTS // count))
            yield name, test, points_awarded(report, test), text
