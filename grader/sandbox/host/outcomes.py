"""What the host saw of one run."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum

from grader.sandbox.protocol.messages import (
    MAX_FRAMES,
    Evidence,
    EvidenceMatrix,
    Finished,
    ForbiddenCall,
    Marks,
    Table,
    Traceback,
)
from grader.text import clean

MAX_MATRICES = 20
MAX_MATRIX_SIDE = 8
MAX_TABLE_SIDE = 14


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
    frames: tuple[tuple[str, int], ...] = ()
    """The traceback's (path, line) pairs, innermost first."""
    skipped: bool = False
    """It was skipped or expected to fail, with a permit. Its verdict is then `PASSED`."""
    line: int = 0
    """A line of the test's file, for its author."""
    own_seconds: float = 0.0
    """The CPU time or, if more, the wall-clock time that it was charged."""
    unpermitted: bool = False
    """It asked for something that it had no permit for."""
    only_on_copies: bool = False
    """It passed, but not when it ran again and the code was given copies."""
    share: float = 0.0
    """The part of its points that it awards, although it did not pass."""


@dataclass(frozen=True)
class Drawn:
    png: bytes
    tests: tuple[str, ...]
    """Those in which the figure has changed, the latest first."""


@dataclass
class RunResult:
    cases: dict[str, dict[str, Outcome]] = field(default_factory=dict)
    """For each test that ran whole or did not pass, the outcomes of its cases."""
    collected: list[str] = field(default_factory=list)
    stopped: Outcome | None = None
    """Why the tests that have no cases did not run."""
    loaded: bool = False
    """True if the code under test was imported."""
    bytecode: dict[str, bytes] = field(default_factory=dict)
    printed_at_import: str = ""
    stopped_at_import: bool = False
    notes: dict[str, set[str]] = field(default_factory=dict)
    forbidden_calls: dict[ForbiddenCall, set[str]] = field(default_factory=dict)
    """Each note and each call has the tests that it came in. An import's name is empty."""
    spent_seconds: float = 0.0
    import_seconds: float = 0.0
    used: dict[str, set[str]] = field(default_factory=dict)
    """What each test did that needs a permit, if the suite records that."""
    reached: dict[str, Counter[tuple[str, int]]] = field(default_factory=dict)
    """How often each test ran each (path, line), if the suite records that."""
    unpermitted: bool = False
    changed: bool = False
    """The code under test changed something that a test had passed."""
    without_points: set[str] = field(default_factory=set)
    marks: dict[str, Marks] = field(default_factory=dict)
    figures: list[Drawn] = field(default_factory=list)

    def outcome(self, test: str) -> Outcome:
        """A test's first case that did not pass. A test that nobody reported on did not pass."""
        cases = list(self.cases.get(test, {}).values())
        if not cases:
            return self.stopped or Outcome(Verdict.FAILED, "The test did not run.")
        return min(cases, key=lambda case: (case.verdict == Verdict.PASSED, case.skipped))

    @property
    def has_timeouts(self) -> bool:
        outcomes = [self.stopped, *(case for each in self.cases.values() for case in each.values())]
        return any(outcome and outcome.verdict == Verdict.TIMEOUT for outcome in outcomes)

    def share(self, test: str) -> float:
        """The part of its points that a test awards."""
        cases = self.cases.get(test, {}).values()
        return min((1 if c.verdict == Verdict.PASSED else c.share for c in cases), default=0)

    def passed(self, test: str) -> bool:
        return self.outcome(test).verdict == Verdict.PASSED


def outcome_of(finished: Finished) -> Outcome:
    """A runner's message, cut down to what is safe to store: a student's code may have sent it."""
    traceback = finished.traceback or Traceback("", ())
    frames = traceback.frames[:MAX_FRAMES]
    return Outcome(
        Verdict.PASSED if finished.passed else Verdict.FAILED,
        clean(finished.message),
        clean(traceback.text),
        evidence=finished.evidence and _cleaned(finished.evidence),
        frames=tuple((clean(path, 1000), line) for path, line in frames if 0 < line < 10**9),
        skipped=finished.skipped and finished.passed,
        line=finished.line,
        unpermitted=finished.unpermitted,
        share=finished.share if 0 < finished.share < 1 else 0,
    )


def _cleaned(evidence: Evidence) -> Evidence:
    matrices = evidence.matrices
    # All are kept or none, since a page draws the matrices in place of the text.
    fit = len(matrices) <= MAX_MATRICES and all(is_small(each.rows) for each in matrices)
    return Evidence(
        tuple(clean(symptom, 100) for symptom in evidence.symptoms[:20]),
        clean(evidence.code),
        clean(evidence.expected),
        clean(evidence.actual),
        tuple(EvidenceMatrix(m.role, clean(m.name, 100), m.rows) for m in matrices if fit),
        tuple(map(_cleaned_table, evidence.tables[:MAX_MATRICES])),
        clean(evidence.diff),
        clean(evidence.function, 100),
        tuple(clean(name, 100) for name in evidence.calls[:20]),
        clean(evidence.raised, 100),
        evidence.slip,
        clean(evidence.alone),
    )


def _cleaned_table(table: Table) -> Table:
    rows = [[clean(c, 100) for c in row[:MAX_TABLE_SIDE]] for row in table.rows[:MAX_TABLE_SIDE]]
    return Table(table.role, clean(table.name, 100), rows)


def is_small(rows: list[list[float]]) -> bool:
    return 0 < len(rows) <= MAX_MATRIX_SIDE and max(map(len, rows)) <= MAX_MATRIX_SIDE
