"""Finds the known mistakes that a solution shows, by its behaviour alone.

A witness fits when its check fails with one of the symptoms that it `shows`, its control (a like
input on which the mistake does no harm) has none of them, and neither has one that it `lacks`.
"""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace

from grader.course.manifests import Witness
from grader.course.model import Module, Mutant
from grader.grading.catalog import witness_tests
from grader.grading.feedback.recognising import failing_as
from grader.grading.report import Diagnosis, Failure, Suspicion, TestResult
from grader.grading.results import failure_of, test_results
from grader.sandbox.host.outcomes import Outcome, RunResult, Verdict

_ANSWERED = (Verdict.PASSED, Verdict.FAILED)

Kills = Callable[[Mutant], Mapping[str, Failure] | None]
"""The tests that a mutant itself fails, and how. None if that cannot be found out."""


@dataclass(frozen=True)
class Sighting:
    """A witness that fits, with how the solution failed its check and, if it did, its control."""

    witness: Witness
    check: Failure
    control: Failure | None = None


@dataclass(frozen=True)
class Suspect:
    mutant: Mutant
    sightings: list[Sighting]
    kills: Kills = lambda mutant: None
    consequences: tuple["Suspect", ...] = ()
    """The mistakes that seem to be there too, and that this one `explains`."""
    passes: Collection[str] = ()
    """Tests that the mutant is known to pass, where `kills` cannot be asked."""

    @property
    def explains(self) -> set[str]:
        return {other for each in self.sightings for other in each.witness.explains}


def diagnose(
    module: Module,
    run: RunResult,
    kills: Kills = lambda mutant: None,
    tests: list[TestResult] | None = None,
) -> tuple[list[Diagnosis], list[Suspect]]:
    """A row for each mutant, and the suspects. Both have the likeliest first."""
    names = witness_tests(module)

    def outcome(expression: str, witness: Witness) -> Outcome:
        return run.outcome(names[expression, witness.copy_back])

    def sighting(witness: Witness) -> Sighting | None:
        check = outcome(witness.check, witness)
        control = outcome(witness.control, witness) if witness.control else Outcome(Verdict.PASSED)
        if check.verdict != Verdict.FAILED or control.verdict not in _ANSWERED:
            return None
        shows = witness.shows or {Verdict.FAILED}
        of_check, of_control = symptoms(check), symptoms(control)
        if not shows & of_check or shows & of_control or witness.lacks & (of_check | of_control):
            return None
        has_failed = control.verdict == Verdict.FAILED
        return Sighting(witness, failure_of(check), failure_of(control) if has_failed else None)

    candidates = [
        Suspect(mutant, sightings, kills)
        for mutant in module.mutants
        if (sightings := [*filter(None, map(sighting, _with_checks(mutant)))])
    ]
    ran = {t.name: t for t in tests or test_results(module, run) if t.name in run.cases}
    seen = {each.mutant.id for each in candidates}
    candidates += [each for each in recognised(module, ran) if each.mutant.id not in seen]
    explained = {other for candidate in candidates for other in candidate.explains}
    suspects = [
        with_consequences(each, candidates)
        for each in candidates
        if each.mutant.id not in explained
    ]

    failed = [test for test in ran.values() if test.verdict == Verdict.FAILED]
    rows = {
        each.mutant.id: replace(row_of(each.mutant, "suspected"), passes=_passed_by(each, failed))
        for each in suspects
    }
    others = [mutant for mutant in module.mutants if mutant.id not in rows]
    for mutant in others:
        shown_by = [outcome(witness.check, witness) for witness in _with_checks(mutant)]
        shown_by = shown_by or [run.outcome(test) for test in mutant.manifest.killed_by]
        if any(each.verdict != Verdict.PASSED for each in shown_by):
            rows[mutant.id] = row_of(mutant, "unknown")
    for mutant in others:
        rows.setdefault(mutant.id, row_of(mutant, "clear"))
    return list(rows.values()), suspects


def recognised(module: Module, tests: Mapping[str, TestResult]) -> list[Suspect]:
    """The mistake whose listed failures these are. If two fit, neither is named."""
    found = [
        Suspect(mutant, sightings)
        for mutant in module.mutants
        if (
            sightings := [
                Sighting(witness, test)
                for witness in mutant.manifest.witnesses
                for test in failing_as(witness, tests)
            ]
        )
    ]
    claims = Counter(name for each in found for name in _tests_of(each))
    return [each for each in found if all(claims[name] == 1 for name in _tests_of(each))]


def _tests_of(suspect: Suspect) -> set[str]:
    return {each.check.name for each in suspect.sightings if isinstance(each.check, TestResult)}


def _with_checks(mutant: Mutant) -> list[Witness]:
    return [witness for witness in mutant.manifest.witnesses if witness.check]


def _passed_by(suspect: Suspect, failed: list[TestResult]) -> list[str]:
    """Only a mistake that some inputs trigger is worth a run. A crash is told by its line."""
    killers = suspect.mutant.manifest.killed_by
    others = [test.name for test in failed if test.name not in killers and not test.raised]
    is_in_doubt = others and any(each.witness.control for each in suspect.sightings)
    kills = suspect.kills(suspect.mutant) if is_in_doubt else None
    return [] if kills is None else [name for name in others if name not in kills]


def with_consequences(suspect: Suspect, candidates: list[Suspect]) -> Suspect:
    explained = (other for other in candidates if other.mutant.id in suspect.explains)
    return replace(suspect, consequences=tuple(explained))


def witness_symptoms(module: Module, mutant: Mutant, run: RunResult) -> str:
    """For an author: the symptoms that each of a mutant's checks and controls gave."""
    names = witness_tests(module)
    return " ".join(
        f"`{code}` gave {', '.join(sorted(symptoms(run.outcome(names[code, w.copy_back]))))}."
        for w in mutant.manifest.witnesses
        for code in (w.check, w.control)
        if code
    )


def symptoms(outcome: Outcome) -> set[str]:
    """The verdict counts as a symptom, so that plain assertions can serve as witnesses too."""
    return {outcome.verdict, *(outcome.evidence.symptoms if outcome.evidence else ())}


def row_of(mutant: Mutant, verdict: Suspicion) -> Diagnosis:
    return Diagnosis(mutant.id, verdict, mutant.manifest.title, mutant.manifest.hint)
