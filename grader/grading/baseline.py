"""The baseline: what each test of a catalog needs, as a run on the reference shows."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self

from grader.errors import ReferenceFailedError
from grader.sandbox.host.outcomes import Outcome, RunResult, Verdict
from grader.sandbox.protocol.messages import FIXTURES, OUTSIDE_TESTS


@dataclass(frozen=True)
class Baseline:
    """The empty one grants nothing, and is all that a catalog of plain data needs."""

    permits: dict[str, frozenset[str]] = field(default_factory=dict)
    """What each test asks of the solution's objects, and which of its cases are skipped."""
    needs_changes: frozenset[str] = frozenset()
    """The tests that pass only if they see what a call does to its arguments."""
    seconds: dict[str, float] = field(default_factory=dict)
    """Of each test's slowest case."""
    seconds_in_all: float = 0.0
    collected: frozenset[str] = frozenset()
    skipped: frozenset[str] = frozenset()
    failures: dict[str, Outcome] = field(default_factory=dict)
    """The tests that the reference did not pass. It has shown only a part of what they need."""

    @classmethod
    def of(cls, run: RunResult) -> Self:
        permits = {test: {u for u in used if not _in_fixture(u)} for test, used in run.used.items()}
        permits[OUTSIDE_TESTS] = {u for used in run.used.values() for u in used if _in_fixture(u)}
        seconds = {
            test: max(case.own_seconds for case in cases.values())
            for test, cases in run.cases.items()
            if run.passed(test)
        }
        total = sum(case.own_seconds for test in seconds for case in run.cases[test].values())
        return cls(
            {test: frozenset(used) for test, used in permits.items() if used},
            seconds=seconds | {OUTSIDE_TESTS: run.import_seconds},
            seconds_in_all=total,
            collected=frozenset(run.collected),
            skipped=frozenset(test for test in run.collected if run.outcome(test).skipped),
            failures={test: run.outcome(test) for test in run.collected if not run.passed(test)},
        )

    def check_is_enough_for(self, run: RunResult, tests: Iterable[str]) -> None:
        """Raise if one of the tests may have failed for want of what the reference did not show."""
        for test in (test for test in tests if test in self.failures and not run.passed(test)):
            ours, references = run.outcome(test), self.failures[test]
            if ours.verdict == Verdict.TIMEOUT:
                is_in_doubt = references.verdict != Verdict.TIMEOUT
            else:
                is_in_doubt = ours.unpermitted or ours.only_on_copies
            if is_in_doubt:
                raise ReferenceFailedError(f"{test} fails on the reference. {references.message}")

    def with_permits_of(self, other: "Baseline") -> Self:
        tests: Iterable[str] = self.permits.keys() | other.permits.keys()
        none: frozenset[str] = frozenset()
        permits = {t: self.permits.get(t, none) | other.permits.get(t, none) for t in tests}
        return replace(self, permits=permits)


def _in_fixture(use: str) -> bool:
    return use.startswith(FIXTURES)
