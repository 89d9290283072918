"""Runs the course's own code under plain pytest and as it would be graded, and compares the two."""

import functools
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import msgspec

from grader.course.model import Course, Module
from grader.errors import ReferenceFailedError, SandboxError
from grader.grading.baseline import Baseline
from grader.grading.catalog import catalog_suite, counting, names_of_tests, written
from grader.grading.engine import retrying
from grader.grading.reference_runs import Baselines, own_run, own_tasks
from grader.grading.tasks import Code
from grader.mutation.generator import Generated
from grader.mutation.kill_search import Difference, Fate, Judgement, compiles, judgement_of
from grader.sandbox.host.outcomes import Outcome, RunResult, Verdict
from grader.sandbox.host.pool import Pool
from grader.sandbox.host.run import Limits, Side, run_suite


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
        )
        task = replace(self._tasks, seed=seed).plain(suite, code)

        def attempt() -> RunResult:
            with self._pool.course(environment=self._tasks.sides.tests) as lease:
                return run_suite(Side(lease, task), None, limits or self._tasks.limits_of_reference)

        return retrying(attempt)

    def graded(
        self, code: Code, tests: Collection[str], stop_at_timeout: bool = False, **options: Any
    ) -> RunResult:
        baseline = self.baseline

        def attempt() -> RunResult:
            with own_run(self._pool, self._tasks, code) as run:
                passed = frozenset(baseline.seconds)
                run = replace(
                    run, stop_at_first_timeout=stop_at_timeout, passed_by_reference=passed
                )
                return run.graded(tests, baseline, **options)

        return retrying(attempt)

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
