"""The baseline: what each test of a catalog needs, as a run on the reference shows."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self

from grader.sandbox.host.outcomes import RunResult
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
        )

    def with_permits_of(self, other: "Baseline") -> Self:
        tests: Iterable[str] = self.permits.keys() | other.permits.keys()
        none: frozenset[str] = frozenset()
        permits = {t: self.permits.get(t, none) | other.permits.get(t, none) for t in tests}
        return replace(self, permits=permits)


def _in_fixture(use: str) -> bool:
    return use.startswith(FIXTURES)
