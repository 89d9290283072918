"""A GitHub Actions log: the report as text that the runner ignores, then annotations."""

import os
import re
import secrets
from collections.abc import Iterator

from grader.grading.report import Finding, Status
from grader.reports.graded import Graded
from grader.reports.plain import failure_text, summary_text
from grader.reports.wording import headline, remarks
from grader.submission.file_names import is_python, stands_for

# GitHub shows only so many annotations of one level in one step.
_MAX_ANNOTATIONS = 10

_IN_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_VALUE = _IN_MESSAGE | {":": "%3A", ",": "%2C"}


def render(results: list[Graded]) -> str:
    token = secrets.token_hex(16)
    text = "\n\n".join(summary_text(result.report) for result in results)
    # The token stops GitHub from reading commands in the text, and the | stops problem matchers.
    log = [
        f"::stop-commands::{token}",
        *(f"| {line}" for line in text.splitlines()),
        f"::{token}::",
    ]
    annotations: dict[str, list[str]] = {"error": [], "notice": []}
    for result in results:
        level = "notice" if result.report.status in (Status.NOT_STARTED, Status.PASS) else "error"
        annotations[level] += _annotations(result, level)
    shown = [line for lines in annotations.values() for line in lines[:_MAX_ANNOTATIONS]]
    return "\n".join([*log, *shown]) + "\n"


def _annotations(result: Graded, level: str) -> Iterator[str]:
    report = result.report
    findings = report.findings
    if report.status not in (Status.PASS, Status.FAIL):
        status = Finding(title=headline(report), message="\n".join(remarks(report)))
        findings = [status.at(report.locations), *findings]
    for finding in findings:
        values = {"title": finding.title}
        if place := _place_on_disk(finding, result):
            path, line = place
            repository = os.environ.get("GITHUB_WORKSPACE") or "."
            values |= {"file": os.path.relpath(path, repository), "line": str(line)}
        listed = ",".join(f"{key}={_escaped(text, _IN_VALUE)}" for key, text in values.items())
        yield f"::{level} {listed}::{_escaped(failure_text(finding, finding.hint), _IN_MESSAGE)}"


def _place_on_disk(finding: Finding, result: Graded) -> tuple[str, int] | None:
    """The finding's line, preferring the module's own file, or else the function at fault."""
    module = result.module
    on_disk = [file for file in result.files if file.origin and is_python(file.name)]
    on_disk.sort(key=lambda file: not file.name.endswith(module.manifest.file))
    on_disk.sort(key=lambda file: not stands_for(file.path.name, module.file_name))
    if not on_disk or finding.cell:
        return None
    main = on_disk[0]
    if len(on_disk) > 1 and not stands_for(main.path.name, module.file_name):
        return None
    for file in on_disk:
        names = {file.path.name, *([module.file_name] if file is main else [])}
        if lines := [each.line for each in finding.locations if each.file in names]:
            return file.origin, min(lines[0], len(file.content.splitlines()) or 1)
    said = " ".join([finding.code, finding.message, *finding.tests])
    at_fault = [name for name in module.manifest.functions if name in said]
    for name in sorted(at_fault, key=said.index):
        for number, line in enumerate(main.content.splitlines(), 1):
            if re.match(rf"(def|class)\s+{re.escape(name)}\b".encode(), line):
                return main.origin, number
    return main.origin, 1


def _escaped(text: str, replacements: dict[str, str]) -> str:
    return text.translate(str.maketrans(replacements))
