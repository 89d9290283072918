"""One run of a suite: the host relays calls between two sides, keeps the time, and takes notes.

A timeout, a crash or a blocked call ends both workers. New ones go on from the next test.
"""

import time
from collections import deque
from contextlib import nullcontext
from dataclasses import dataclass, replace

import msgspec

from grader.errors import SandboxError
from grader.sandbox.clock import Clock, OutOfTimeError
from grader.sandbox.container import Container, WorkerEndedError
from grader.sandbox.cores import claim_core, staying_on
from grader.sandbox.guest import messages
from grader.sandbox.guest.frames import GarbageError
from grader.sandbox.guest.messages import Call, Evidence, Finished, Job, Reply
from grader.sandbox.guest.text import clean, shorten
from grader.sandbox.outcomes import Outcome, RunResult, Verdict
from grader.sandbox.pool import Slot
from grader.sandbox.post_mortem import cause_of_death, with_last_words

MAX_NESTED_CALLS = 32
MAX_NOTES = 20

_COSTLY = (Verdict.TIMEOUT, Verdict.CRASHED)


@dataclass(frozen=True)
class Side:
    slot: Slot
    job: Job


@dataclass(frozen=True)
class Allowance:
    cpu_seconds_per_test: float
    cpu_seconds_in_all: float
    cases: int = 10_000
    dispensable: frozenset[str] = frozenset()
    """Tests at the end of a suite. Once one of them times out or crashes, the rest are dropped."""


class _BlockedError(Exception):
    pass


def run_suite(tester: Side, server: Side | None, allowance: Allowance) -> RunResult:
    """Run the tester's suite. Without a server, the code under test is in the tester's own job."""
    result = RunResult()
    clock = Clock(allowance.cpu_seconds_per_test, allowance.cpu_seconds_in_all)
    suite = tester.job.suite
    assert suite is not None
    while True:
        with claim_core() if server else nullcontext() as core:
            _Attempt(tester, server, allowance, clock, result).run(core)
        result.spent_seconds = clock.spent
        left = tuple(test for test in result.collected if test not in result.cases)
        if result.stopped or not left:
            return result
        job = msgspec.structs.replace(tester.job, suite=msgspec.structs.replace(suite, select=left))
        tester = replace(tester, job=job)


