"""Parts of a report as plain text, for the formats that embed text."""

import textwrap

from grader.grading.report import Failure, Finding, Report, TestResult
from grader.reports.wording import about_the_test, evidence, headline, mutation_lines, remarks


def failure_text(failure: Failure, hint: str = "") -> str:
    blocks = [f"{label}:\n{textwrap.indent(block, '    ')}" for label, block in evidence(failure)]
    words = [failure.message, about_the_test(failure), hint and f"Hint: {hint}"]
    return "\n\n".join(filter(None, [*words, *blocks]))


def finding_text(finding: Finding) -> str:
    return f"{finding.title}\n{failure_text(finding, finding.hint)}"


def test_text(report: Report, test: TestResult) -> str:
    causes = [f"Cause: {f.title}" for f in report.findings if f.mutant and test.name in f.tests]
    return "\n".join([*causes, failure_text(test)])


def summary_text(report: Report) -> str:
    """All of a report but its table of tests."""
    parts = ["\n".join([headline(report), *remarks(report)])]
    parts += [f"{n}. {finding_text(finding)}" for n, finding in enumerate(report.findings, 1)]
    parts += ["\n".join(mutation_lines(report.mutation))] if report.mutation else []
    return "\n\n".join(parts)
