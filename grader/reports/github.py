"""A GitHub Actions log: the report as text that the runner ignores, then annotations."""

import os
import secrets
from collections.abc import Iterator

from grader.grading.report import Finding, Status
from grader.reports.graded import Graded
from grader.reports.places import place_of
from grader.reports.plain import failure_text, summary_text
from grader.reports.wording import headline, remarks

_MAX_ANNOTATIONS = 10
"""Of one level in one step. GitHub drops the rest."""

_IN_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_VALUE = _IN_MESSAGE | {":": "%3A", ",": "%2C"}


def github(results: list[Graded]) -> str:
    token = secrets.token_hex(16)
    text = "\n\n".join(summary_text(result.report) for result in results)
    # The token holds off workflow commands, and the bar holds off problem matchers.
    log = [
        f"::stop-commands::{token}",
        *(f"| {line}" for line in text.splitlines()),
        f"::{token}::",
    ]
    annotations = [line for result in results for line in _annotations(result)]
    return "\n".join([*log, *annotations[:_MAX_ANNOTATIONS]]) + "\n"


def _annotations(result: Graded) -> Iterator[str]:
    report = result.report
    findings = report.findings
    if report.status not in (Status.PASS, Status.FAIL):
        findings = [Finding(title=headline(report), message="\n".join(remarks(report))), *findings]
    for finding in findings:
        values = {"title": finding.title}
        if place := place_of(finding, result.module, result.files):
            repository = os.environ.get("GITHUB_WORKSPACE") or "."
            values |= {"file": os.path.relpath(place.path, repository), "line": str(place.line)}
        listed = ",".join(f"{key}={_escaped(text, _IN_VALUE)}" for key, text in values.items())
        level = "notice" if report.status == Status.NOT_STARTED else "error"
        yield f"::{level} {listed}::{_escaped(failure_text(finding, finding.hint), _IN_MESSAGE)}"


def _escaped(text: str, replacements: dict[str, str]) -> str:
    return text.translate(str.maketrans(replacements))