class _Attempt:
    """The life of one pair of workers."""

    def __init__(
        self,
        tester: Side,
        server: Side | None,
        allowance: Allowance,
        clock: Clock,
        result: RunResult,
    ) -> None:
        assert tester.job.suite is not None
        self._suite = tester.job.suite
        self._sides = [tester, server] if server else [tester]
        self._allowance = allowance
        self._clock = clock
        self._result = result
        self._containers: list[Container] = []
        self._pending: deque[tuple[str, str]] | None = None
        self._depth = 0
        self._called = False
        self._printed = ""
        self._started = 0.0

    @property
    def _active(self) -> int:
        """Sides take turns, so the depth of nested calls tells whose turn it is."""
        return self._depth % 2

    def run(self, core: int | None) -> None:
        for side in self._sides:
            side.slot.hand_over(msgspec.structs.replace(side.job, core=core))
        self._containers = [side.slot.confined() for side in self._sides]
        self._clock.watch(self._containers)
        self._started = time.monotonic()
        try:
            with staying_on(core):
                while not self._result.stopped and (self._pending is None or self._pending):
                    self._handle(*self._containers[self._active].receive(self._clock.on_tick))
        except _BlockedError as blocked:
            self._record(Outcome(Verdict.BLOCKED, f"It needs {blocked}, which is not there."))
        except OutOfTimeError as error:
            self._blame_course_unless(self._called, str(error))
            self._record(self._post_mortem(Verdict.TIMEOUT, str(error)))
        except WorkerEndedError as ended:
            self._blame_course_unless(self._depth > 0, ended.exited.output)
            cause = cause_of_death(ended.exited)
            self._record(self._post_mortem(Verdict.CRASHED, cause, ended.exited.output))
        except GarbageError:
            self._blame_course_unless(self._called, "it broke the protocol")
            message = "Your code wrote to the grader's connection, or sent what cannot be read."
            self._record(self._post_mortem(Verdict.CRASHED, message))
        else:
            if self._pending and not self._suite.stop_at_first_failure:
                self._sides[0].slot.discard()  # Its worker has gone on to the next test.
                del self._containers[0]
        for container in self._containers:
            container.quit()

    def _handle(self, message: messages.FromWorker, arrays: bytes) -> None:
        job = self._sides[self._active].job
        match message:
            case Call() if len(self._sides) == 2 and self._depth < MAX_NESTED_CALLS:
                if self._depth == 0:
                    self._clock.begin_call(clean(message.name, 100))
                self._depth += 1
                self._called = True
                self._containers[self._active].send(message, arrays)
            case Reply() if self._depth > 0:
                self._take_notes(message)
                self._depth -= 1
                if self._depth == 0:
                    self._clock.begin_call("")
                self._containers[self._active].send(message, arrays)
            case messages.Blocked(module) if module in job.blocked:
                raise _BlockedError(module)
            case messages.Tripped(name, path, line) if len(self._result.tripped) < MAX_NOTES:
                self._result.tripped.add(messages.Tripped(clean(name, 100), clean(path, 200), line))
            case messages.Tripped():
                pass
            case messages.Loaded() if self._depth == 0 and self._pending is None:
                self._result.loaded, self._called = True, False
                self._clock.end_test()
            case messages.Collected(cases) if self._depth == 0 and self._pending is None:
                self._begin_tests(cases)
            case Finished() if self._depth == 0:
                self._take_notes(message)
                self._record(_outcome_of(message))
            case _:
                raise GarbageError

    def _begin_tests(self, cases: tuple[tuple[str, str], ...]) -> None:
        if len(cases) > self._allowance.cases:
            message = f"There are {len(cases)} test cases. The limit is {self._allowance.cases}."
            self._result.stopped = Outcome(Verdict.FAILED, message)
        self._pending = deque((clean(test, 200), clean(case, 200)) for test, case in cases)
        if not self._result.collected and not self._result.stopped:
            self._result.collected = list(dict.fromkeys(test for test, _ in self._pending))
            self._result.printed_at_import = self._printed
        elif not self._result.stopped and not self._makes_progress():
            self._result.stopped = Outcome(Verdict.FAILED, "The tests change from run to run.")
        self._printed = ""
        self._clock.end_test()
        self._started = time.monotonic()

    def _makes_progress(self) -> bool:
        left = set(self._result.collected) - self._result.cases.keys()
        return bool(self._pending) and all(test in left for test, _ in self._pending or ())

    def _take_notes(self, message: Reply | Finished) -> None:
        if message.printed:
            self._printed = shorten(self._printed + clean(message.printed))
        for note in message.notes[: MAX_NOTES - len(self._result.notes)]:
            self._result.notes.add(clean(note, 500))

    def _record(self, outcome: Outcome) -> None:
        now = time.monotonic()
        printed = shorten(self._printed + outcome.printed)
        outcome = replace(outcome, printed=printed, seconds=now - self._started)
        if self._called and not self._result.collected:
            self._result.loaded = False
        self._started, self._printed, self._called = now, "", False
        self._clock.end_test()
        if not self._pending:
            passed = outcome.verdict == Verdict.PASSED
            self._result.stopped = replace(outcome, verdict=Verdict.FAILED) if passed else outcome
            return
        test, case = self._pending.popleft()
        cases = self._result.cases.setdefault(test, {})
        cases[case if case not in cases else f"{case} ({len(cases) + 1})"] = outcome
        if outcome.verdict != Verdict.PASSED and self._suite.stop_at_first_failure:
            self._result.stopped = Outcome(Verdict.FAILED, "An earlier test failed.")
        elif test in self._allowance.dispensable and outcome.verdict in _COSTLY:
            self._result.stopped = outcome
        elif self._pending and self._clock.exhausted:
            limit = self._allowance.cpu_seconds_in_all
            self._result.stopped = Outcome(Verdict.TIMEOUT, f"The run had used its {limit:g} s.")
            if self._pending[0][0] == test:
                cases[self._pending[0][1]] = self._result.stopped

    def _blame_course_unless(self, student_involved: bool, detail: str) -> None:
        catalog_grades_student = len(self._sides) == 2 and self._sides[0].job.trusted
        if catalog_grades_student and not student_involved:
            raise SandboxError(f"the course's side failed by itself: {detail}")

    def _post_mortem(self, verdict: Verdict, message: str, output: str | None = None) -> Outcome:
        """Without its last `output`, the worker at fault still lives, and its container must go."""
        side = self._sides[self._active]
        if output is None:
            output = self._containers.pop(self._active).stop()
            side.slot.discard()
        if side.job.trusted:
            return Outcome(verdict, message)
        return with_last_words(Outcome(verdict, message), output, side.job)


def _outcome_of(finished: Finished) -> Outcome:
    evidence = finished.evidence and Evidence(
        tuple(clean(symptom, 100) for symptom in finished.evidence.symptoms[:20]),
        *map(clean, (finished.evidence.code, finished.evidence.expected, finished.evidence.actual)),
    )
    verdict = Verdict.PASSED if finished.passed else Verdict.FAILED
    return Outcome(verdict, clean(finished.message), clean(finished.traceback), evidence=evidence)
