"""Takes hidden tests out of a report, with all that follows from them."""

from collections.abc import Collection
from dataclasses import replace

from grader.course.model import Module
from grader.grading.feedback.diagnosis import recognised, row_of
from grader.grading.feedback.findings import findings_again
from grader.grading.feedback.known_mistakes import as_tests_show
from grader.grading.report import Report, TestResult
from grader.grading.scoring import scored
from grader.sandbox.host.outcomes import Verdict


def without_tests(report: Report, module: Module | None, hidden: Collection[str]) -> Report:
    """The report as if the hidden tests had not run: all of it is worked out from the others."""
    counted = [test for test in report.tests if test.name in hidden and not test.informs]
    if counted:
        # Generated inputs may be the very ones that a hidden test tries.
        hidden = {*hidden, *(test.name for test in report.tests if test.informs)}
    shown = {test.name: _timeless(test) for test in report.tests if test.name not in hidden}
    report = replace(report, skipped=[test for test in report.skipped if test.name not in hidden])
    if len(shown) == len(report.tests):
        return report
    named = _may_be_named(module, shown) if module else set()
    hidden_notes = {note for test in report.tests for note in test.notes}
    hidden_notes -= {note for test in shown.values() for note in test.notes}
    rows = [
        replace(row, passes=[name for name in row.passes if name in shown])
        for row in report.mutants
        if row.id in named and row.verdict == "suspected"
    ]
    listed = recognised(module, shown) if module else []
    rows += [row_of(each.mutant, "suspected") for each in listed if each.mutant.id not in named]
    visible = replace(
        report,
        tests=_without_memories(list(shown.values())) if counted else list(shown.values()),
        mutants=rows,
        figures=[f for f in report.figures if {f.test, *f.earlier_tests}.isdisjoint(hidden)],
        notes=[note for note in report.notes if note not in hidden_notes],
        violations=[
            replace(violation, tests=tests)
            for violation in report.violations
            if (tests := tuple(filter(shown.__contains__, violation.tests))) or not violation.tests
        ],
        hidden_tests=len(counted),
    )
    return scored(replace(visible, findings=findings_again(module, visible)))


def _may_be_named(module: Module, shown: dict[str, TestResult]) -> set[str]:
    """The known mistakes that belong to visible tests alone, and that one of those shows.

    One that a hidden mistake can explain is left out too, or its absence would tell of that one.
    """
    hidden = [m for m in module.mutants if not set(m.manifest.killed_by) <= set(shown)]
    withheld = {m.id for m in hidden}
    withheld |= {other for m in hidden for w in m.manifest.witnesses for other in w.explains}
    return {
        mutant.id
        for mutant in module.mutants
        if mutant.id not in withheld and as_tests_show(mutant, shown).sightings
    }


def _without_memories(tests: list[TestResult]) -> list[TestResult]:
    """What a function that remembers earlier calls gives may hold a hidden test's input."""
    remembering = {test.function for test in tests if test.slip == "state"}
    message = "What this gives depends on earlier calls, so it is not shown."
    return [
        replace(test, message=message, actual="", diff="", printed="", matrices=[], tables=[])
        if test.function in remembering
        else test
        for test in tests
    ]


def _timeless(test: TestResult) -> TestResult:
    """How long a test was given before it was stopped depends on the tests before it."""
    if test.verdict != Verdict.TIMEOUT:
        return test
    return replace(test, message="It ran out of time.", seconds=0.0)
