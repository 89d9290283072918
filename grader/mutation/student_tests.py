"""Scores a student's tests by the mutants that they kill.

Those tests report on themselves, so nothing they say counts until it has been seen to follow the
code under test. Each run is a fresh process that is told nothing of its subject. Every run of a
round has the same tests, and the order of a round is secret. A test that ever contradicts itself
is set aside.

Untrusted mutants, which are students' programs, come last and have their own time. So one that
loops or is erratic costs the tests no other kill.
"""

import math
import os
import random
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from queue import SimpleQueue

from msgspec.structs import replace as changed

from grader.course.manifests import MutationSettings
from grader.course.model import Course, Module, Mutant
from grader.environments.sides import sides_of
from grader.errors import CourseError, InvalidSubmissionError, SandboxError
from grader.grading.engine import ScoreTests, retrying
from grader.grading.report import MutantResult, MutationScore, SetAside
from grader.grading.tasks import Origins, Tasks, submission_seconds
from grader.mutation.untrusted_mutants import task_serving, why_no_untrusted_mutants
from grader.sandbox.host.clock import TIMES_THE_REFERENCE, SubmissionClock
from grader.sandbox.host.outcomes import RunResult, Verdict
from grader.sandbox.host.pool import Lease, Pool
from grader.sandbox.host.run import Limits, Side, run_suite
from grader.sandbox.protocol.messages import Task
from grader.submission.own_tests import StudentTests, find_tests
from grader.submission.uploads import File

__all__ = ["score_against", "scorer", "why_no_untrusted_mutants"]

MAX_TESTS = 100
MAX_CASES = 1000
CPU_SECONDS_IN_ALL = 90

# To fake a kill, a test has to guess which runs are the mutant's and which the reference's.
REFERENCE_RUNS = 12
MIN_RUNS_PER_MUTANT = 3
MAX_UNTRUSTED_ROUNDS = 4

CONTAINER_PAIRS = 2
"""So many runs go at a time, each in a student's container and one of the course's."""


class _StoppedError(Exception):
    pass


def scored_mutants(module: Module) -> list[Mutant]:
    chosen = module.manifest.mutation.mutants
    return [mutant for mutant in module.mutants if chosen is None or mutant.id in chosen]


def score_against(
    pool: Pool, course: Course, module: Module, files: list[File], mutants: list[Mutant], seed: int
) -> MutationScore | None:
    """Score the tests among `files` by these mutants alone. None if there are no tests."""
    manifest = changed(module.manifest, mutation=MutationSettings())
    module = replace(module, manifest=manifest, mutants=tuple(mutants))

    def score() -> MutationScore | None:
        origins = Origins(replaced=course.dependencies(module))
        clock = SubmissionClock(submission_seconds(course, module))
        with scorer(pool, course, module, files) as score_tests:
            return score_tests(Tasks(course, module, seed, origins, clock))

    return retrying(score)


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
    untrusted = [mutant.id for mutant in scored_mutants(module) if mutant.manifest.untrusted]
    if untrusted and (problem := why_no_untrusted_mutants(course, module)):
        raise CourseError(f"{problem} Remove {', '.join(untrusted)} from its mutants.")
    with ExitStack() as stack:
        count = min(CONTAINER_PAIRS, os.cpu_count() or 1)
        environment = sides_of(course, module).solution
        students = [stack.enter_context(pool.student(True, environment)) for _ in range(count)]
        pairs = [(each, stack.enter_context(pool.course(False, environment))) for each in students]
        yield lambda tasks: _Scoring(pool, tasks, test_files, pairs).score()


