"""Groups failed tests into findings: the few things that the student has to mend."""

from dataclasses import replace

from grader.course.model import Module
from grader.grading.feedback.causes import by_cause
from grader.grading.feedback.diagnosis import Suspect
from grader.grading.feedback.known_mistakes import known_mistakes, known_mistakes_again, worst_first
from grader.grading.report import (
    Finding,
    Location,
    Report,
    TestResult,
)
from grader.grading.results import failure_of, test_results
from grader.sandbox.host.outcomes import RunResult, Verdict
from grader.submission.static_analysis import Violation

_FORBIDDEN = "A forbidden function is used, which makes the score 0"
NO_IMPORT = " cannot be imported"


def findings(
    module: Module,
    run: RunResult,
    suspects: list[Suspect],
    violations: list[Violation],
    tests: list[TestResult] | None = None,
) -> list[Finding]:
    failed = _failed(tests or test_results(module, run))
    if run.stopped and run.stopped_at_import and not run.collected:
        title = ("Your code" if module.parts[1:] else module.file_name) + NO_IMPORT
        no_import = Finding(**vars(failure_of(run.stopped)), title=title, tests=list(failed))
        return [*_forbidden(violations), no_import]
    known = known_mistakes(module, failed, suspects)
    return _forbidden(violations) + worst_first(module, known + _others(failed, known))


def findings_again(module: Module | None, report: Report) -> list[Finding]:
    """The findings of a report from which tests, mutants or violations were taken out."""
    failed = _failed(report.tests)
    of_no_test = [f for f in report.findings if not (f.tests or f.mutant or f.title == _FORBIDDEN)]
    found = [replace(f, tests=list(failed)) for f in report.findings if f.title.endswith(NO_IMPORT)]
    if not found:
        known = known_mistakes_again(module, failed, report) if module else []
        found = worst_first(module, known + _others(failed, known))
    return [*_forbidden(report.violations), *found, *of_no_test]


def _others(failed: dict[str, TestResult], known: list[Finding]) -> list[Finding]:
    accounted = {name for finding in known for name in finding.tests}
    return by_cause([test for name, test in failed.items() if name not in accounted])


def _failed(tests: list[TestResult]) -> dict[str, TestResult]:
    return {t.name: t for t in tests if t.verdict not in (Verdict.PASSED, Verdict.BLOCKED)}


def _forbidden(violations: list[Violation]) -> list[Finding]:
    finding = Finding(
        title=_FORBIDDEN,
        message="\n".join(
            f"{v.file}, {f'cell {v.cell}, ' if v.cell else ''}line {v.line}: {v.name}"
            for v in violations
        ),
        hint="This module is about building that yourself. You may compare with it in code that "
        "the graded functions do not call.",
    )
    return (
        [finding.at([Location(v.file, v.line, v.cell) for v in violations])] if violations else []
    )
