"""PrairieLearn's `results.json`."""

from grader.grading.report import Report, Status
from grader.reports.formats.json import json_line
from grader.reports.graded import Graded
from grader.reports.platforms import summary, test_rows
from grader.reports.wording import headline
from grader.text import clean


def render(results: list[Graded]) -> str:
    return json_line(_document([result.report for result in results]))


def _document(reports: list[Report]) -> dict[str, object]:
    """A result that is not gradable costs no attempt there, so it shows no verdicts."""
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
        for name, test, earned, text in test_rows(reports)
    ]
    return {
        "gradable": True,
        "score": sum(report.score for report in reports) / len(reports),
        "message": "; ".join(map(headline, reports)),
        "output": summary(reports),
        "tests": tests,
    }


def _causes(report: Report) -> list[str]:
    missing = (f"Send a {d.file} that passes." for d in report.dependencies if d.source == "none")
    return list(filter(None, [report.message, *missing]))
