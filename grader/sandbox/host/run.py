"""One run of a suite: the host relays calls between two sides, keeps the time, and takes notes.

A timeout, a crash or a blocked call ends both runners. New ones go on from the next test.
"""

import time
from collections import Counter, deque
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from itertools import permutations
from typing import TypeVar

import msgspec

from grader.errors import SandboxError
from grader.sandbox.host.clock import (
    Clock,
    OutOfTimeError,
    SubmissionClock,
    SubmissionOutOfTimeError,
)
from grader.sandbox.host.container import Container, RunnerEndedError
from grader.sandbox.host.cores import claim_core, pinned_to
from grader.sandbox.host.crash_report import cause_of_crash, with_stack_and_prints
from grader.sandbox.host.figures import Drawing, DrawingFailedError
from grader.sandbox.host.outcomes import Outcome, RunResult, Verdict, outcome_of
from grader.sandbox.host.pool import Lease
from grader.sandbox.protocol import messages
from grader.sandbox.protocol.frames import GarbageError
from grader.sandbox.protocol.messages import (
    MAX_NESTED_CALLS,
    OUTSIDE_TESTS,
    Call,
    Evidence,
    Explain,
    Finished,
    Reply,
    Task,
)
from grader.text import clean, shorten

MAX_NOTES = 20
_NOT_DRAWN = "A figure took too much time or memory to draw, so not all are shown."

T = TypeVar("T")
_ENDS_THE_RUNNERS = (Verdict.TIMEOUT, Verdict.CRASHED)


@dataclass(frozen=True)
class Side:
    lease: Lease
    task: Task


@dataclass(frozen=True)
class Limits:
    cpu_seconds_per_test: float
    cpu_seconds_in_all: float
    cases: int = 10_000
    optional_tests: frozenset[str] = frozenset()
    """The suite's last tests, the rest of which are dropped once one times out or crashes."""
    submission: SubmissionClock = field(default_factory=SubmissionClock, compare=False)
    reference_seconds: dict[str, float] = field(default_factory=dict)
    """A test that takes the reference long gets a multiple of that."""
    passed_by_reference: frozenset[str] = frozenset()
    """With this very seed. If the course's side breaks in one of these, the code is at fault."""
    stop_at_first_timeout: bool = False
    figures: int = 0
    import_seconds: float = 0
    """For the solution's import, where that is more than a test has."""


class CatalogFailedError(SandboxError):
    """The course's side crashed or ran out of time, with no help from the student's code."""


class _EndedError(Exception):
    """Ends the test with this outcome, and both runners with it."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


class _TooManyTasksError(Exception):
    pass


def run_suite(tests: Side, code: Side | None, limits: Limits) -> RunResult:
    """Run the suite of the `tests` side. Without a `code` side, that task has the code too."""
    result = RunResult()
    per_test, in_all = limits.cpu_seconds_per_test, limits.cpu_seconds_in_all
    clock = Clock(
        per_test, in_all, limits.submission, limits.reference_seconds, limits.import_seconds
    )
    drawing = Drawing(limits.figures)
    suite = tests.task.suite
    assert suite is not None
    while True:
        if overrun := limits.submission.overrun:
            result.stopped = Outcome(Verdict.TIMEOUT, overrun)
            return result
        with claim_core() if code else nullcontext() as core, limits.submission.running():
            _Relay(tests, code, limits, clock, drawing, result).run(core)
        result.spent_seconds = clock.spent
        left = tuple(test for test in result.collected if test not in result.cases)
        if result.stopped or not left:
            return result
        task = msgspec.structs.replace(
            tests.task, suite=msgspec.structs.replace(suite, select=left)
        )
        tests = replace(tests, task=task)


def _renamings(sender: Container, receiver: Container) -> list[tuple[bytes, bytes]]:
    """Without containers, the two sides' folders differ, though their names are equally long."""
    pairs = zip(map(str.encode, sender.places), map(str.encode, receiver.places), strict=False)
    return [(theirs, ours) for theirs, ours in pairs if theirs != ours and len(theirs) == len(ours)]


