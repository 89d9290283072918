"""Gradescope's `results.json`."""

from grader.grading.report import Report
from grader.reports.formats.json import json_line
from grader.reports.graded import Graded
from grader.reports.platforms import summary, test_rows
from grader.sandbox.host.outcomes import Verdict


def render(results: list[Graded]) -> str:
    return json_line(_document([result.report for result in results]))


def _document(reports: list[Report]) -> dict[str, object]:
    rows = list(test_rows(reports))
    tests = [
        {
            "name": name,
            "score": earned,
            "max_score": test.points,
            "status": "passed" if test.verdict == Verdict.PASSED else "failed",
            "tags": test.kinds,
            "output": text,
        }
        for name, test, earned, text in rows
    ]
    return {
        "score": round(sum(earned for _, _, earned, _ in rows), 6),
        "output": summary(reports),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "tests": tests,
    }