class _Scoring:
    def __init__(
        self, pool: Pool, tasks: Tasks, files: StudentTests, pairs: list[tuple[Lease, Lease]]
    ) -> None:
        self._pool = pool
        self._tasks = tasks
        self._files = files
        self._pairs = len(pairs)
        self._free: SimpleQueue[tuple[Lease, Lease]] = SimpleQueue()
        for pair in pairs:
            self._free.put(pair)
        self._bytecode: dict[str, bytes] = {}
        self._spent: list[float] = []
        self._cpu_seconds = CPU_SECONDS_IN_ALL
        self._tests: list[str] = []
        self._set_aside: list[SetAside] = []
        self._notes = list(files.notes)

    def score(self) -> MutationScore:
        mutants = scored_mutants(self._tasks.module)
        try:
            self._screen()
            kills = self._confirmed_kills([m for m in mutants if not m.manifest.untrusted])
            if self._tests and (untrusted := [m for m in mutants if m.manifest.untrusted]):
                kills |= self._untrusted_kills(untrusted)
        except _StoppedError as stopped:
            return _score(
                self._tasks.module, {}, [], self._set_aside, " ".join([str(stopped), *self._notes])
            )
        return _score(
            self._tasks.module, kills, self._tests, self._set_aside, " ".join(self._notes)
        )

    def _confirmed_kills(self, mutants: list[Mutant]) -> dict[str, list[str]]:
        failures: dict[str | None, set[str]] = {None: set()}
        self._round([None, *mutants], self._tests, failures)

        while caught := [m for m in mutants if failures[m.id].intersection(self._tests)]:
            killers = [t for t in self._tests if any(t in failures[m.id] for m in caught)]
            self._round(_line_up(caught), killers, failures)
            # One of many guessing tests may be lucky, so a round that set any aside is repeated.
            if set(killers) <= set(self._tests):
                break
            self._cpu_seconds = 2 * CPU_SECONDS_IN_ALL
        return {m.id: [test for test in self._tests if test in failures[m.id]] for m in caught}

    def _screen(self) -> None:
        """Keep the tests that pass on the reference, and set the others aside."""
        run = self._run(None, None)
        self._bytecode = run.bytecode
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
        unsteady: set[str] = set()
        for subject, run in self._in_secret_order(subjects, partial(self._run, tests=tests)):
            failed = {test for test in tests if not run.passed(test)}
            before = failures.setdefault(subject.id if subject else None, failed)
            unsteady |= failed ^ before.intersection(tests)
        reason = "It gives different results on the same code."
        self._set_aside += [SetAside(test, reason) for test in self._tests if test in unsteady]
        self._tests = [test for test in self._tests if test not in unsteady]

    def _in_secret_order(
        self, subjects: list[Mutant | None], run: Callable[[Mutant | None], RunResult]
    ) -> Iterable[tuple[Mutant | None, RunResult]]:
        random.SystemRandom().shuffle(subjects)
        with ThreadPoolExecutor(self._pairs) as threads:
            return zip(subjects, list(threads.map(run, subjects)), strict=True)

    @contextmanager
    def _pair(self) -> Iterator[tuple[Lease, Lease]]:
        student, course = self._free.get()
        try:
            yield student, course
        except BaseException:
            student.discard()  # Either runner may be in the middle of a call.
            course.discard()
            raise
        finally:
            self._free.put((student, course))

    def _side_of_tests(self, lease: Lease, tests: list[str] | None) -> Side:
        suite = self._files.suite(None if tests is None else tuple(tests))
        suite = changed(suite, wants_bytecode=tests is None)
        task = self._tasks.student_side(None, suite, self._files.sources)
        sources = {
            name: changed(source, bytecode=self._bytecode.get(name, b""))
            for name, source in task.sources.items()
        }
        return Side(lease, changed(task, sources=sources))

    def _run(self, mutant: Mutant | None, tests: list[str] | None) -> RunResult:
        module = self._tasks.module
        subject = module.with_file(mutant.file, mutant.source) if mutant else module.references
        with self._pair() as (student, course):
            run = run_suite(
                self._side_of_tests(student, tests),
                Side(course, self._tasks.course_side(subject=subject)),
                replace(
                    self._tasks.limits(),
                    cpu_seconds_in_all=self._cpu_seconds - sum(self._spent),
                    cases=MAX_CASES,
                ),
            )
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

    def _untrusted_kills(self, mutants: list[Mutant]) -> dict[str, list[str]]:
        """A test that contradicts itself here only loses the kill: the mutant may be to blame."""
        tasks, limits = self._tasks, self._untrusted_limits(len(mutants))
        served = {mutant.id: task_serving(tasks, mutant.source) for mutant in mutants}
        reference = task_serving(tasks, tasks.module.reference)
        kills = {mutant.id: set(self._tests) for mutant in mutants}

        def run(mutant: Mutant | None, tests: list[str]) -> RunResult:
            task = served[mutant.id] if mutant else reference
            try:
                return retrying(lambda: self._run_apart(task, tests, limits))
            except SandboxError:
                if mutant is None:
                    raise
                return RunResult(stopped_at_import=True)  # The mutant wrecks its container.

        subjects: list[Mutant | None] = [*mutants]
        for _ in range(1 + MAX_UNTRUSTED_ROUNDS):
            tests = [test for test in self._tests if any(test in each for each in kills.values())]
            before = sum(map(len, kills.values()))
            for subject, result in self._in_secret_order(subjects, partial(run, tests=tests)):
                if subject is None:
                    kills = {key: set(filter(result.passed, each)) for key, each in kills.items()}
                elif not result.stopped_at_import:
                    kills[subject.id] &= {t for t in result.cases if not result.passed(t)}
            if limits.submission.overrun:
                self._notes.append(f"Your tests ran out of time on {', '.join(kills)}.")
                return {}
            is_confirmed = None in subjects and before == sum(map(len, kills.values()))
            if is_confirmed or not (caught := [m for m in mutants if kills[m.id]]):
                break
            subjects = _line_up(caught)
        return {key: [test for test in self._tests if test in each] for key, each in kills.items()}

    def _untrusted_limits(self, mutants: int) -> Limits:
        """A run ends at its first timeout, and there is time for every mutant to loop."""
        tasks, limits = self._tasks, self._tasks.limits()
        per_run = max(2 * limits.cpu_seconds_per_test, TIMES_THE_REFERENCE * self._spent[0])
        in_loops = mutants * (1 + MIN_RUNS_PER_MUTANT) * limits.cpu_seconds_per_test
        return replace(
            limits,
            cpu_seconds_in_all=per_run,
            cases=MAX_CASES,
            stop_at_first_timeout=True,
            submission=SubmissionClock(submission_seconds(tasks.course, tasks.module) + in_loops),
        )

    def _run_apart(self, task: Task, tests: list[str], limits: Limits) -> RunResult:
        """In a new container, even for the reference: an object's address tells a used one."""
        with (
            self._pair() as (student, _),
            self._pool.student(environment=self._tasks.sides.solution) as apart,
        ):
            return run_suite(self._side_of_tests(student, tests), Side(apart, task), limits)


def _line_up(caught: list[Mutant]) -> list[Mutant | None]:
    """The subjects of a round that confirms kills."""
    repeats = max(MIN_RUNS_PER_MUTANT, math.ceil(REFERENCE_RUNS / len(caught)))
    return [*[None] * REFERENCE_RUNS, *caught * repeats]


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
