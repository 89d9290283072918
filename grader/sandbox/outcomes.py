"""What the host saw of one run."""

from dataclasses import dataclass, field
from enum import StrEnum

from grader.sandbox.guest.messages import Evidence, Tripped


class Verdict(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    TIMEOUT = "timeout"
    CRASHED = "crashed"
    BLOCKED = "blocked"


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    message: str = ""
    traceback: str = ""
    printed: str = ""
    evidence: Evidence | None = None
    seconds: float = 0.0


@dataclass
class RunResult:
    cases: dict[str, dict[str, Outcome]] = field(default_factory=dict)
    """For each test that started, the outcomes of its cases."""
    collected: list[str] = field(default_factory=list)
    stopped: Outcome | None = None
    """Why the tests that have no cases did not run."""
    loaded: bool = False
    """The code under test was imported, and gave the tests no more trouble before they began."""
    printed_at_import: str = ""
    notes: set[str] = field(default_factory=set)
    tripped: set[Tripped] = field(default_factory=set)
    spent_seconds: float = 0.0

    def outcome(self, test: str) -> Outcome:
        """A test's first case that did not pass. A test that nobody reported on did not pass."""
        cases = list(self.cases.get(test, {}).values())
        if not cases:
            return self.stopped or Outcome(Verdict.FAILED, "The test did not run.")
        return next((case for case in cases if case.verdict != Verdict.PASSED), cases[0])

    def passed(self, test: str) -> bool:
        return self.outcome(test).verdict == Verdict.PASSED
