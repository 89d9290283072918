"""The report itself, as docs/reference.md describes it."""

import msgspec

from grader.reports.graded import Graded


def render(results: list[Graded]) -> str:
    return json_line(results[0].report)


def render_all(results: list[Graded]) -> str:
    return json_line([result.report for result in results])


def json_line(document: object) -> str:
    return msgspec.json.encode(document).decode() + "\n"
