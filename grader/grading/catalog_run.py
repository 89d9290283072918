"""Runs a catalog on one solution: across the bridge, on generated inputs, and its shared files."""

from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any

from msgspec.structs import replace as changed

from grader.course.model import CatalogTest, Module
from grader.grading.baseline import Baseline
from grader.grading.catalog import catalog_suite, witness_tests
from grader.grading.inputs_run import InputsRun, Offer
from grader.grading.tasks import Tasks
from grader.sandbox.host.outcomes import Outcome, RunResult, Verdict
from grader.sandbox.host.pool import Lease, Pool
from grader.sandbox.host.run import Limits, Side, run_suite
from grader.sandbox.protocol.messages import MAX_FIGURES, OUTSIDE_TESTS, Suite
from grader.sandbox.runtimes.environment import Environment
from grader.submission.solution import Solution

_ONLY_BY_CHANGING = (
    "This test passes only because your code changes what it was given. "
    "When it is given a copy, it fails: "
)
_ON_COPIES = "Your code changes what a test gave it, so the tests ran again on copies. That time: "


@dataclass(frozen=True)
class CatalogRun:
    pool: Pool
    tasks: Tasks
    solution: Solution
    lease: Lease
    """The container that has the solution."""
    another: Callable[[bool, Environment], AbstractContextManager[Lease]]
    """Gives one with pytest, for the solution and the shared tests together."""
    stop_at_first_timeout: bool = False
    passed_by_reference: frozenset[str] = frozenset()
    keeps_figures: bool = False

    def graded(self, tests: Collection[str], baseline: Baseline, **options: Any) -> RunResult:
        run = self.bridged(tests, baseline, **options)
        return self.finished(run, tests, baseline, **options)

    def bridged(
        self,
        tests: Collection[str],
        baseline: Baseline,
        limits: Limits | None = None,
        **options: Any,
    ) -> RunResult:
        """`options` are fields of the suite."""
        module, limits = self._whole_module(), limits or self._limits(baseline)
        suite = changed(catalog_suite(module, tests), **{"permits": baseline.permits, **options})
        run = self._written(suite, limits) if suite.select else RunResult(loaded=True)
        on_inputs = InputsRun(self.pool, self.tasks, self.solution, self.lease, suite, limits)
        on_inputs.add_to(run, [test for test in module.tests_on_inputs if test.name in tests])
        return run

    def offer(self, test: CatalogTest, baseline: Baseline) -> Offer | None:
        """A plain test that the solution fails, if this one's generated inputs lead to one."""
        suite = changed(catalog_suite(self._whole_module(), ()), permits=baseline.permits)
        limits = self._limits(baseline)
        return InputsRun(self.pool, self.tasks, self.solution, self.lease, suite, limits).offer(
            test
        )

    def _written(self, suite: Suite, limits: Limits) -> RunResult:
        suite = changed(suite, load_first=self._whole_module().catalog.imported_at_once)
        with self.pool.course(environment=self.tasks.sides.tests) as course:
            return run_suite(
                Side(course, self.tasks.course_side(suite, solution=self.solution)),
                Side(self.lease, self.tasks.student_side(self.solution)),
                limits,
            )

    def finished(
        self, run: RunResult, tests: Collection[str], baseline: Baseline, **options: Any
    ) -> RunResult:
        """A run across the bridge, with its passes confirmed and the shared tests added."""
        if run.changed:
            self._confirm(run, baseline)
        has_stopped = run.stopped and options.get("stop_at_first_failure")
        return run if has_stopped else self.with_shared(run, tests, baseline, **options)

    def with_shared(
        self,
        run: RunResult,
        tests: Collection[str],
        baseline: Baseline,
        limits: Limits | None = None,
        **options: Any,
    ) -> RunResult:
        suite = catalog_suite(self._whole_module(), tests, shared=True)
        if not suite.select or run.stopped_at_import:
            return run
        # Shared tests could forge their verdicts anyway. A skip there needs a permit all the same.
        suite = changed(suite, **{"permits": baseline.permits, **options})
        shared = self.together(suite, limits or self._limits(baseline))
        if not {*run.collected} <= {test.name for test in self._whole_module().tests_on_inputs}:
            return _joined(run, shared, suite.select or ())
        return _joined(shared, run, run.collected) if shared.collected else shared

    def together(self, suite: Suite, limits: Limits) -> RunResult:
        """Run the tests in the solution's own process, as plain pytest does."""
        task = self.tasks.with_its_tests(self.solution, suite)
        sides = self.tasks.sides
        with (
            self.another(True, sides.shared) as lease,
            self.pool.course(False, sides.solution) as course,
        ):
            needs_course = bool(self.tasks.origins.replaced)
            served = Side(course, self.tasks.course_side()) if needs_course else None
            return run_suite(Side(lease, task), served, limits)

    def with_copies(self, tests: Collection[str], baseline: Baseline) -> RunResult:
        """Run again, with each test passing copies unless it needs to see changes."""
        isolated = {OUTSIDE_TESTS, *tests} - self._seeing_changes(baseline)
        return replace(self, keeps_figures=False).bridged(
            tests, baseline, isolated=frozenset(isolated)
        )

    def _confirm(self, run: RunResult, baseline: Baseline) -> None:
        """Emptying the input must not choose the expected answer, in that test or a later one."""
        module = self._whole_module()
        answered = (Verdict.PASSED, Verdict.FAILED)
        ran = [
            t.name
            for t in module.written_tests
            if t.name in run.cases and run.outcome(t.name).verdict in answered
        ]
        doubted = {test for test in ran if run.share(test)} - self._seeing_changes(baseline)
        if not doubted:
            return
        again = self.with_copies(ran, baseline)
        for test in doubted:
            if again.share(test) < run.share(test):
                outcome = again.outcome(test)
                why = _ONLY_BY_CHANGING if outcome.verdict == Verdict.FAILED else _ON_COPIES
                failure = Outcome(
                    outcome.verdict,
                    why + outcome.message,
                    line=outcome.line,
                    only_on_copies=True,
                    share=again.share(test),
                )
                run.cases[test] = {test: failure}

    def _seeing_changes(self, baseline: Baseline) -> frozenset[str]:
        """The tests whose pass may depend on what a call did to its arguments."""
        tests = self._whole_module().tests
        return baseline.needs_changes | {test.name for test in tests if test.settings.copy_back}

    def _limits(self, baseline: Baseline) -> Limits:
        return replace(
            self.tasks.limits(baseline),
            optional_tests=frozenset(witness_tests(self.tasks.module).values()),
            passed_by_reference=self.passed_by_reference,
            stop_at_first_timeout=self.stop_at_first_timeout,
            figures=MAX_FIGURES if self.keeps_figures else 0,
        )

    def _whole_module(self) -> Module:
        """A dependency may come without its hidden tests, which pytest still finds."""
        return self.tasks.course.modules[self.tasks.module.id]


def _joined(run: RunResult, other: RunResult, tests: Collection[str]) -> RunResult:
    """The first, with these tests of the other."""
    for test in tests:
        run.cases[test] = other.cases.get(test) or {test: other.outcome(test)}
        run.collected.append(test)
    run.used |= other.used
    for note, noted_in in other.notes.items():
        run.notes.setdefault(note, set()).update(noted_in)
    for call, made_in in other.forbidden_calls.items():
        run.forbidden_calls.setdefault(call, set()).update(made_in)
    run.unpermitted |= other.unpermitted
    return run
