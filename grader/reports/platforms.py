"""The results files of Gradescope and PrairieLearn."""

from collections.abc import Iterator

from grader.grading.report import Report, Status, TestResult
from grader.reports.plain import summary_text, test_text
from grader.reports.wording import headline
from grader.sandbox.guest.text import clean
from grader.sandbox.outcomes import Verdict

# PrairieLearn refuses more than 1 MiB, and a character takes up to 4 bytes.
_SUMMARY_CHARS = 30_000
_CHARS_FOR_ALL_TESTS = 150_000


def gradescope(reports: list[Report]) -> dict[str, object]:
    tests = [
        {
            "name": name,
            "score": earned,
            "max_score": test.points,
            "status": "passed" if test.verdict == Verdict.PASSED else "failed",
            "tags": test.kinds,
            "output": text,
        }
        for name, test, earned, text in _tests(reports)
    ]
    return {
        "score": round(sum(earned for _, _, earned, _ in _tests(reports)), 6),
        "output": _summary(reports),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "tests": tests,
    }


def prairielearn(reports: list[Report]) -> dict[str, object]:
    """What is not gradable costs no attempt there, so it shows no verdicts."""
    if free := [report for report in reports if report.status not in (Status.PASS, Status.FAIL)]:
        causes = ["\n".join([headline(report), *_causes(report)]) for report in free]
        return {"gradable": False, "format_errors": [clean(cause) for cause in causes]}
    tests = [
        {
            "name": name,
            "description": test.description[:200],
            "points": earned,
            "max_points": test.points,
            "output": text,
        }
        for name, test, earned, text in _tests(reports)
    ]
    return {
        "gradable": True,
        "score": sum(report.score for report in reports) / len(reports),
        "message": "; ".join(map(headline, reports)),
        "output": _summary(reports),
        "tests": tests,
    }


def _causes(report: Report) -> list[str]:
    missing = (f"Send a {d.file} that passes." for d in report.dependencies if d.source == "none")
    return list(filter(None, [report.message, *missing]))


def _summary(reports: list[Report]) -> str:
    return clean("\n\n".join(map(summary_text, reports)), _SUMMARY_CHARS)


def _tests(reports: list[Report]) -> Iterator[tuple[str, TestResult, float, str]]:
    """Each test with its name, the points that it earned, and its text."""
    count = sum(len(report.tests) for report in reports)
    for report in reports:
        for test in report.tests:
            name = f"{report.module} {test.name}" if len(reports) > 1 else test.name
            earns = test.verdict == Verdict.PASSED and not (report.violations or report.blocked_on)
            text = clean(test_text(report, test), max(20, _CHARS_FOR_ALL_TESTS // count))
            yield name, test, test.points if earns else 0, text
