"""From the outcomes of a run to the tests' rows in a report."""

import re
from dataclasses import fields
from typing import Any

from grader.course.model import Module
from grader.grading.matrices import matrices_of
from grader.grading.report import CaseResult, Failure, SetAside, Table, TestResult, locations_of
from grader.sandbox.host.outcomes import Outcome, RunResult
from grader.sandbox.protocol.messages import INCOMPLETE, Evidence


def test_results(module: Module, run: RunResult) -> list[TestResult]:
    results = []
    for test in module.tests:
        outcome, cases = _smallest_case(run, test.name), run.cases.get(test.name, {})
        if outcome.skipped:
            continue
        points = 0 if test.name in run.without_points else test.settings.points
        results.append(
            TestResult(
                **vars(failure_of(outcome, test.description)),
                name=test.name,
                kinds=list(test.settings.kinds),
                verdict=outcome.verdict,
                seconds=round(sum(case.seconds for case in cases.values()), 4),
                informs=test.informs,
                points=points,
                partial_points=0 if run.passed(test.name) else points * run.share(test.name),
                visibility=test.settings.visibility,
                extended=test.settings.extended,
                cases=[
                    CaseResult(name, case.verdict)
                    for name, case in cases.items()
                    if not case.skipped
                ],
                shared=test.shared and not module.is_in_a_kit,
                notes=sorted(note for note, tests in run.notes.items() if test.name in tests),
            )
        )
    return results


def size_of(code: str) -> tuple[bool, bool, int]:
    """For choosing the failure to show: one that can be pasted, with the smallest input."""
    return not code, code.startswith(INCOMPLETE), len(code)


def _smallest_case(run: RunResult, test: str) -> Outcome:
    """Among the cases that fail as the first one does."""

    def kind(outcome: Outcome) -> tuple[object, ...]:
        found = outcome.evidence or Evidence()
        return outcome.verdict, outcome.skipped, found.symptoms, found.raised, found.slip

    first = run.outcome(test)
    alike = [case for case in run.cases.get(test, {}).values() if kind(case) == kind(first)]
    return min(alike, key=lambda case: size_of((case.evidence or Evidence()).code), default=first)


def skipped_tests(module: Module, run: RunResult) -> list[SetAside]:
    outcomes = {test.name: run.outcome(test.name) for test in module.tests}
    return [SetAside(name, each.message) for name, each in outcomes.items() if each.skipped]


def failure_of(outcome: Outcome, description: str = "") -> Failure:
    evidence = outcome.evidence or Evidence()
    failure = Failure(
        message=outcome.message,
        description=description,
        function=evidence.function,
        calls=list(evidence.calls),
        uses=list(evidence.uses),
        raised=evidence.raised,
        slip=evidence.slip,
        code=evidence.code,
        expected=evidence.expected,
        actual=evidence.actual,
        diff=evidence.diff,
        traceback=outcome.traceback,
        printed=outcome.printed,
        matrices=matrices_of(evidence),
        tables=[Table(each.role, each.name, each.rows) for each in evidence.tables],
        symptoms=list(evidence.symptoms),
    )
    return failure.at(locations_of(outcome.frames)) if outcome.frames else failure


def fields_of(failure: Failure) -> dict[str, Any]:
    return {field.name: getattr(failure, field.name) for field in fields(Failure)}


def exception_of(failure: Failure) -> str:
    """Its class. An older report has that only in the traceback, after the indented frames."""
    named = re.search(r"^[\w.]+", failure.traceback, re.MULTILINE)
    return (failure.raised or (named[0] if named else "")).rpartition(".")[2]
