"""Reports as GitHub-flavoured Markdown, in which a student's words stay text."""

import re
from collections.abc import Iterator

from grader.grading.report import Report
from grader.reports.graded import Graded
from grader.reports.wording import (
    MAX_FINDINGS,
    about_the_test,
    evidence,
    headline,
    mutation_lines,
    remarks,
)

# GitHub drops a job summary of more than 1 MiB.
_MAX_BYTES = 1_000_000


def render(results: list[Graded]) -> str:
    blocks: list[str] = []
    for result in results:
        room = _MAX_BYTES // len(results)
        for block in _blocks(result.report):
            if (room := room - len(block.encode()) - 2) < 0:
                blocks.append("The rest is too long to show.")
                break
            blocks.append(block)
    return "\n\n".join(blocks) + "\n"


def _blocks(report: Report) -> Iterator[str]:
    yield f"## {_text(headline(report))}"
    yield from map(_text, remarks(report))
    for number, finding in enumerate(report.findings[:MAX_FINDINGS], 1):
        yield f"### {number}. {_text(finding.title)}"
        yield _text(finding.message)
        if finding.description:
            yield _text(about_the_test(finding))
        if finding.hint:
            yield f"**Hint:** {_text(finding.hint)}"
        for label, block in evidence(finding):
            fence = "`" * (1 + max([2, *map(len, re.findall("`+", block))]))
            yield f"{label}:\n\n{fence}\n{block}\n{fence}"
    if report.tests:
        rows = (f"| {test.verdict} | {_text(test.name)} |" for test in report.counting_tests)
        yield "\n".join(["| Verdict | Test |", "|---|---|", *rows])
    if report.mutation:
        title, *details = map(_text, mutation_lines(report.mutation))
        yield f"### {title}"
        yield "\n".join(f"- {detail}" for detail in details)


def _text(words: str) -> str:
    """The words on one line, with whatever could start markup, a link or a list escaped."""
    markup = r"[\\`*\[\]<>&|~$@#!]|\b_|_\b|:(?=\S)|(?<=www)\.|^[-+=]"
    escaped = re.sub(markup, r"\\\g<0>", " ".join(words.split()))
    return re.sub(r"^(\d+)([.)])", r"\1\\\2", escaped)
