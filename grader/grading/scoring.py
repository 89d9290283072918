"""From verdicts to points, a score and a status. Nothing else works these out."""

from dataclasses import replace

from grader.course.model import Module
from grader.grading.percent import percent
from grader.grading.report import MutationScore, Report, Status, TestResult
from grader.sandbox.host.outcomes import Verdict

MISSED_BAR = "Your tests do not meet the bar"
"""The title of that finding, by which stored reports are read too."""


def points_earned(report: Report, test: TestResult) -> float:
    earned = test.points if test.verdict == Verdict.PASSED else test.partial_points
    return 0 if report.violations else earned


def points_awarded(report: Report, test: TestResult) -> float:
    """The points that count towards a grade. A BLOCKED report has a score, but awards none."""
    return 0 if report.blocked_on else points_earned(report, test)


def scored(report: Report) -> Report:
    """The report with the score and the status that follow from its tests and findings."""
    possible = sum(test.points for test in report.tests)
    earned = sum(points_earned(report, test) for test in report.tests)
    return replace(report, score=earned / possible if possible else 0.0, status=_status(report))


def _status(report: Report) -> Status:
    if report.blocked_on:
        return Status.BLOCKED
    informing = {test.name for test in report.tests if test.informs}
    all_passed = all(test.verdict == Verdict.PASSED or test.informs for test in report.tests)
    # A suspected mutant alone fails nobody. A forbidden name or a missed bar does.
    only_suspicions = all(
        finding.mutant or (finding.tests and informing.issuperset(finding.tests))
        for finding in report.findings
    )
    return Status.PASS if all_passed and only_suspicions else Status.FAIL


def kills_below_the_bar(report: Report) -> float | None:
    """The share of the mutants that the student's tests kill, if they miss the bar."""
    if not any(finding.title == MISSED_BAR for finding in report.findings):
        return None
    return report.mutation.score if report.mutation else 0.0


def missed_bar(module: Module, score: MutationScore | None) -> str:
    """Why the student's tests miss the module's bar. Empty if they meet it, or it has none."""
    settings = module.manifest.mutation
    if not settings.is_set:
        return ""
    if score is None:
        return f"This module also asks for your tests: send {module.test_file_name}."
    if alive := [m.id for m in score.mutants if m.id in settings.required and not m.killed_by]:
        return f"Your tests must kill {', '.join(alive)}."
    if score.score < settings.bar:
        killed, bar = percent(score.score, settings.bar), percent(settings.bar)
        return f"Your tests kill {killed} of the mutants. The bar is {bar}."
    return ""
