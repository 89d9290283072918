"""The report in a terminal. All of it is `Text`, so a student's words are never read as markup."""

import shutil
import textwrap
from collections.abc import Iterator

from rich.text import Text

from grader.grading.report import Finding, MutationScore, Report, Status
from grader.reports.graded import Graded
from grader.reports.wording import (
    MAX_FINDINGS,
    about_the_test,
    count,
    evidence,
    headline,
    mutation_lines,
    remarks,
)
from grader.sandbox.host.outcomes import Verdict

_STATUS_STYLES = {Status.PASS: "green", Status.BLOCKED: "yellow", Status.NOT_STARTED: "yellow"}
_VERDICT_STYLES = {Verdict.PASSED: "green", Verdict.BLOCKED: "yellow"}


def render(results: list[Graded]) -> Iterator[Text]:
    report = results[0].report
    layout = _Layout()
    yield from layout.summary(report)
    if report.tests:
        yield from layout.tests(report)
        if report.mutation:
            yield from layout.mutation(report.mutation)
        yield Text()
        yield _headline(report)


def render_all(results: list[Graded]) -> Iterator[Text]:
    """What there is to mend in each module, then a line for each."""
    reports = [result.report for result in results]
    layout = _Layout()
    for report in reports:
        if report.status not in (Status.PASS, Status.NOT_STARTED):
            yield from layout.summary(report)
            yield Text()
    yield from map(_headline, reports)


def _headline(report: Report) -> Text:
    return Text(headline(report), f"bold {_STATUS_STYLES.get(report.status, 'red')}")


class _Layout:
    def __init__(self) -> None:
        self._width = max(40, min(shutil.get_terminal_size((100, 0)).columns, 100))

    def summary(self, report: Report) -> Iterator[Text]:
        yield _headline(report)
        for remark in remarks(report):
            yield from self._prose(remark, style="dim" if remark.startswith("Note: ") else "")
        for number, finding in enumerate(report.findings[:MAX_FINDINGS], 1):
            yield from self._finding(number, finding, report.failed_with(finding))

    def _finding(self, number: int, finding: Finding, failed: list[str]) -> Iterator[Text]:
        facts = [finding.mutant, failed and count(len(failed), "failed test")]
        aside = ", ".join(fact for fact in facts if fact)
        yield Text()
        yield Text.assemble(
            (f"{number}. {finding.title}", "bold"), (aside and f"  ({aside})", "dim")
        )
        yield from self._prose(finding.message, indent=3)
        yield from self._prose(about_the_test(finding), indent=3, style="dim")
        yield from self._prose(finding.hint and f"Hint: {finding.hint}", indent=3, style="cyan")
        for label, block in evidence(finding):
            yield Text(f"\n   {label}:", "dim")
            yield Text(textwrap.indent(block, " " * 5))

    def tests(self, report: Report) -> Iterator[Text]:
        causes = {test: n for n, f in enumerate(report.findings, 1) for test in f.tests}
        width = max(len(test.name) for test in report.counting_tests)
        yield Text("\nTests", "bold")
        for test in report.counting_tests:
            cause = causes.get(test.name, MAX_FINDINGS + 1)
            aside = ", ".join([*test.kinds, *(["extended"] if test.extended else [])])
            row = Text.assemble(
                (f"  {test.verdict:8}", _VERDICT_STYLES.get(test.verdict, "red")),
                f"{test.name:{width}}  ",
                (f"see {cause}" if cause <= MAX_FINDINGS else aside, "dim"),
            )
            row.rstrip()
            yield row
            if cause > MAX_FINDINGS and test.verdict != Verdict.BLOCKED:
                yield from self._prose(test.message, indent=10)
        if report.mutants:
            yield Text("\nKnown mistakes", "bold")
        for verdict in ("suspected", "unknown", "clear"):
            if ids := [mutant.id for mutant in report.mutants if mutant.verdict == verdict]:
                yield from self._prose(f"{verdict}: {' '.join(ids)}", indent=2)

    def mutation(self, score: MutationScore) -> Iterator[Text]:
        title, *details = mutation_lines(score)
        yield Text(f"\n{title}", "bold")
        for detail in details:
            yield from self._prose(detail, 2, "yellow" if " survived: " in detail else "")

    def _prose(self, text: str, indent: int = 0, style: str = "") -> Iterator[Text]:
        for paragraph in text.splitlines():
            for line in textwrap.wrap(paragraph, self._width - indent, break_on_hyphens=False):
                yield Text(" " * indent + line, style)
