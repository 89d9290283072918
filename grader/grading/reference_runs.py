"""Runs a catalog on the course's own code as if it were a student's, and keeps what that shows."""

import contextlib
import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

from grader.course.model import CatalogTest, Course, Module, Mutant
from grader.errors import CourseError, SandboxError
from grader.grading.baseline import Baseline
from grader.grading.cache import Cache, digest
from grader.grading.catalog import catalog_suite, names_of_tests
from grader.grading.catalog_run import CatalogRun
from grader.grading.report import Failure
from grader.grading.results import failure_of
from grader.grading.tasks import Code, Origins, Tasks, sources_of
from grader.sandbox.host.guest_bundle import guest_bundle
from grader.sandbox.host.outcomes import Verdict
from grader.sandbox.host.pool import Pool
from grader.sandbox.host.run import CatalogFailedError
from grader.sandbox.protocol.messages import FIXTURES, LENDS, OUTSIDE_TESTS
from grader.submission.solution import Solution


def own_tasks(course: Course, module: Module, seed: int = 0) -> Tasks:
    """With the references of its dependencies in place of a student's own."""
    own = {
        each.id: Solution(sources_of(each, each.references)) for each in course.dependencies(module)
    }
    return Tasks(course, module, seed, Origins(own), watches_calls=False)


@contextlib.contextmanager
def own_run(pool: Pool, tasks: Tasks, code: Code) -> Iterator[CatalogRun]:
    """The code has a student's rights. Being the course's, it needs no container of its own."""
    with pool.course(False, tasks.sides.solution) as lease:
        yield CatalogRun(pool, tasks, Solution(sources_of(tasks.module, code)), lease, pool.course)


class Baselines:
    """Each is recorded when a grade first needs it, and kept until the course changes."""

    def __init__(self, course: Course, pool: Pool) -> None:
        self._course = course
        self._pool = pool
        self._known: dict[str, Baseline] = {}
        self._caches: dict[str, Cache[Baseline]] = {}

    def known(self, module_id: str) -> Baseline | None:
        if module_id not in self._caches:
            module = self._course.modules[module_id]
            key = _key(self._pool, own_tasks(self._course, module), module.references)
            cache = Cache(f"baseline-{key}", Baseline)
            if stored := cache.read():
                self._known[module_id] = stored
            self._caches[module_id] = cache
        return self._known.get(module_id)

    def get(self, module_id: str) -> Baseline:
        """One with failures is not kept, since their cause may be the machine's, and pass."""
        if (baseline := self.known(module_id)) is None:
            baseline = self._record(self._course.modules[module_id])
            if not baseline.failures:
                self._known[module_id] = baseline
                self._caches[module_id].write(baseline)
        return baseline

    def on_seed(self, module_id: str, seed: int) -> Baseline:
        """One that is recorded now, and not kept."""
        module = self._course.modules[module_id]
        with own_run(self._pool, own_tasks(self._course, module, seed), module.references) as run:
            return _observe(run)

    def _record(self, module: Module) -> Baseline:
        with own_run(self._pool, own_tasks(self._course, module), module.references) as run:
            baseline = _observe(run)
            tests = [test.name for test in module.tests if _is_worth_isolating(test, baseline)]
            copies = run.with_copies(tests, baseline)
        needs_changes = frozenset(test for test in tests if not copies.passed(test))
        outcomes = {test: copies.outcome(test) for test in needs_changes}
        crashes = {test: each for test, each in outcomes.items() if each.verdict == Verdict.CRASHED}
        return replace(baseline, needs_changes=needs_changes, failures=baseline.failures | crashes)


class MutantRuns:
    """A mutant is run when a report first needs to know what it fails.

    A run that breaks off may come of a passing fault, or of a mutant that loops. So it is made
    again, but only for the 2nd, 4th, 8th... report that asks.
    """

    def __init__(self, course: Course, pool: Pool, baselines: Baselines) -> None:
        self._course = course
        self._pool = pool
        self._baselines = baselines
        self._known: dict[tuple[str, str], dict[str, Failure]] = {}
        self._misses: Counter[tuple[str, str]] = Counter()

    def for_a_report(self, module_id: str) -> Callable[[Mutant], dict[str, Failure] | None]:
        """Asks once for each mutant, so that all parts of the report have the same answer."""
        answers: dict[str, dict[str, Failure] | None] = {}

        def kills(mutant: Mutant) -> dict[str, Failure] | None:
            if mutant.id not in answers:
                answers[mutant.id] = self.kills(module_id, mutant)
            return answers[mutant.id]

        return kills

    def kills(self, module_id: str, mutant: Mutant) -> dict[str, Failure] | None:
        """None for a student's code, which may not run here, and for a run that broke off."""
        if mutant.manifest.untrusted:
            return None
        if (key := (module_id, mutant.id)) in self._known:
            return self._known[key]
        is_due = (self._misses[key] + 1).bit_count() == 1
        try:
            found = self._find(self._course.modules[module_id], mutant) if is_due else None
        except SandboxError:
            return None  # The verdicts stand without it, and the next report tries again.
        if found is None:
            self._misses[key] += 1
        else:
            self._known[key] = found
        return found

    def _find(self, module: Module, mutant: Mutant) -> dict[str, Failure] | None:
        tasks, code = own_tasks(self._course, module), module.with_file(mutant.file, mutant.source)
        cache = Cache(f"kills-{_key(self._pool, tasks, code)}", dict[str, Failure])
        if (kills := cache.read()) is not None:
            return kills
        tests = names_of_tests(module)
        try:
            baseline = self._baselines.get(module.id)
            with own_run(self._pool, tasks, code) as run:
                result = replace(run, stop_at_first_timeout=True).graded(tests, baseline)
        except (CatalogFailedError, CourseError):
            return None
        if result.stopped or result.has_timeouts:
            return None
        kills = {t: failure_of(result.outcome(t)) for t in tests if not result.passed(t)}
        cache.write(kills)
        return kills


def _key(pool: Pool, tasks: Tasks, code: Code) -> str:
    """A digest of all that a run of the catalog on this code depends on."""
    module = tasks.module
    task = tasks.course_side(catalog_suite(module, names_of_tests(module, witnesses=True)), code)
    return digest(
        [task, repr(tasks.sides.tests), module.manifest, guest_bundle(), pool.runtime.name]
    )


def _is_worth_isolating(test: CatalogTest, baseline: Baseline) -> bool:
    """Copies make no difference to a test that lends nothing, but it may prepare a later one."""
    used = {use for name in (test.name, OUTSIDE_TESTS) for use in baseline.permits.get(name, ())}
    lends = not used.isdisjoint((LENDS, FIXTURES + LENDS))
    return not test.shared and (lends or baseline.seconds.get(test.name, math.inf) < 1)


def _observe(run: CatalogRun) -> Baseline:
    module = run.tasks.module
    tests, limits = names_of_tests(module, witnesses=True), run.tasks.limits_of_reference
    try:
        result = run.bridged(tests, Baseline(), limits, permits=None)
    except CatalogFailedError as error:
        raise CourseError(f"The catalog of {module.id} cannot run: {error}") from error
    result = run.with_shared(result, tests, Baseline(), limits, permits=None)
    if result.stopped and not result.collected:
        raise CourseError(f"The catalog of {module.id} cannot run: {result.stopped.message}")
    return Baseline.of(result)
