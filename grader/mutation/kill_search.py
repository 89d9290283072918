"""Searches a suite for a test that kills a generated mutant, trying the likeliest first.

The likeliest reach the changed line. If they do not kill it, the whole suite runs in its own order:
a test that never reaches the line can still fail by what another has left behind.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import accumulate

from grader.errors import InvalidSubmissionError, SandboxError
from grader.mutation.generator import Generated
from grader.mutation.reach import Reach
from grader.sandbox.host.outcomes import RunResult, Verdict
from grader.submission.program import check_syntax
from grader.submission.uploads import File

RunUntilFailure = Callable[[Generated | None, Sequence[str]], RunResult]
"""None stands for the code without a change."""

_WORTH_SKIPPING_SECONDS = 0.03
"""A run that may not settle the matter costs more than tests that take less than this."""


class Fate(StrEnum):
    """What became of a mutant."""

    KILLED = "killed"
    TIMEOUT = "timeout"
    SURVIVED = "survived"
    EQUIVALENT = "equivalent"
    INVALID = "invalid"
    """The mutant does not compile or import, so no test has judged it."""
    ERROR = "error"


KILLS = (Fate.KILLED, Fate.TIMEOUT)


@dataclass(frozen=True)
class Difference:
    """A test whose verdict in grading is not the one that plain pytest gives."""

    test: str
    line: int
    plain: str
    graded: str
    """Each of these two is "passes", "fails" or "is skipped"."""
    cause: str


@dataclass(frozen=True)
class Judgement:
    fate: Fate
    killed_by: str = ""
    reason: str = ""
    differences: tuple[Difference, ...] = ()


class KillSearch:
    def __init__(
        self, unchanged: RunResult, tests: Sequence[str], reach: Reach, run: RunUntilFailure
    ) -> None:
        """`tests` are in pytest's order, and pass on the `unchanged` code."""
        self._tests = tests
        cases = (unchanged.cases.get(test, {}).values() for test in tests)
        seconds = (sum(case.seconds for case in each) for each in cases)
        self._seconds_before = dict(zip(tests, accumulate(seconds, initial=0), strict=False))
        self._reach = reach
        self._run = run
        self._kills: Counter[tuple[object, str]] = Counter()
        self._passing: dict[tuple[str, ...], bool] = {}

    def judge(self, mutant: Generated) -> Judgement:
        if not compiles(mutant.source):
            return Judgement(Fate.INVALID, reason="It does not compile.")
        try:
            judgement = self._quick_kill(mutant) or judgement_of(self._tried(mutant, self._tests))
        except SandboxError as error:
            return Judgement(Fate.ERROR, reason=str(error))
        self._kills.update((near, judgement.killed_by) for near in _surroundings(mutant))
        return judgement

    def _quick_kill(self, mutant: Generated) -> Judgement | None:
        likeliest = sorted(
            self._reach.of(mutant),
            key=lambda test: [-self._kills[near, test] for near in _surroundings(mutant)],
        )
        if not likeliest or self._seconds_before[likeliest[0]] < _WORTH_SKIPPING_SECONDS:
            return None
        judgement = judgement_of(run := self._tried(mutant, likeliest))
        is_kill = judgement.fate in KILLS and self._pass_by_themselves(tuple(run.cases))
        return judgement if is_kill else None

    def _tried(self, mutant: Generated, tests: Sequence[str]) -> RunResult:
        """A timeout counts only if it happens again, from a fresh start."""
        run = self._run(mutant, tests)
        return self._run(mutant, tests) if judgement_of(run).fate == Fate.TIMEOUT else run

    def _pass_by_themselves(self, tests: tuple[str, ...]) -> bool:
        """A test that needs an earlier one fails without it, mutant or not."""
        if tests not in self._passing:
            self._passing[tests] = all(map(self._run(None, tests).passed, tests))
        return self._passing[tests]


def _surroundings(mutant: Generated) -> tuple[object, ...]:
    """A test that killed another mutant of these is likely to kill this one. Nearest first."""
    return mutant.place, (mutant.file, mutant.function)


def judgement_of(run: RunResult) -> Judgement:
    if run.stopped and not run.collected:
        return Judgement(Fate.INVALID, reason=run.stopped.message)
    for test in run.cases:
        if not run.passed(test):
            timed_out = run.outcome(test).verdict == Verdict.TIMEOUT
            return Judgement(Fate.TIMEOUT if timed_out else Fate.KILLED, test)
    return Judgement(Fate.SURVIVED)


def compiles(source: bytes) -> bool:
    try:
        check_syntax(File("mutant.py", source))
    except InvalidSubmissionError:
        return False
    return True
