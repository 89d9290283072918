"""Sentences that the terminal and the pages share."""

from grader.grading.report import Report, Status
from grader.sandbox.outcomes import Verdict


def headline(report: Report) -> str:
    start = f"{report.status} {report.module}"
    if report.status == Status.BLOCKED:
        return f"{start} needs {' and '.join(blocker.module for blocker in report.blocked_on)}"
    if not report.tests:
        return start
    passed = sum(test.verdict == Verdict.PASSED for test in report.tests)
    tests = "visible tests" if report.hidden_tests else "tests"
    assisted = " (assisted)" if report.assisted else ""
    tally = f"{passed} of {len(report.tests)} {tests} passed"
    return f"{start}{assisted}: {tally}, score {report.score:.0%}"


def dependency_lines(report: Report) -> list[str]:
    """What became of each dependency that is not simply the student's own."""
    lines = []
    for used in report.dependencies:
        state = f"is failing. {used.detail}" if used.detail else "is missing."
        if used.source == "none":
            lines.append(f"{used.module} ({used.file}) {state}")
        elif used.source == "reference":
            lines.append(f"The reference stood in for {used.module}, since {used.file} {state}")
        elif used.source == "stored":
            lines.append(f"{used.module} ({used.file}) is the one that passed earlier.")
    return lines


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
