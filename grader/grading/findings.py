"""Groups failed tests into findings: the few things that the student has to mend."""

from dataclasses import fields, replace
from typing import Any

from grader.course.model import Module
from grader.grading.diagnosis import Suspect
from grader.grading.matrices import matrices_of
from grader.grading.report import (
    CaseResult,
    Failure,
    Finding,
    Location,
    Report,
    SetAside,
    TestResult,
    locations_of,
)
from grader.sandbox.host.outcomes import Outcome, RunResult, Verdict
from grader.sandbox.protocol.messages import Evidence
from grader.submission.static_analysis import Violation

_FORBIDDEN = "A forbidden function is used, which makes the score 0"
_NO_IMPORT = " cannot be imported"
_TITLES = {
    Verdict.TIMEOUT: ("Your code ran out of time", "Look for a loop that never ends, or a wait."),
    Verdict.CRASHED: ("Your code ended Python", "Functions must return or raise."),
}


def test_results(module: Module, run: RunResult) -> list[TestResult]:
    results = []
    for test in module.tests:
        outcome, cases = run.outcome(test.name), run.cases.get(test.name, {})
        if outcome.skipped:
            continue
        points = 0 if test.name in run.without_points else test.settings.points
        results.append(
            TestResult(
                **vars(_failure(outcome)),
                name=test.name,
                kinds=list(test.settings.kinds),
                verdict=outcome.verdict,
                seconds=round(sum(case.seconds for case in cases.values()), 4),
                description=test.description,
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


def findings(
    module: Module, run: RunResult, suspects: list[Suspect], violations: list[Violation]
) -> list[Finding]:
    failed = _failed(test_results(module, run))
    if run.stopped and run.stopped_at_import and not run.collected:
        title = ("Your code" if module.parts[1:] else module.file_name) + _NO_IMPORT
        no_import = Finding(**vars(_failure(run.stopped)), title=title, tests=list(failed))
        return [*_forbidden(violations), no_import]
    mistakes = [
        Finding(
            **vars(_failure(suspect.outcome)),
            title=suspect.mutant.manifest.title,
            hint=suspect.mutant.manifest.hint,
            mutant=suspect.mutant.id,
        )
        for suspect in suspects
    ]
    explains = {suspect.mutant.id: suspect.explains for suspect in suspects}
    return _forbidden(violations) + _grouped(module, failed, mistakes, explains)


def findings_again(module: Module | None, report: Report) -> list[Finding]:
    """The findings of a report from which tests, mutants or violations were taken out."""
    failed = _failed(report.tests)
    of_no_test = [f for f in report.findings if not (f.tests or f.mutant or f.title == _FORBIDDEN)]
    found = [
        replace(f, tests=list(failed)) for f in report.findings if f.title.endswith(_NO_IMPORT)
    ]
    if not found:
        suspected = {row.id for row in report.mutants}
        killers = {m.id: m.manifest.killed_by for m in module.mutants} if module else {}
        # A witness's evidence could show what only a test that was taken out has found.
        mistakes = [
            replace(finding, **_failure_of(next(failed[t] for t in killers[key] if t in failed)))
            for finding in report.findings
            if (key := finding.mutant) and key in suspected
        ]
        found = _grouped(module, failed, mistakes, {})
    return [*_forbidden(report.violations), *found, *of_no_test]


def _failed(tests: list[TestResult]) -> dict[str, TestResult]:
    return {t.name: t for t in tests if t.verdict not in (Verdict.PASSED, Verdict.BLOCKED)}


def _grouped(
    module: Module | None,
    failed: dict[str, TestResult],
    mistakes: list[Finding],
    explains: dict[str, frozenset[str]],
) -> list[Finding]:
    """The known mistakes with their tests, and then a finding for each other kind of failure."""
    found = _with_their_tests(module, failed, mistakes, explains) if module else []
    accounted = {name for finding in found for name in finding.tests}
    alike: dict[str, list[TestResult]] = {}
    for name, test in failed.items():
        if name not in accounted:
            alike.setdefault(_kind_of_failure(test), []).append(test)
    for kind, tests in alike.items():
        smallest = min(tests, key=lambda test: len(test.code))
        title, hint = _TITLES.get(smallest.verdict, (f"{smallest.name} fails", ""))
        if kind.startswith("NotImplementedError"):
            title = "A function is not written yet"
        names = [test.name for test in tests]
        found.append(Finding(**_failure_of(smallest), title=title, hint=hint, tests=names))
    return found


def _with_their_tests(
    module: Module,
    failed: dict[str, TestResult],
    mistakes: list[Finding],
    explains: dict[str, frozenset[str]],
) -> list[Finding]:
    """The failed tests of a mistake are its known killers, and those that fail in the same way."""
    killers: dict[str, set[str]] = {}
    signs: dict[str, set[str]] = {}
    for mistake in mistakes:
        key = str(mistake.mutant)
        covered = [m.manifest for m in module.mutants if m.id in {key, *explains.get(key, ())}]
        killers[key] = {test for manifest in covered for test in manifest.killed_by}
        seen = [mistake, *(failed[test] for test in killers[key] if test in failed)]
        signs[key] = {symptom for failure in seen for symptom in failure.symptoms}
        for manifest in covered:
            signs[key].update(manifest.side_effects, *(w.shows for w in manifest.witnesses))
    accounted: dict[str, list[str]] = {key: [] for key in signs}
    for name, test in failed.items():
        symptoms = {test.verdict, *test.symptoms}
        claims = {key: (name in killers[key], len(signs[key] & symptoms)) for key in signs}
        best = max(claims, key=claims.__getitem__, default=None)
        if best and any(claims[best]) and test.verdict == Verdict.FAILED:
            accounted[best].append(name)
    return [replace(mistake, tests=accounted[str(mistake.mutant)]) for mistake in mistakes]


def _kind_of_failure(test: TestResult) -> str:
    if test.verdict != Verdict.FAILED:
        return test.verdict
    if test.traceback:
        return test.traceback.rpartition("\n")[2][:30]
    return test.symptoms[0] if test.symptoms else test.message


def _failure_of(test: TestResult) -> dict[str, Any]:
    return {field.name: getattr(test, field.name) for field in fields(Failure)}


def _failure(outcome: Outcome) -> Failure:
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
