"""From the outcomes of a run to the tests' rows in a report."""

from dataclasses import fields, replace
from typing import Any

from grader.course.model import Module
from grader.grading.matrices import matrices_of
from grader.grading.report import CaseResult, Failure, SetAside, TestResult, locations_of
from grader.sandbox.host.outcomes import Outcome, RunResult
from grader.sandbox.protocol.messages import Evidence


def test_results(module: Module, run: RunResult) -> list[TestResult]:
    results = []
    for test in module.tests:
        outcome, cases = run.outcome(test.name), run.cases.get(test.name, {})
        if outcome.skipped:
            continue
        points = 0 if test.name in run.without_points else test.settings.points
        results.append(
            TestResult(
                **vars(replace(failure_of(outcome), description=test.description)),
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


def skipped_tests(module: Module, run: RunResult) -> list[SetAside]:
    outcomes = {test.name: run.outcome(test.name) for test in module.tests}
    return [SetAside(name, each.message) for name, each in outcomes.items() if each.skipped]


def failure_of(outcome: Outcome) -> Failure:
    evidence = outcome.evidence or Evidence()
    return Failure(
        message=outcome.message,
        code=evidence.code,
        expected=evidence.expected,
        actual=evidence.actual,
        traceback=outcome.traceback,
        printed=outcome.printed,
        matrices=matrices_of(evidence),
        symptoms=list(evidence.symptoms),
    ).at(locations_of(outcome.frames))


def fields_of(failure: Failure) -> dict[str, Any]:
    return {field.name: getattr(failure, field.name) for field in fields(Failure)}
