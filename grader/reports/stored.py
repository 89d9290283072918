"""A report as JSON, the form in which it is stored and sent."""

import re
from dataclasses import replace
from typing import TypeVar

import msgspec

from grader.grading.matrices import matrices_of
from grader.grading.report import Failure, Location, Report, locations_of
from grader.sandbox.protocol.messages import Evidence

F = TypeVar("F", bound=Failure)

_NAMED_LINE = re.compile(r'^(?:  File ")?(.+?)"?, line (\d{1,9})[:,]', re.MULTILINE)


def to_json(report: Report) -> str:
    return msgspec.json.encode(report).decode()


def from_json(text: str) -> Report:
    return from_document(msgspec.json.decode(text))


def from_document(document: dict[str, object]) -> Report:
    report = msgspec.convert(document, Report)
    return report if "line" in document else _upgraded(report)


def _upgraded(report: Report) -> Report:
    """A stored report that has no `line` field holds its lines and matrices only in its text."""
    cause = Failure().at(_named_lines(report.message))
    return replace(
        report,
        file=cause.file,
        line=cause.line,
        findings=list(map(_upgraded_failure, report.findings)),
        tests=list(map(_upgraded_failure, report.tests)),
    )


def _upgraded_failure(failure: F) -> F:
    matrices = matrices_of(Evidence((), failure.code, failure.expected, failure.actual))
    locations = _named_lines(failure.traceback)[::-1] or _named_lines(failure.message)
    return replace(failure, matrices=matrices).at(list(dict.fromkeys(locations)))


def _named_lines(text: str) -> list[Location]:
    return locations_of((path, int(line)) for path, line in _NAMED_LINE.findall(text))
