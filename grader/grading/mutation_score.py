"""Grading a student's tests by the mutants that they kill.

Those tests report on themselves, so nothing they say counts until it has been seen to follow the
code under test. Each run is a fresh process that is told nothing of its subject. Every run of a
round has the same tests, and the order of a round is secret. A test that ever contradicts itself
is set aside.
"""

import math
import os
import random
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from queue import SimpleQueue

from grader.course.model import Module, Mutant
from grader.grading.jobs import Jobs
from grader.grading.report import MutantResult, MutationScore, SetAside
from grader.sandbox.guest.messages import Suite
from grader.sandbox.outcomes import RunResult, Verdict
from grader.sandbox.pool import Pool, Slot
from grader.sandbox.run import Allowance, Side, run_suite

MAX_TESTS = 100
MAX_CASES = 1000
CPU_SECONDS_IN_ALL = 90
WALL_SECONDS_IN_ALL = 600

# To fake a kill, a test has to guess which runs are the mutant's and which the reference's.
REFERENCE_RUNS = 12
MIN_RUNS_PER_MUTANT = 3

LANES = 2
"""Pairs of containers that share the runs."""


class _StoppedError(Exception):
    pass


def scored_mutants(module: Module) -> list[Mutant]:
    chosen = module.manifest.mutation.mutants
    return [mutant for mutant in module.mutants if chosen is None or mutant.id in chosen]


@contextmanager
def scoring(pool: Pool, files: dict[str, bytes]) -> Iterator[Callable[[Jobs], MutationScore]]:
    """Its containers come up while the caller does something else."""

    def score(jobs: Jobs) -> MutationScore:
        trial = _Trial(jobs, files, lanes)
        try:
            kills = trial.kills()
        except _StoppedError as stopped:
            return no_kills(jobs.module, str(stopped), trial.set_aside)
        return _score(jobs.module, kills, trial.tests, trial.set_aside, "")

    with ExitStack() as stack:
        count = min(LANES, os.cpu_count() or 1)
        students = [stack.enter_context(pool.student(with_pytest=True)) for _ in range(count)]
        lanes = [(each, stack.enter_context(pool.course(with_pytest=False))) for each in students]
        yield score


def no_kills(module: Module, why: str, set_aside: Iterable[SetAside] = ()) -> MutationScore:
    return _score(module, {}, [], set_aside, why)


def shortfall(module: Module, score: MutationScore | None) -> str:
    """Why the module's bar is not met, if it sets one."""
    settings = module.manifest.mutation
    if not settings.is_set:
        return ""
    if score is None:
        return f"This module also asks for your tests: send {module.test_file_name}."
    if alive := [m.id for m in score.mutants if m.id in settings.required and not m.killed_by]:
        return f"Your tests must kill {', '.join(alive)}."
    if score.score < settings.bar:
        return f"Your tests kill {score.score:.0%} of the mutants. The bar is {settings.bar:.0%}."
    return ""


