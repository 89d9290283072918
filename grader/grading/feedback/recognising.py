"""Witnesses that list how a mistake fails the catalog's own tests, and so need no run.

They are what a named group of a class leaves for the next one.
"""

from collections.abc import Mapping

from grader.course.manifests import KnownFailure, Witness
from grader.grading.feedback.signatures import rounded
from grader.grading.report import TestResult
from grader.sandbox.host.outcomes import Verdict


def as_known(test: TestResult) -> KnownFailure:
    """Without a call and its answer, any failure of that test is taken for this one."""
    gives = f"raises {test.raised}" if test.raised else rounded(test.actual, test.expected)
    is_told = test.verdict == Verdict.FAILED and test.code and gives and not test.shared
    return KnownFailure(test.name, test.code, gives) if is_told else KnownFailure(test.name)


def failing_as(witness: Witness, tests: Mapping[str, TestResult]) -> list[TestResult]:
    """The tests that fail as listed. None do, if their functions fail in any other way."""
    failed = {n: t for n, t in tests.items() if t.verdict != Verdict.PASSED and not t.informs}
    listed = {known.test: known for known in witness.failures if known.test in tests}
    if not any(known.gives for known in listed.values()) or listed.keys() - failed.keys():
        return []
    if any(known.gives and known != as_known(failed[name]) for name, known in listed.items()):
        return []
    functions = {failed[name].function for name in listed}
    if any(test.function in functions for name, test in failed.items() if name not in listed):
        return []
    return [failed[name] for name in listed]
