"""Takes out of a report what a policy keeps from its reader."""

from collections.abc import Collection
from dataclasses import replace

from grader.grading.report import Report


def without_verdicts(report: Report) -> Report:
    note = "Attempts are limited and this one was free, so it shows no verdicts."
    return replace(
        report,
        score=0.0,
        findings=[],
        tests=[],
        skipped=[],
        mutants=[],
        mutation=None,
        violations=[],
        printed_at_import="",
        figures=[],
        notes=[note],
    )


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
    return replace(report, dependencies=dependencies, file=None, line=None, cell=None)
