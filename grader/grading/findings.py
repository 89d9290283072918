"""Groups failed tests into findings: the few things that the student has to mend."""

from grader.course.model import Module
from grader.grading.diagnosis import Suspect, symptoms
from grader.grading.matrices import matrices_of
from grader.grading.report import CaseResult, Failure, Finding, Location, TestResult, locations_of
from grader.sandbox.host.outcomes import Outcome, RunResult, Verdict
from grader.sandbox.protocol.messages import Evidence
from grader.submission.static_analysis import Violation

_TITLES = {
    Verdict.TIMEOUT: ("Your code ran out of time", "Look for a loop that never ends, or a wait."),
    Verdict.CRASHED: ("Your code ended Python", "Functions must return or raise."),
}


def test_results(module: Module, run: RunResult) -> list[TestResult]:
    results = []
    for test in module.tests:
        outcome, cases = run.outcome(test.name), run.cases.get(test.name, {})
        results.append(
            TestResult(
                **vars(_failure(outcome)),
                name=test.name,
                kinds=list(test.settings.kinds),
                verdict=outcome.verdict,
                seconds=round(sum(case.seconds for case in cases.values()), 4),
                description=test.description,
                points=test.settings.points,
                extended=test.settings.extended,
                cases=[CaseResult(name, case.verdict) for name, case in cases.items()],
            )
        )
    return results


def findings(
    module: Module, run: RunResult, suspects: list[Suspect], violations: list[Violation]
) -> list[Finding]:
    found = [_forbidden(violations)] if violations else []
    failed = {
        test.name: outcome
        for test in module.tests
        if (outcome := run.outcome(test.name)).verdict not in (Verdict.PASSED, Verdict.BLOCKED)
    }
    if run.stopped and not run.collected:
        title = f"{module.file_name} cannot be imported"
        return [*found, Finding(**vars(_failure(run.stopped)), title=title, tests=list(failed))]

    accounted = _account_for(module, failed, suspects)
    alike: dict[str, list[str]] = {}
    for name, outcome in failed.items():
        if not any(name in names for names in accounted.values()):
            alike.setdefault(_kind_of_failure(outcome), []).append(name)
    for suspect in suspects:
        found.append(
            Finding(
                **vars(_failure(suspect.outcome)),
                title=suspect.mutant.manifest.title,
                hint=suspect.mutant.manifest.hint,
                mutant=suspect.mutant.id,
                tests=accounted[suspect.mutant.id],
            )
        )
    for names in alike.values():
        smallest = min(names, key=lambda name: len((failed[name].evidence or Evidence()).code))
        title, hint = _TITLES.get(failed[smallest].verdict, (f"{smallest} fails", ""))
        if _kind_of_failure(failed[smallest]).startswith("NotImplementedError"):
            title = "A function is not written yet"
        failure = vars(_failure(failed[smallest]))
        found.append(Finding(**failure, title=title, hint=hint, tests=names))
    return found


def _account_for(
    module: Module, failed: dict[str, Outcome], suspects: list[Suspect]
) -> dict[str, list[str]]:
    """The failed tests of each suspect: its known killers, and those that fail in the same way."""
    killers: dict[str, set[str]] = {}
    signs: dict[str, set[str]] = {}
    for suspect in suspects:
        key = suspect.mutant.id
        covered = [m.manifest for m in module.mutants if m.id in {key, *suspect.explains}]
        killers[key] = {test for manifest in covered for test in manifest.killed_by}
        seen = [suspect.outcome, *(failed[test] for test in killers[key] if test in failed)]
        signs[key] = {s for outcome in seen if outcome.evidence for s in outcome.evidence.symptoms}
        for manifest in covered:
            signs[key].update(manifest.side_effects, *(w.shows for w in manifest.witnesses))

    accounted: dict[str, list[str]] = {key: [] for key in signs}
    for test, outcome in failed.items():
        claims = {key: (test in killers[key], len(signs[key] & symptoms(outcome))) for key in signs}
        best = max(claims, key=claims.__getitem__, default=None)
        if best and any(claims[best]) and outcome.verdict == Verdict.FAILED:
            accounted[best].append(test)
    return accounted


def _kind_of_failure(outcome: Outcome) -> str:
    if outcome.verdict != Verdict.FAILED:
        return outcome.verdict
    if outcome.traceback:
        return outcome.traceback.rpartition("\n")[2][:30]
    if outcome.evidence and outcome.evidence.symptoms:
        return outcome.evidence.symptoms[0]
    return outcome.message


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
    ).at(locations_of(outcome.frames))


def _forbidden(violations: list[Violation]) -> Finding:
    return Finding(
        title="A forbidden function is used, which makes the score 0",
        message="\n".join(f"{v.file}, line {v.line}: {v.name}" for v in violations),
        hint="This module is about building that yourself. To compare with it in a demo, put the "
        'demo under `if __name__ == "__main__":`.',
    ).at([Location(v.file, v.line) for v in violations])