class _Trial:
    def __init__(self, jobs: Jobs, files: dict[str, bytes], lanes: list[tuple[Slot, Slot]]) -> None:
        self._jobs = jobs
        self._files = files
        self._lanes = len(lanes)
        self._free: SimpleQueue[tuple[Slot, Slot]] = SimpleQueue()
        for lane in lanes:
            self._free.put(lane)
        self._spent: list[float] = []
        self._cpu_seconds = CPU_SECONDS_IN_ALL
        self._deadline = time.monotonic() + WALL_SECONDS_IN_ALL
        self.tests: list[str] = []
        self.set_aside: list[SetAside] = []

    def kills(self) -> dict[str, list[str]]:
        self._screen()
        mutants = scored_mutants(self._jobs.module)
        failures: dict[str | None, set[str]] = {None: set()}
        self._round([None, *mutants], self.tests, failures)

        while caught := [m for m in mutants if failures[m.id].intersection(self.tests)]:
            killers = [t for t in self.tests if any(t in failures[m.id] for m in caught)]
            repeats = max(MIN_RUNS_PER_MUTANT, math.ceil(REFERENCE_RUNS / len(caught)))
            self._round([*[None] * REFERENCE_RUNS, *caught * repeats], killers, failures)
            # Of many tests that guess, one may be lucky. It must be so again without the others.
            if set(killers) <= set(self.tests):
                break
            self._cpu_seconds = 2 * CPU_SECONDS_IN_ALL
        return {m.id: [test for test in self.tests if test in failures[m.id]] for m in caught}

    def _screen(self) -> None:
        run = self._run(None, None)
        if run.stopped and not run.collected:
            raise _StoppedError(f"Your tests could not start. {run.stopped.message}")
        if not run.collected:
            raise _StoppedError("No tests were found. A test is a function called test_something.")
        if len(run.collected) > MAX_TESTS:
            raise _StoppedError(f"There are {len(run.collected)} tests. The limit is {MAX_TESTS}.")
        for test in run.collected:
            if run.passed(test):
                self.tests.append(test)
            elif (outcome := run.outcome(test)).verdict == Verdict.BLOCKED:
                self.set_aside.append(SetAside(test, f"{outcome.message} It may well be right."))
            else:
                reason = f"It does not pass on a correct solution: {outcome.message}"
                self.set_aside.append(SetAside(test, reason))
        if not self.tests:
            raise _StoppedError("None of your tests passes on a correct solution.")

    def _round(
        self,
        subjects: list[Mutant | None],
        tests: list[str],
        failures: dict[str | None, set[str]],
    ) -> None:
        """Run `tests` on each subject, where None is the reference, and compare with before."""
        random.SystemRandom().shuffle(subjects)
        unsteady: set[str] = set()
        with ThreadPoolExecutor(self._lanes) as threads:
            runs = list(threads.map(partial(self._run, tests=tests), subjects))
        for subject, run in zip(subjects, runs, strict=True):
            failed = {test for test in tests if not run.passed(test)}
            before = failures.setdefault(subject.id if subject else None, failed)
            unsteady |= failed ^ before.intersection(tests)
        reason = "It gives different results on the same code."
        self.set_aside += [SetAside(test, reason) for test in self.tests if test in unsteady]
        self.tests = [test for test in self.tests if test not in unsteady]

    def _run(self, mutant: Mutant | None, tests: list[str] | None) -> RunResult:
        module = self._jobs.module
        select = None if tests is None else tuple(tests)
        suite = Suite(self._files, (module.test_file_name,), select, explain_asserts=tests is None)
        subject = mutant.source if mutant else module.reference
        student, course = lane = self._free.get()
        try:
            run = run_suite(
                Side(student, self._jobs.student_side(None, suite)),
                Side(course, self._jobs.course_side(subject=subject)),
                Allowance(
                    module.manifest.cpu_seconds, self._cpu_seconds - sum(self._spent), MAX_CASES
                ),
            )
        except BaseException:
            course.discard()  # It may be in the middle of a call.
            raise
        finally:
            self._free.put(lane)
        self._spent.append(run.spent_seconds)
        if sum(self._spent) >= self._cpu_seconds or time.monotonic() > self._deadline:
            raise _StoppedError(
                f"Your tests ran out of time before any kill was confirmed. They run dozens of "
                f"times and may use {self._cpu_seconds} s of CPU time in all."
            )
        return run


def _score(
    module: Module,
    kills: dict[str, list[str]],
    tests: list[str],
    set_aside: Iterable[SetAside],
    message: str,
) -> MutationScore:
    rows = [
        MutantResult(mutant.id, "killed", kills[mutant.id])
        if kills.get(mutant.id)
        else MutantResult(mutant.id, "survived", [], mutant.manifest.nudge)
        for mutant in scored_mutants(module)
    ]
    killed = sum(row.verdict == "killed" for row in rows)
    return MutationScore(
        score=killed / len(rows) if rows else 0.0,
        killed=killed,
        total=len(rows),
        mutants=rows,
        tests=tests,
        set_aside=list(set_aside),
        message=message,
    )
