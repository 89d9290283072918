"""Runs the tests on generated inputs, each with runners and clocks of its own.

So the reference is never in one process with a catalog, and no other test pays for their time.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from grader.course.model import CatalogTest
from grader.errors import ReferenceFailedError, SandboxError
from grader.grading.tasks import REFERENCE_CPU_SECONDS, Tasks
from grader.sandbox.host.clock import TIMES_THE_REFERENCE, SubmissionClock
from grader.sandbox.host.outcomes import Outcome, RunResult, Verdict
from grader.sandbox.host.pool import Lease, Pool
from grader.sandbox.host.run import CatalogFailedError, Limits, Side, run_suite
from grader.sandbox.protocol.messages import OUTSIDE_TESTS, Suite
from grader.submission.solution import Solution

SECONDS_TO_SHRINK = 3

_FILE = "test_generated_inputs.py"
_STEPS = ("test_draw", "test_compare", "test_shrink", "test_show", "test_offer")
_DRAW, _COMPARE, _SHRINK, _SHOW, _OFFER = _STEPS
# Evidence takes a bare call to be set-up, and would list every call that was made in it.
_SUITE = """
from pathlib import Path
from _grader.sandbox.guest.inputs.trial import Trial

trial = Trial(**{settings!a}, suites=Path(__file__).parents[1])

def test_draw(): return trial.draw()
def test_compare(): return trial.compare()
def test_shrink(): return trial.shrink()
def test_show(): return trial.show()
def test_offer(): return trial.offer()
"""
_BROKE_OFF = "the reference or a strategy crashed, or ran out of time."


@dataclass(frozen=True)
class Offer:
    """A test that tells a solution from the reference."""

    function: str
    body: str


@dataclass(frozen=True)
class InputsRun:
    pool: Pool
    tasks: Tasks
    solution: Solution
    lease: Lease
    catalog: Suite
    """Its permits and its rules for stopping hold here too."""
    limits: Limits

    def add_to(self, run: RunResult, tests: Iterable[CatalogTest]) -> None:
        for test in tests:
            if self._has_stopped(run):
                return
            try:
                steps = self._run(test, _STEPS[:-1])
                outcome = _outcome_of(steps)
            except SandboxError as error:
                steps, outcome = RunResult(), _set_aside(test, error)
            run.collected.append(test.name)
            run.cases[test.name] = {test.name: outcome}
            run.unpermitted |= steps.unpermitted
            run.used[test.name] = steps.used.get(_COMPARE, set())
            if not test.informs:
                self._take_remarks(run, steps, test.name)

    def offer(self, test: CatalogTest) -> Offer | None:
        assert test.inputs is not None
        steps = self._run(test, _STEPS)
        # If a call never returns, making that call is test enough.
        has_ended = steps.outcome(_COMPARE).verdict in (Verdict.TIMEOUT, Verdict.CRASHED)
        step = _COMPARE if has_ended else _OFFER
        evidence = steps.outcome(step).evidence if step in steps.cases else None
        return Offer(test.inputs.function, evidence.code) if evidence and evidence.code else None

    def _has_stopped(self, run: RunResult) -> bool:
        has_failed = not all(map(run.passed, run.cases))
        return bool(
            run.stopped_at_import
            or (has_failed and self.catalog.stop_at_first_failure)
            or (run.unpermitted and self.catalog.stop_if_unpermitted)
            or (run.has_timeouts and self.limits.stop_at_first_timeout)
        )

    def _run(self, test: CatalogTest, steps: tuple[str, ...]) -> RunResult:
        task = self.tasks.with_reference(self._suite(test, steps), self.solution)
        with self.pool.course(environment=self.tasks.sides.inputs) as course:
            student = Side(self.lease, self.tasks.student_side(self.solution))
            return run_suite(Side(course, task), student, self._limits(test))

    def _suite(self, test: CatalogTest, steps: tuple[str, ...]) -> Suite:
        inputs = test.inputs
        assert inputs is not None
        modules = self.tasks.course.with_dependencies([self.tasks.module]).values()
        settings = {
            "module": inputs.module,
            "graded": [part.import_name for module in modules for part in module.parts],
            "function": inputs.function,
            "strategy": inputs.settings.strategy,
            "examples": inputs.settings.examples,
            "tolerance": inputs.settings.tolerance,
            "seconds_to_shrink": SECONDS_TO_SHRINK,
        }
        permits = self.catalog.permits
        return Suite(
            files={_FILE: _SUITE.format(settings=settings).encode()},
            targets=(_FILE,),
            select=steps,
            permits=permits and dict.fromkeys(_STEPS, permits.get(test.name, frozenset())),
            load_first=(inputs.module,),
        )

    def _limits(self, test: CatalogTest) -> Limits:
        """A solution has the time of any test, and Hypothesis's own time is not taken from it."""
        known = self.limits.reference_seconds
        like_the_reference = dict.fromkeys(_STEPS, known.get(test.name, 0)) | {
            OUTSIDE_TESTS: known.get(OUTSIDE_TESTS, 0),
            _DRAW: REFERENCE_CPU_SECONDS / TIMES_THE_REFERENCE,
            _SHRINK: (SECONDS_TO_SHRINK + 1) / TIMES_THE_REFERENCE,
        }
        return Limits(
            self.limits.cpu_seconds_per_test,
            cpu_seconds_in_all=float("inf"),
            submission=SubmissionClock(),
            reference_seconds=like_the_reference,
            optional_tests=frozenset(_STEPS),
            passed_by_reference=frozenset((_SHRINK, _SHOW, _OFFER)),
            import_seconds=self.limits.import_seconds,
        )

    def _take_remarks(self, run: RunResult, steps: RunResult, test: str) -> None:
        for note in steps.notes:
            run.notes.setdefault(note, set()).add(test)
        for call in steps.forbidden_calls:
            run.forbidden_calls.setdefault(call, set()).add(test)


def _outcome_of(steps: RunResult) -> Outcome:
    """The comparison gives the verdict. Later steps can only find a smaller call to show."""
    if steps.stopped_at_import and steps.stopped:
        if steps.loaded:
            raise ReferenceFailedError(steps.stopped.message)
        return steps.stopped
    if not steps.passed(_DRAW):
        raise ReferenceFailedError(steps.outcome(_DRAW).message)
    first, smallest = steps.outcome(_COMPARE), steps.outcome(_SHOW)
    if first.verdict == smallest.verdict == Verdict.FAILED and _SHOW in steps.cases:
        return replace(smallest, seconds=first.seconds, own_seconds=first.own_seconds)
    return first


def _set_aside(test: CatalogTest, error: SandboxError) -> Outcome:
    """A fault of ours or the course's makes a grade ERROR, unless the test only informs."""
    assert test.inputs is not None
    if isinstance(error, ReferenceFailedError | CatalogFailedError):
        # What a crashed runner printed may quote the reference.
        why = _BROKE_OFF if isinstance(error, CatalogFailedError) else error
        problem = f"The generated inputs of {test.inputs.function} cannot be used: {why}"
        if not test.informs:
            raise ReferenceFailedError(problem) from error
    elif test.informs:
        problem = f"A container failed while {test.inputs.function} ran on generated inputs."
    else:
        raise error
    return Outcome(Verdict.PASSED, problem, skipped=True)
