"""Runs the course's own code under plain pytest and as it would be graded, and compares the two."""

import contextlib
import functools
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

import msgspec

from grader.course.model import Course, Module, Mutant
from grader.errors import InvalidSubmissionError, ReferenceFailedError, SandboxError
from grader.grading.baseline import Baseline
from grader.grading.catalog import catalog_suite, counting, names_of_tests, written
from grader.grading.catalog_run import CatalogRun
from grader.grading.engine import retrying
from grader.grading.inputs_run import Offer
from grader.grading.reference_runs import Baselines, own_run, own_tasks
from grader.grading.tasks import Code, sources_of
from grader.mutation.generator import Generated
from grader.mutation.kill_search import Difference, Fate, Judgement, compiles, judgement_of
from grader.mutation.reach import Reach, reach_of
from grader.mutation.untrusted_mutants import why_no_untrusted_mutants
from grader.sandbox.host.outcomes import Outcome, RunResult, Verdict
from grader.sandbox.host.pool import Pool
from grader.sandbox.host.run import Limits, Side, run_suite
from grader.submission.solution import Solution, find_solution, missing_file
from grader.submission.uploads import File

Subject = Code | Mutant | Generated


class Comparison:
    def __init__(self, course: Course, module: Module, pool: Pool) -> None:
        self._module = module
        self._pool = pool
        self._tasks = own_tasks(course, module)
        self._baselines = Baselines(course, pool)

    @functools.cached_property
    def baseline(self) -> Baseline:
        return retrying(lambda: self._baselines.get(self._module.id))

    def plain(
        self,
        code: Code,
        tests: Collection[str] | None,
        seed: int = 0,
        limits: Limits | None = None,
        **options: Any,
    ) -> RunResult:
        """All test files in one process with the code. None is whatever tests pytest finds."""
        module = self._module
        bridged, shared = (catalog_suite(module, tests, shared) for shared in (False, True))
        suite = msgspec.structs.replace(
            bridged,
            targets=tuple(dict.fromkeys([*bridged.targets, *shared.targets])),
            select=None if tests is None else tuple(tests),
            expressions=bridged.expressions | shared.expressions,
            permits=None,
            **options,
        )
        task = replace(self._tasks, seed=seed).plain(suite, code)

        def attempt() -> RunResult:
            with self._pool.course(environment=self._tasks.sides.tests) as lease:
                return run_suite(Side(lease, task), None, limits or self._tasks.limits_of_reference)

        return retrying(attempt)

    def reach(self, tests: Sequence[str]) -> Reach:
        module = self._module
        sources = sources_of(module, module.references)
        paths = {part.file: sources[part.import_name].path for part in module.parts}
        options: dict[str, Any] = {
            "traced": frozenset(paths.values()),
            "stop_at_first_failure": True,
        }
        traced = functools.partial(self.plain, module.references, **options)
        return reach_of(written(module, tests), paths, traced)

    def graded(
        self, code: Subject, tests: Collection[str], stop_at_timeout: bool = False, **options: Any
    ) -> RunResult:
        baseline = self.baseline

        def attempt() -> RunResult:
            with self._catalog_on(code) as run:
                passed = frozenset(baseline.seconds)
                run = replace(
                    run, stop_at_first_timeout=stop_at_timeout, passed_by_reference=passed
                )
                return run.graded(tests, baseline, **options)

        return retrying(attempt)

    def offer(self, mutant: Mutant | Generated) -> Offer | None:
        """The function that the mutant changes is tried first, and then those that may call it."""
        baseline, changed = self.baseline, getattr(mutant, "function", "")
        tests = self._module.tests_on_inputs
        tests.sort(key=lambda test: not (test.inputs and test.inputs.function == changed))

        def attempt() -> Offer | None:
            with self._catalog_on(mutant) as run:
                return next(filter(None, (run.offer(test, baseline) for test in tests)), None)

        return retrying(attempt)

    @contextlib.contextmanager
    def _catalog_on(self, code: Subject) -> Iterator[CatalogRun]:
        """A student's program runs as a submission does, in containers that are used once."""
        pool, tasks = self._pool, self._tasks
        if isinstance(code, Mutant) and code.manifest.untrusted:
            solution = _as_submitted(tasks.course, self._module, code)
            with pool.student(environment=tasks.sides.solution) as lease:
                yield CatalogRun(pool, tasks, solution, lease, pool.student)
            return
        if isinstance(code, Mutant | Generated):
            code = self._module.with_file(code.file, code.source)
        with own_run(pool, tasks, code) as run:
            yield run

    def problems_with_inputs(self, seed: int) -> list[str]:
        """Why the reference cannot be compared with itself on this seed's generated inputs."""
        tests = [test.name for test in self._module.tests_on_inputs]
        if not tests:
            return []
        tasks = replace(self._tasks, seed=seed)
        try:
            with own_run(self._pool, tasks, self._module.references) as catalog:
                run = catalog.bridged(tests, Baseline(), tasks.limits_of_reference, permits=None)
        except ReferenceFailedError as error:
            return [str(error)]
        return [
            each.message
            if each.skipped
            else f"The reference fails {test} with seed {seed}: {each.message}"
            for test in tests
            if (each := run.outcome(test)).skipped or not run.passed(test)
        ]

    def judge(self, mutant: Generated) -> Judgement:
        """A mutant's fate as graded, with the tests on which plain pytest says otherwise."""
        if not compiles(mutant.source):
            return Judgement(Fate.INVALID, reason="It does not compile.")
        code = self._module.with_file(mutant.file, mutant.source)
        try:
            graded, found = self._both_ways(code)
            if found:
                # What differs only once has nothing to do with the bridge.
                graded, again = self._both_ways(code)
                found = [each for each in again if any(each.test == first.test for first in found)]
        except SandboxError as error:
            return Judgement(Fate.ERROR, reason=str(error))
        return replace(judgement_of(graded), differences=tuple(found))

    def _both_ways(self, code: Code) -> tuple[RunResult, list[Difference]]:
        """Plain pytest gives no verdict after a test that hangs, so both runs end there."""
        tests = counting(self._module, names_of_tests(self._module))
        limits = replace(self._tasks.limits(self.baseline), stop_at_first_timeout=True)
        graded = self.graded(code, tests, stop_at_timeout=True)
        plain = self.plain(code, tests := written(self._module, tests), limits=limits)
        cut_short = [run for run in (plain, graded) if run.has_timeouts]
        reached = [test for test in tests if all(test in run.cases for run in cut_short)]
        return graded, differences(plain, graded, reached)


def _as_submitted(course: Course, module: Module, mutant: Mutant) -> Solution:
    if problem := why_no_untrusted_mutants(course, module):
        raise InvalidSubmissionError(problem)
    solution = find_solution(course, module, [File(f"{module.home}/{mutant.file}", mutant.source)])
    if solution is None:
        raise InvalidSubmissionError(missing_file(module))
    solution.leave_out_demos()
    return solution


def differences(plain: RunResult, graded: RunResult, tests: Collection[str]) -> list[Difference]:
    found = []
    for test in tests:
        theirs, ours = plain.outcome(test), graded.outcome(test)
        if _word(theirs) != _word(ours):
            failure = theirs if _word(theirs) == "fails" else ours
            found.append(
                Difference(test, failure.line, _word(theirs), _word(ours), failure.message)
            )
    return found


def _word(outcome: Outcome) -> str:
    if outcome.verdict != Verdict.PASSED:
        return "fails"
    return "is skipped" if outcome.skipped else "passes"
