"""Scores a student's tests by the mutants that they kill.

Those tests report on themselves, so nothing they say counts until it has been seen to follow the
code under test. Each run is a fresh process that is told nothing of its subject. Every run of a
round has the same tests, and the order of a round is secret. A test that ever contradicts itself
is set aside.
"""

import math
import os
import random
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from queue import SimpleQueue

from grader.course.model import Course, Module, Mutant
from grader.environments.sides import sides_of
from grader.errors import InvalidSubmissionError
from grader.grading.engine import ScoreTests
from grader.grading.report import MutantResult, MutationScore, SetAside
from grader.grading.tasks import Tasks
from grader.sandbox.host.outcomes import RunResult, Verdict
from grader.sandbox.host.pool import Lease, Pool
from grader.sandbox.host.run import Side, run_suite
from grader.submission.own_tests import StudentTests, find_tests
from grader.submission.uploads import File

MAX_TESTS = 100
MAX_CASES = 1000
CPU_SECONDS_IN_ALL = 90

# To fake a kill, a test has to guess which runs are the mutant's and which the reference's.
REFERENCE_RUNS = 12
MIN_RUNS_PER_MUTANT = 3

CONTAINER_PAIRS = 2
"""So many runs go at a time, each in a student's container and one of the course's."""


class _StoppedError(Exception):
    pass


def scored_mutants(module: Module) -> list[Mutant]:
    chosen = module.manifest.mutation.mutants
    return [mutant for mutant in module.mutants if chosen is None or mutant.id in chosen]


@contextmanager
def scorer(pool: Pool, course: Course, module: Module, files: list[File]) -> Iterator[ScoreTests]:
    """Start the containers now, so that they come up while the solution is being graded."""
    try:
        test_files = None if module.is_in_a_kit else find_tests(course, module, files)
    except InvalidSubmissionError as invalid:
        no_kills = _score(module, {}, [], [], str(invalid))
        yield lambda _: no_kills
        return
    if test_files is None:
        yield lambda _: None
        return
    with ExitStack() as stack:
        count = min(CONTAINER_PAIRS, os.cpu_count() or 1)
        environment = sides_of(course, module).solution
        students = [stack.enter_context(pool.student(True, environment)) for _ in range(count)]
        pairs = [(each, stack.enter_context(pool.course(False, environment))) for each in students]
        yield lambda tasks: _Scoring(tasks, test_files, pairs).score()


class _Scoring:
    def __init__(self, tasks: Tasks, files: StudentTests, pairs: list[tuple[Lease, Lease]]) -> None:
        self._tasks = tasks
        self._files = files
        self._pairs = len(pairs)
        self._free: SimpleQueue[tuple[Lease, Lease]] = SimpleQueue()
        for pair in pairs:
            self._free.put(pair)
        self._spent: list[float] = []
        self._cpu_seconds = CPU_SECONDS_IN_ALL
        self._tests: list[str] = []
        self._set_aside: list[SetAside] = []
        self._notes = list(files.notes)

    def score(self) -> MutationScore:
        try:
            kills = self._confirmed_kills()
        except _StoppedError as stopped:
            return _score(
                self._tasks.module, {}, [], self._set_aside, " ".join([str(stopped), *self._notes])
            )
        return _score(
            self._tasks.module, kills, self._tests, self._set_aside, " ".join(self._notes)
        )

    def _confirmed_kills(self) -> dict[str, list[str]]:
        self._screen()
        mutants = scored_mutants(self._tasks.module)
        failures: dict[str | None, set[str]] = {None: set()}
        self._round([None, *mutants], self._tests, failures)

        while caught := [m for m in mutants if failures[m.id].intersection(self._tests)]:
            killers = [t for t in self._tests if any(t in failures[m.id] for m in caught)]
            repeats = max(MIN_RUNS_PER_MUTANT, math.ceil(REFERENCE_RUNS / len(caught)))
            self._round([*[None] * REFERENCE_RUNS, *caught * repeats], killers, failures)
            # One of many guessing tests may be lucky, so a round that set any aside is repeated.
            if set(killers) <= set(self._tests):
                break
            self._cpu_seconds = 2 * CPU_SECONDS_IN_ALL
        return {m.id: [test for test in self._tests if test in failures[m.id]] for m in caught}

    def _screen(self) -> None:
        """Keep the tests that pass on the reference, and set the others aside."""
        run = self._run(None, None)
        self._notes += sorted(run.notes)
        if run.stopped and not run.collected:
            raise _StoppedError(f"Your tests could not start. {run.stopped.message}")
        if not run.collected:
            raise _StoppedError("No tests were found. A test is a function called test_something.")
        if len(run.collected) > MAX_TESTS:
            raise _StoppedError(f"There are {len(run.collected)} tests. The limit is {MAX_TESTS}.")
        for test in run.collected:
            if run.passed(test):
                self._tests.append(test)
            elif (outcome := run.outcome(test)).verdict == Verdict.BLOCKED:
                self._set_aside.append(SetAside(test, f"{outcome.message} It may well be right."))
            else:
                reason = f"It does not pass on a correct solution: {outcome.message}"
                self._set_aside.append(SetAside(test, reason))
        if not self._tests:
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
        with ThreadPoolExecutor(self._pairs) as threads:
            runs = list(threads.map(partial(self._run, tests=tests), subjects))
        for subject, run in zip(subjects, runs, strict=True):
            failed = {test for test in tests if not run.passed(test)}
            before = failures.setdefault(subject.id if subject else None, failed)
            unsteady |= failed ^ before.intersection(tests)
        reason = "It gives different results on the same code."
        self._set_aside += [SetAside(test, reason) for test in self._tests if test in unsteady]
        self._tests = [test for test in self._tests if test not in unsteady]

    def _run(self, mutant: Mutant | None, tests: list[str] | None) -> RunResult:
        module = self._tasks.module
        suite = self._files.suite(None if tests is None else tuple(tests))
        subject = module.with_file(mutant.file, mutant.source) if mutant else module.references
        student, course = pair = self._free.get()
        try:
            run = run_suite(
                Side(student, self._tasks.student_side(None, suite, self._files.sources)),
                Side(course, self._tasks.course_side(subject=subject)),
                replace(
                    self._tasks.limits(),
                    cpu_seconds_in_all=self._cpu_seconds - sum(self._spent),
                    cases=MAX_CASES,
                ),
            )
        except BaseException:
            course.discard()  # The course's runner may be in the middle of a call.
            raise
        finally:
            self._free.put(pair)
        self._spent.append(run.spent_seconds)
        if overrun := self._tasks.clock.overrun:
            raise _StoppedError(
                f"Your tests ran out of time before any kill was confirmed. {overrun}"
            )
        if sum(self._spent) >= self._cpu_seconds:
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
