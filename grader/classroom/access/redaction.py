"""Takes out of a report what its reader may not see."""

from collections.abc import Collection
from dataclasses import fields, replace

from grader.grading.report import Failure, Finding, Report, TestResult
from grader.grading.scoring import scored


def without_verdicts(report: Report) -> Report:
    note = "Attempts are limited and this one was free, so it shows no verdicts."
    return replace(
        report,
        score=0.0,
        findings=[],
        tests=[],
        mutants=[],
        mutation=None,
        violations=[],
        printed_at_import="",
        notes=[note],
    )


def without_tests(report: Report, hidden: Collection[str]) -> Report:
    """The report as if the hidden tests had not run, in its status, score and diagnosis too."""
    shown = {test.name: test for test in report.tests if test.name not in hidden}
    if len(shown) == len(report.tests):
        return report
    findings = [kept for finding in report.findings if (kept := _within(finding, shown))]
    visible = replace(
        report,
        findings=findings,
        tests=list(shown.values()),
        mutants=[row for row in report.mutants if any(row.id == f.mutant for f in findings)],
        hidden_tests=len(report.tests) - len(shown),
    )
    return scored(visible)


def without_details_of(report: Report, modules: Collection[str]) -> Report:
    """Hide why these dependencies fail, since that is a verdict on a module of its own."""
    dependencies = [
        replace(used, detail="Submit it by itself to see why.")
        if used.module in modules and used.detail and used.source != "stored"
        else used
        for used in report.dependencies
    ]
    if dependencies == report.dependencies:
        return report
    return replace(report, dependencies=dependencies, file=None, line=None)


def _within(finding: Finding, shown: dict[str, TestResult]) -> Finding | None:
    tests = [name for name in finding.tests if name in shown]
    if not tests:
        return None if finding.tests or finding.mutant else finding
    if finding.mutant or tests == finding.tests:
        return replace(finding, tests=tests)
    # The finding's title and evidence may be a hidden test's.
    failure = {field.name: getattr(shown[tests[0]], field.name) for field in fields(Failure)}
    return replace(finding, **failure, title=f"{tests[0]} did not pass", tests=tests)
