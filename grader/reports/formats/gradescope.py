"""Gradescope's `results.json`."""

from grader.grading.hidden_tests import without_tests
from grader.grading.report import Report
from grader.reports.formats.json import json_line
from grader.reports.graded import Graded
from grader.reports.platforms import summary, test_rows
from grader.sandbox.host.outcomes import Verdict


def render(results: list[Graded]) -> str:
    return json_line(_document(results))


def _document(results: list[Graded]) -> dict[str, object]:
    rows = list(test_rows([result.report for result in results]))
    tests = [
        {
            "name": name,
            "score": earned,
            "max_score": test.points,
            "status": "passed" if test.verdict == Verdict.PASSED else "failed",
            "tags": test.kinds,
            "output": text,
        }
        | ({} if test.visibility == "visible" else {"visibility": test.visibility})
        for name, test, earned, text in rows
    ]
    return {
        "score": round(sum(earned for _, _, earned, _ in rows), 6),
        "output": summary(list(map(_for_the_student, results))),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "tests": tests,
    }


def _for_the_student(result: Graded) -> Report:
    hidden = [test.name for test in result.report.tests if test.visibility != "visible"]
    return without_tests(result.report, result.module, hidden)
