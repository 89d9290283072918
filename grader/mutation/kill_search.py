"""Searches a suite for a test that kills a generated mutant, trying the likeliest first."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from grader.errors import InvalidSubmissionError, SandboxError
from grader.mutation.generator import Generated
from grader.sandbox.host.outcomes import RunResult, Verdict
from grader.submission.program import check_syntax
from grader.submission.uploads import File

RunUntilFailure = Callable[[Generated, Sequence[str]], RunResult]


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
    def __init__(self, tests: Sequence[str]) -> None:
        """`tests` all pass on the code that the mutants are made from."""
        self._tests = tests
        self._kills: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def judge(self, mutant: Generated, run: RunUntilFailure) -> Judgement:
        if not compiles(mutant.source):
            return Judgement(Fate.INVALID, reason="It does not compile.")
        kills = self._kills[mutant.function]
        order = sorted(self._tests, key=lambda test: -kills[test])
        try:
            judgement = judgement_of(run(mutant, order))
            if judgement.fate == Fate.TIMEOUT:
                # A timeout counts only if it happens again, from a fresh start.
                order.sort(key=judgement.killed_by.__ne__)
                judgement = judgement_of(run(mutant, order))
        except SandboxError as error:
            return Judgement(Fate.ERROR, reason=str(error))
        kills[judgement.killed_by] += 1
        return judgement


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