class _Relay:
    """Relays between one pair of runners, until the suite ends or they have to be replaced."""

    def __init__(
        self,
        tests: Side,
        code: Side | None,
        limits: Limits,
        clock: Clock,
        drawing: Drawing,
        result: RunResult,
    ) -> None:
        assert tests.task.suite is not None
        self._suite = tests.task.suite
        self._sides = [tests, code] if code else [tests]
        self._limits = limits
        self._clock = clock
        self._drawing = drawing
        self._has_figures = False
        self._result = result
        self._containers: list[Container] = []
        self._pending: deque[tuple[str, str]] | None = None
        self._depth = 0
        self._renamings: list[list[tuple[bytes, bytes]]] = []
        """For what each side sends, the folders that have another name on the other."""
        self._called = self._has_ever_called = self._suite_has_stopped = False
        self._printed = self._drawn_in = ""
        self._started = 0.0

    @property
    def _active(self) -> int:
        """The side whose turn it is, which follows from the depth of nested calls."""
        return self._depth % 2

    def run(self, core: int | None) -> None:
        for side in self._sides:
            side.lease.hand_over(msgspec.structs.replace(side.task, core=core))
        self._containers = [side.lease.confined() for side in self._sides]
        self._renamings = [_renamings(*pair) for pair in permutations(self._containers, 2)]
        self._clock.watch(self._containers)
        self._drawing.begin_runner()
        self._started = time.monotonic()
        try:
            with pinned_to(core):
                while not self._result.stopped and (self._pending is None or self._pending):
                    self._handle(self._relay_calls())
        except _EndedError as ended:
            self._record(ended.outcome)
        except DrawingFailedError:
            self._discard_containers()
            self._result.notes.setdefault(_NOT_DRAWN, set()).add(self._drawn_in)
        except _TooManyTasksError:
            limit = self._containers[0].confinement.max_tasks
            self._discard_containers()
            message = f"Your code started more than {limit} threads or processes."
            self._record(Outcome(Verdict.CRASHED, message))
        except SubmissionOutOfTimeError as error:
            self._record(self._crash_report(Verdict.TIMEOUT, str(error)))
            self._result.stopped_at_import = False
        except OutOfTimeError as error:
            self._blame_course_unless(self._called, str(error))
            self._record(self._crash_report(Verdict.TIMEOUT, str(error)))
        except RunnerEndedError as ended:
            self._blame_course_unless(self._depth > 0, ended.exited.output)
            cause = cause_of_crash(ended.exited)
            self._record(self._crash_report(Verdict.CRASHED, cause, ended.exited.output))
        except GarbageError:
            self._blame_course_unless(self._called, "it broke the protocol")
            message = "Your code wrote to the grader's connection, or sent what cannot be read."
            self._record(self._crash_report(Verdict.CRASHED, message))
        else:
            if self._pending and not self._suite_has_stopped:
                self._sides[0].lease.discard()  # The tests' runner has gone on to the next test.
                del self._containers[0]
        self._forget_unfinished_tests()
        for container in self._containers:
            container.quit()

    def _discard_containers(self) -> None:
        for side in self._sides:
            side.lease.discard()
        self._containers = []

    def _draw(self, test: str) -> None:
        """This is done between tests, and off their clock."""
        is_wanted = self._drawing.left and test not in self._limits.optional_tests
        if self._has_figures and is_wanted and not self._result.stopped:
            self._has_figures, self._drawn_in = False, test
            self._result.figures += self._drawing.fetch(self._containers[1], test)
            self._clock.begin_test()

    def _forget_unfinished_tests(self) -> None:
        """A fixture can interleave the cases of tests. Some of a test's cases are no pass."""
        for test in {test for test, _ in self._pending or ()} & self._result.cases.keys():
            if self._result.passed(test):
                del self._result.cases[test]

    def _on_tick(self) -> None:
        self._clock.on_tick()
        for side, container in zip(self._sides, self._containers, strict=True):
            if side.task.concurrency != "none" and container.has_too_many_tasks():
                raise _TooManyTasksError

    def _relay_calls(self) -> messages.FromRunner:
        """Pass calls and replies on, and return the first message that is for the host."""
        containers, clock, on_tick = self._containers, self._clock, self._on_tick
        while True:
            sender = self._depth % 2
            message, payload = containers[sender].receive(on_tick)
            if type(message) is Call and len(containers) == 2 and self._depth < MAX_NESTED_CALLS:
                if self._depth == 0:
                    clock.begin_call(clean(message.name, 100))
                self._depth += 1
                self._called = self._has_ever_called = True
            elif type(message) is Reply and self._depth > 0:
                if message.printed or message.notes:
                    self._take_notes(message)
                self._depth -= 1
                if self._depth == 0:
                    clock.begin_call("")
                    self._has_figures = message.has_figures
            else:
                return message
            clock.note_overhead(sender, message.overhead)
            for theirs, ours in self._renamings[sender]:
                payload = payload.replace(theirs, ours)
            containers[1 - sender].send(message, payload)

    def _handle(self, message: messages.FromRunner) -> None:
        task = self._sides[self._active].task
        match message:
            case messages.Blocked(module) if module in task.blocked:
                raise _EndedError(
                    Outcome(Verdict.BLOCKED, f"It needs {module}, which is not there.")
                )
            case messages.CannotCross(reason, line):
                problem = f"Between the tests and the solution, {clean(reason, 300)}."
                raise _EndedError(Outcome(Verdict.FAILED, problem, line=line))
            case messages.ForbiddenCall(name, path, line):
                call = messages.ForbiddenCall(clean(name, 100), clean(path, 200), line)
                self._keep(call, self._result.forbidden_calls)
            case messages.Endless(reason):
                raise OutOfTimeError(clean(reason, 200))
            case messages.Loaded(bytecode) if self._depth == 0 and self._pending is None:
                if not self._result.loaded:  # A later one may be the tests' own word.
                    self._result.bytecode = bytecode
                self._result.loaded, self._called = True, False
                self._result.import_seconds = self._clock.end_test()
            case messages.Collected(cases, marks) if self._depth == 0 and self._pending is None:
                self._result.marks = marks
                self._begin_tests(cases)
                self._draw(OUTSIDE_TESTS)
            case Finished() if self._depth == 0:
                self._take_notes(message)
                self._note_uses(message)
                test = self._pending[0][0] if self._pending else OUTSIDE_TESTS
                self._record(outcome_of(message))
                self._draw(test)
            case _:
                raise GarbageError

    def _begin_tests(self, cases: tuple[tuple[str, str], ...]) -> None:
        if len(cases) > self._limits.cases:
            message = f"There are {len(cases)} test cases. The limit is {self._limits.cases}."
            self._result.stopped = Outcome(Verdict.FAILED, message)
            return
        self._pending = deque((clean(test, 200), clean(case, 200)) for test, case in cases)
        if not self._result.collected and not self._result.stopped:
            self._result.collected = list(dict.fromkeys(test for test, _ in self._pending))
            self._result.printed_at_import = self._printed
        elif not self._result.stopped and not self._makes_progress():
            self._result.stopped = Outcome(Verdict.FAILED, "The tests change from run to run.")
        self._printed, self._called = "", False
        self._result.import_seconds += self._clock.end_test()
        self._clock.allow_for(self._pending[0][0] if self._pending else "")
        self._started = time.monotonic()

    def _note_uses(self, finished: Finished) -> None:
        self._result.changed |= finished.changed
        self._result.unpermitted |= finished.unpermitted
        if self._pending and self._suite.permits is None:
            self._result.used.setdefault(self._pending[0][0], set()).update(finished.used)
        if self._pending and self._suite.traced:
            self._result.reached.setdefault(self._pending[0][0], Counter()).update(finished.reached)

    def _makes_progress(self) -> bool:
        left = set(self._result.collected) - self._result.cases.keys()
        return bool(self._pending) and all(test in left for test, _ in self._pending or ())

    def _take_notes(self, message: Reply | Finished) -> None:
        if message.printed:
            self._printed = shorten(self._printed + clean(message.printed))
        for note in message.notes[:MAX_NOTES]:
            self._keep(clean(note, 500), self._result.notes)

    def _keep(self, remark: T, remarks: dict[T, set[str]]) -> None:
        if remark in remarks or len(remarks) < MAX_NOTES:
            remarks.setdefault(remark, set()).add(self._pending[0][0] if self._pending else "")

    def _record(self, outcome: Outcome) -> None:
        now = time.monotonic()
        printed = shorten(self._printed + outcome.printed)
        charged, seconds = self._clock.end_test(), now - self._started
        outcome = replace(outcome, printed=printed, seconds=seconds, own_seconds=charged)
        self._started, self._printed, self._called = now, "", False
        if not self._pending:
            passed = outcome.verdict == Verdict.PASSED
            self._result.stopped_at_import = True
            self._result.stopped = replace(outcome, verdict=Verdict.FAILED) if passed else outcome
            return
        test, case = self._pending.popleft()
        cases = self._result.cases.setdefault(test, {})
        cases[case if case not in cases else f"{case} ({len(cases) + 1})"] = outcome
        self._clock.allow_for(self._pending[0][0] if self._pending else "")
        has_failed, suite = outcome.verdict != Verdict.PASSED, self._suite
        lacks_a_permit = self._result.unpermitted and suite.stop_if_unpermitted
        self._suite_has_stopped = lacks_a_permit or (has_failed and suite.stop_at_first_failure)
        is_last = outcome.verdict == Verdict.TIMEOUT and self._limits.stop_at_first_timeout
        is_last |= test in self._limits.optional_tests and outcome.verdict in _ENDS_THE_RUNNERS
        if self._suite_has_stopped:
            self._result.stopped = Outcome(Verdict.FAILED, "An earlier test failed.")
        elif is_last:
            self._result.stopped = outcome
        elif self._pending and self._clock.exhausted:
            limit = self._limits.cpu_seconds_in_all
            self._result.stopped = Outcome(Verdict.TIMEOUT, f"The run had used its {limit:g} s.")

    def _blame_course_unless(self, student_involved: bool, detail: str) -> None:
        catalog_grades_student = len(self._sides) == 2 and self._sides[0].task.trusted
        # What an earlier call returned can be too much for a test that the reference gets through.
        test = self._pending[0][0] if self._pending else OUTSIDE_TESTS
        student_involved |= self._has_ever_called and test in self._limits.passed_by_reference
        if catalog_grades_student and not student_involved:
            raise CatalogFailedError(f"the course's side failed by itself: {detail}")

    def _crash_report(self, verdict: Verdict, message: str, output: str | None = None) -> Outcome:
        """Without `output`, the runner at fault is still alive, so its container is stopped."""
        side, suite_folder = self._sides[self._active], self._containers[self._active].suite_folder
        outcome = Outcome(verdict, message, evidence=self._waiting_call())
        if output is None:
            output = self._containers.pop(self._active).stop()
            side.lease.discard()
        if side.task.trusted:
            return outcome
        return with_stack_and_prints(outcome, output, side.task, suite_folder)

    def _waiting_call(self) -> Evidence | None:
        """The catalog's side knows which call the solution has not answered."""
        if not (self._active and self._pending and self._sides[0].task.is_catalog):
            return None
        answer = self._containers[0].ask(Explain())
        return outcome_of(answer).evidence if isinstance(answer, Finished) else None
