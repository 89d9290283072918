"""Finds the known mistakes that a solution shows, by its behaviour alone.

A witness fits when its check fails with one of the symptoms that it `shows`, its control (a like
input on which the mistake does no harm) has none of them, and neither has one that it `lacks`.
"""

from dataclasses import dataclass

from grader.course.manifests import Witness
from grader.course.model import Module, Mutant
from grader.grading.catalog import witness_tests
from grader.grading.report import Diagnosis, Suspicion
from grader.sandbox.host.outcomes import Outcome, RunResult, Verdict

_ANSWERED = (Verdict.PASSED, Verdict.FAILED)


@dataclass(frozen=True)
class Suspect:
    mutant: Mutant
    outcome: Outcome
    """The failure of the first witness that fits."""
    explains: frozenset[str]


def diagnose(module: Module, run: RunResult) -> tuple[list[Diagnosis], list[Suspect]]:
    """A row for each mutant, and the suspects. Both have the likeliest first."""
    names = witness_tests(module)

    def outcome(expression: str, witness: Witness) -> Outcome:
        return run.outcome(names[expression, witness.copy_back])

    def fits(witness: Witness) -> bool:
        check = outcome(witness.check, witness)
        control = outcome(witness.control, witness) if witness.control else Outcome(Verdict.PASSED)
        if check.verdict != Verdict.FAILED or control.verdict not in _ANSWERED:
            return False
        shows = witness.shows or {Verdict.FAILED}
        return bool(shows & symptoms(check)) and not (
            shows & symptoms(control) or witness.lacks & (symptoms(check) | symptoms(control))
        )

    candidates = []
    for mutant in module.mutants:
        if fitting := [witness for witness in mutant.manifest.witnesses if fits(witness)]:
            explains = frozenset(other for witness in fitting for other in witness.explains)
            candidates.append(Suspect(mutant, outcome(fitting[0].check, fitting[0]), explains))
    explained = {other for candidate in candidates for other in candidate.explains}
    suspects = [candidate for candidate in candidates if candidate.mutant.id not in explained]

    rows = {s.mutant.id: _row(s.mutant, "suspected") for s in suspects}
    others = [mutant for mutant in module.mutants if mutant.id not in rows]
    for mutant in others:
        shown_by = [outcome(witness.check, witness) for witness in mutant.manifest.witnesses]
        shown_by = shown_by or [run.outcome(test) for test in mutant.manifest.killed_by]
        if any(each.verdict != Verdict.PASSED for each in shown_by):
            rows[mutant.id] = _row(mutant, "unknown")
    for mutant in others:
        rows.setdefault(mutant.id, _row(mutant, "clear"))
    return list(rows.values()), suspects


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


def _row(mutant: Mutant, verdict: Suspicion) -> Diagnosis:
    return Diagnosis(mutant.id, verdict, mutant.manifest.title, mutant.manifest.hint)
