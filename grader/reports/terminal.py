"""The report in a terminal. All of it is `Text`, so a student's words are never read as markup."""

import shutil
import textwrap
from collections.abc import Iterator

from rich.text import Text

from grader.grading.report import Finding, MutationScore, Report, Status
from grader.reports.wording import count, dependency_lines, headline
from grader.sandbox.outcomes import Verdict

_MAX_FINDINGS = 5
_STATUS_STYLES = {Status.PASS: "green", Status.BLOCKED: "yellow", Status.NOT_STARTED: "yellow"}
_VERDICT_STYLES = {Verdict.PASSED: "green", Verdict.BLOCKED: "yellow"}


def report_lines(report: Report) -> Iterator[Text]:
    return _Layout(max(40, min(shutil.get_terminal_size((100, 0)).columns, 100))).report(report)


class _Layout:
    def __init__(self, width: int) -> None:
        self._width = width

    def report(self, report: Report) -> Iterator[Text]:
        verdict = Text(headline(report), f"bold {_STATUS_STYLES.get(report.status, 'red')}")
        yield verdict
        for sentence in (report.message, *dependency_lines(report)):
            yield from self._prose(sentence)
        if report.blocked_on:
            yield from self._prose(
                "Pass that first, or add --ref-deps to go on with the reference."
            )
        for note in report.notes:
            yield from self._prose(f"Note: {note}", style="dim")
        if report.runtime == "process":
            yield from self._prose("Note: this ran without a container (process).", style="dim")
        for number, finding in enumerate(report.findings[:_MAX_FINDINGS], 1):
            yield from self._finding(number, finding)
        if report.tests:
            yield from self._tests(report)
            if report.mutation:
                yield from self._mutation(report.mutation)
            yield Text()
            yield verdict

    def _finding(self, number: int, finding: Finding) -> Iterator[Text]:
        facts = [finding.mutant, finding.tests and count(len(finding.tests), "failed test")]
        aside = ", ".join(fact for fact in facts if fact)
        yield Text()
        yield Text.assemble(
            (f"{number}. {finding.title}", "bold"), (aside and f"  ({aside})", "dim")
        )
        yield from self._prose(finding.message, indent=3)
        yield from self._prose(finding.hint and f"Hint: {finding.hint}", indent=3, style="cyan")
        for label, block in (
            ("Try it", finding.code),
            ("Expected", finding.expected),
            ("Actual", finding.actual),
            ("Traceback", finding.traceback),
            ("Your code printed", finding.printed),
        ):
            if block.strip():
                yield Text(f"\n   {label}:", "dim")
                yield Text(textwrap.indent(block.rstrip(), " " * 5))

    def _tests(self, report: Report) -> Iterator[Text]:
        causes = {test: n for n, f in enumerate(report.findings, 1) for test in f.tests}
        width = max(len(test.name) for test in report.tests)
        yield Text("\nTests", "bold")
        for test in report.tests:
            cause = causes.get(test.name, _MAX_FINDINGS + 1)
            aside = ", ".join([*test.kinds, *(["extended"] if test.extended else [])])
            yield Text.assemble(
                (f"  {test.verdict:8}", _VERDICT_STYLES.get(test.verdict, "red")),
                f"{test.name:{width}}  ",
                (f"see {cause}" if cause <= _MAX_FINDINGS else aside, "dim"),
            )
            if cause > _MAX_FINDINGS and test.verdict != Verdict.BLOCKED:
                yield from self._prose(test.message, indent=10)
        if report.mutants:
            yield Text("\nKnown mistakes", "bold")
        for verdict in ("suspected", "unknown", "clear"):
            if ids := [mutant.id for mutant in report.mutants if mutant.verdict == verdict]:
                yield from self._prose(f"{verdict}: {' '.join(ids)}", indent=2)

    def _mutation(self, score: MutationScore) -> Iterator[Text]:
        yield Text(f"\nYour tests kill {score.killed} of {count(score.total, 'mutant')}", "bold")
        yield from self._prose(score.message, indent=2)
        for mutant in score.mutants if score.tests else ():
            detail = f"by {', '.join(mutant.killed_by)}" if mutant.killed_by else mutant.nudge
            style = "" if mutant.killed_by else "yellow"
            yield from self._prose(f"{mutant.id} {mutant.verdict}: {detail}", 2, style)
        for test in score.set_aside:
            yield from self._prose(f"{test.name} was set aside. {test.reason}", 2, "dim")

    def _prose(self, text: str, indent: int = 0, style: str = "") -> Iterator[Text]:
        for paragraph in text.splitlines():
            for line in textwrap.wrap(paragraph, self._width - indent, break_on_hyphens=False):
                yield Text(" " * indent + line, style)
