"""The findings of the mistakes that a course names, and the order of all findings."""

from dataclasses import replace

from grader.course.model import Module
from grader.grading.diagnosis import Suspect
from grader.grading.report import Finding, Report, TestResult
from grader.grading.results import failure_of, fields_of
from grader.sandbox.host.outcomes import Verdict


def known_mistakes(
    module: Module, failed: dict[str, TestResult], suspects: list[Suspect]
) -> list[Finding]:
    mistakes = [
        Finding(
            **vars(failure_of(suspect.outcome)),
            title=suspect.mutant.manifest.title,
            hint=suspect.mutant.manifest.hint,
            mutant=suspect.mutant.id,
        )
        for suspect in suspects
    ]
    explains = {suspect.mutant.id: suspect.explains for suspect in suspects}
    return _with_their_tests(module, failed, mistakes, explains)


def known_mistakes_again(
    module: Module, failed: dict[str, TestResult], report: Report
) -> list[Finding]:
    """For a report from which tests or mutants were taken out."""
    suspected = {row.id for row in report.mutants}
    killers = {m.id: m.manifest.killed_by for m in module.mutants}
    # A witness's evidence could show what only a test that was taken out has found.
    mistakes = [
        replace(finding, **fields_of(next(failed[t] for t in killers[key] if t in failed)))
        for finding in report.findings
        if (key := finding.mutant) and key in suspected
    ]
    return _with_their_tests(module, failed, mistakes, {})


def worst_first(module: Module | None, findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: -len(finding.tests))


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
