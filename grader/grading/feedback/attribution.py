"""Decides which known mistake, if any, explains a failed test.

A failure is judged by its first symptom, since that is what its message speaks of, and by its
exception. So one that a mistake merely shares in is never filed under that mistake.
"""

from enum import IntEnum

from grader.grading.feedback.diagnosis import Sighting, Suspect
from grader.grading.report import Failure, TestResult
from grader.grading.results import exception_of
from grader.sandbox.host.outcomes import Verdict


class _Claim(IntEnum):
    """Why a mistake explains a failed test, from the weakest reason to the strongest."""

    NONE = 0
    SOME_INPUT_TRIGGERS_IT = 1
    ANY_INPUT_TRIGGERS_IT = 2
    LIKE_THE_WITNESS = 3
    NAMED_KILLER = 4


def culprit(test: TestResult, suspects: list[Suspect]) -> Suspect | None:
    suspects = [each for each in suspects if test.name not in each.passes]
    if test.verdict != Verdict.FAILED or not suspects:
        return None
    # No mutant is run for a test that is explained without one.
    for claim in (_plain_claim, _claim_by_mutant):
        claims = [
            max(
                claim(test, each, sighting)
                for each in (suspect, *suspect.consequences)
                for sighting in each.sightings
            )
            for suspect in suspects
        ]
        if any(claims):
            return suspects[claims.index(max(claims))]
    return None


def speaks_of(failure: Failure, suspect: Suspect) -> bool:
    """Whether a failure's message is about this mistake, and not about another beside it."""
    return any(_symptom(failure) in _signs(suspect, each) for each in suspect.sightings)


def _plain_claim(test: TestResult, suspect: Suspect, sighting: Sighting) -> _Claim:
    if sighting.witness.failures:
        is_listed = any(known.test == test.name for known in sighting.witness.failures)
        return _Claim.NAMED_KILLER if is_listed else _Claim.NONE
    if _is_ruled_out(test, sighting):
        return _Claim.NONE
    if test.name in suspect.mutant.manifest.killed_by:
        is_expected = _symptom(test) in _signs(suspect, sighting) or not test.symptoms
        return _Claim.NAMED_KILLER if is_expected else _Claim.NONE
    # A witness has a control if only some inputs trigger its mistake, and this test may have none.
    is_general = not sighting.witness.control
    is_alike = _symptom(test) in _signs(suspect, sighting) and _shown(sighting) & {*test.symptoms}
    if (is_alike and is_general) or (exception_of(test) and _alike(test, sighting.check)):
        return _Claim.LIKE_THE_WITNESS
    return _Claim.NONE


def _claim_by_mutant(test: TestResult, suspect: Suspect, sighting: Sighting) -> _Claim:
    if sighting.control and _alike(test, sighting.control):
        return _Claim.NONE
    is_sign = _symptom(test) in _signs(suspect, sighting) and not _is_ruled_out(test, sighting)
    kills = suspect.kills(suspect.mutant)
    if kills is None:
        is_explained = is_sign and bool(test.symptoms)
    elif (own := kills.get(test.name)) is None:
        is_explained = False
    elif exception_of(test):
        is_explained = is_sign or (exception_of(own), own.code) == (exception_of(test), test.code)
    else:
        # What a mistake does to the input that triggers it depends on the code's style.
        may_show = {_symptom(own), *(sighting.witness.shows if own.code == test.code else ())}
        is_triggered = own.code == test.code or not sighting.witness.control
        is_explained = is_sign or (is_triggered and _symptom(test) in may_show)
    if not is_explained:
        return _Claim.NONE
    has_control = sighting.witness.control
    return _Claim.SOME_INPUT_TRIGGERS_IT if has_control else _Claim.ANY_INPUT_TRIGGERS_IT


def _is_ruled_out(test: TestResult, sighting: Sighting) -> bool:
    """It fails as the control does, or with an exception that the witness did not meet."""
    if sighting.control and _alike(test, sighting.control):
        return True
    is_comparable = exception_of(sighting.check) or not test.symptoms
    return bool(exception_of(test) and is_comparable) and not _same_exception(test, sighting.check)


def _shown(sighting: Sighting) -> set[str]:
    """Those of the witness's symptoms that this solution really has."""
    return set(sighting.witness.shows.intersection(sighting.check.symptoms)) or {
        _symptom(sighting.check)
    }


def _signs(suspect: Suspect, sighting: Sighting) -> set[str]:
    return {*_shown(sighting), *suspect.mutant.manifest.side_effects}


def _alike(a: Failure, b: Failure) -> bool:
    has_exception = exception_of(a) or exception_of(b)
    return _symptom(a) == _symptom(b) and (not has_exception or _same_exception(a, b))


def _symptom(failure: Failure) -> str:
    return next(iter(failure.symptoms), "")


def _same_exception(a: Failure, b: Failure) -> bool:
    is_same = (exception_of(a), a.file, a.cell, a.line) == (exception_of(b), b.file, b.cell, b.line)
    return is_same and bool(exception_of(a))
