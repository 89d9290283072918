"""Finds the line to look at: one where a small edit makes every visible test pass.

The search works on a copy of the course that has only the visible tests. So nothing else runs, on
the student's code or on the reference, and nothing else bears on the answer or on its time.
"""

import contextlib
import time
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from msgspec.structs import replace as changed

from grader.course.manifests import TestSettings
from grader.course.model import Course, Module
from grader.environments.sides import sides_of
from grader.errors import GraderError
from grader.grading.baseline import Baseline
from grader.grading.catalog_run import CatalogRun
from grader.grading.engine import Grader, Request, retrying
from grader.grading.reference_runs import Baselines
from grader.grading.report import Location, Report, Status, TestResult
from grader.grading.tasks import Tasks, submission_seconds
from grader.mutation.small_edits import Edit, Kind, small_edits
from grader.sandbox.host.clock import SubmissionClock
from grader.sandbox.host.outcomes import RunResult, Verdict
from grader.sandbox.host.run import CatalogFailedError, Limits
from grader.sandbox.protocol.messages import OUTSIDE_TESTS
from grader.submission.limited import Limit, TooCostlyError, limited
from grader.submission.solution import Solution, find_solution
from grader.submission.uploads import unpack

MAX_CANDIDATES = 400
BUDGET_SECONDS = 10
"""For all runs together, on a clock that leaves out the waits for a core."""
_MOST_WALL_SECONDS = 25
"""Code that loops costs new containers, which that clock does not count in full."""
_GENERATING = Limit(cpu_seconds=3, mebibytes=512)
_LEAST_SECONDS_PER_TEST = 0.15


class SearchStoppedError(GraderError):
    """The caller asked the search to stop. It has no answer, and may be started again."""


@dataclass(frozen=True)
class _Candidate:
    place: Location
    file: str
    """Its import name."""
    code: bytes
    edit: Edit

    @property
    def may_offset(self) -> bool:
        """Adding or taking away 1 can make up for a mistake in another line."""
        return self.edit.kind == Kind.OFF_BY_ONE


def locate(
    grader: Grader,
    request: Request,
    report: Report,
    tests: Collection[str],
    should_stop: Callable[[], bool] = lambda: False,
) -> Location | None:
    """`report` is the grade of `request`, and `tests` are those that its student can see."""
    visible = [test for test in report.tests if test.name in tests and not test.informs]
    if report.status != Status.FAIL or all(test.verdict == Verdict.PASSED for test in visible):
        return None

    give_up = time.monotonic() + _MOST_WALL_SECONDS

    def go_on() -> None:
        if time.monotonic() > give_up:
            raise TimeoutError
        if should_stop():
            raise SearchStoppedError("The search for the line was stopped.")

    with contextlib.suppress(TimeoutError):
        return retrying(lambda: _search(grader, request, visible, go_on))
    return None


def _search(
    grader: Grader, request: Request, tests: list[TestResult], go_on: Callable[[], None]
) -> Location | None:
    go_on()
    course, module = _with_only(grader.course, request.module, {test.name for test in tests})
    files, pool, sides = unpack(request.uploads), grader.pool, sides_of(course, module)
    if (solution := find_solution(course, module, files)) is None:
        return None
    if not (candidates := _candidates(solution, tests)):
        return None
    baseline = _baseline(Baselines(course, pool), module, request.seed)
    with contextlib.ExitStack() as stack:
        student = stack.enter_context(pool.student(environment=sides.solution))
        shared = student
        if any(test.shared for test in module.tests):
            shared = stack.enter_context(pool.student(True, sides.shared))
        clock = SubmissionClock(submission_seconds(grader.course, request.module))
        if (resolution := grader.resolve(request, files, student, clock)).blocked_on:
            return None
        tasks = Tasks(course, module, request.seed, resolution.origins)
        catalog = CatalogRun(
            pool, tasks, solution, student, lambda *_: contextlib.nullcontext(shared), True
        )
        mending = list(_Trials(catalog, baseline, tests).mending(candidates, go_on))
    return _choose(mending, tests)


def _choose(mending: list[_Candidate], tests: list[TestResult]) -> Location | None:
    """Of several lines, only one that stands out. Naming any would often name a sound one."""
    lines = {each.place for each in mending}
    surer = {each.place for each in mending if not each.may_offset}
    for few in (lines, surer, lines & _in_tracebacks(tests)):
        if len(few) == 1:
            return few.pop()
    return None


def _in_tracebacks(tests: list[TestResult]) -> set[Location]:
    """Not those of timeouts: where in its loop the code was stopped is chance."""
    return {at for test in tests if test.verdict != Verdict.TIMEOUT for at in test.locations}


def _with_only(course: Course, module: Module, tests: set[str]) -> tuple[Course, Module]:
    """The other tests stay in the manifest, since pytest may find no test that is unknown."""
    known = {test.name: TestSettings() for test in module.tests} | module.manifest.tests
    module = replace(
        module,
        manifest=changed(module.manifest, tests=known),
        tests=tuple(test for test in module.tests if test.name in tests),
        mutants=(),
    )
    return replace(course, modules=course.modules | {module.id: module}), module


def _baseline(baselines: Baselines, module: Module, seed: int) -> Baseline:
    if module.is_in_a_kit:
        return Baseline()
    baseline = baselines.get(module.id)
    return baseline.with_permits_of(baselines.on_seed(module.id, seed)) if seed else baseline


def _candidates(solution: Solution, tests: list[TestResult]) -> list[_Candidate]:
    """The likeliest first."""
    failing = [test for test in tests if test.verdict != Verdict.PASSED]
    called = {test.function.rpartition(".")[2] for test in failing if test.function}
    in_tracebacks = _in_tracebacks(failing)
    found = []
    for name, source in solution.sources.items():
        file = PurePosixPath(source.path).name
        cells = solution.notebooks.get(file)
        lines = {
            at.line + (cells.first_lines[cells.numbers.index(at.cell)] - 1 if cells else 0)
            for at in in_tracebacks
            if at.file == file and (not cells or at.cell in cells.numbers)
        }
        arguments = (source.code, source.optional, called, lines, MAX_CANDIDATES)
        try:
            code, edits = limited(_GENERATING, small_edits, *arguments)
        except (TooCostlyError, RecursionError, SyntaxError, ValueError):
            continue
        for edit in edits:
            cell, line = cells.place(edit.line) if cells else (None, edit.line)
            found.append(_Candidate(Location(file, line, cell), name, code, edit))
    return sorted(found, key=lambda candidate: -candidate.edit.chance)[:MAX_CANDIDATES]


class _Trials:
    """Runs candidates: first quickly, to the first failure, and then as they would be graded."""

    def __init__(self, catalog: CatalogRun, baseline: Baseline, tests: list[TestResult]) -> None:
        self._clock = SubmissionClock(BUDGET_SECONDS)
        self._catalog = replace(catalog, tasks=replace(catalog.tasks, clock=self._clock))
        self._baseline = baseline
        self._options = {"permits": None} if catalog.tasks.module.is_in_a_kit else {}
        failing_first = sorted(tests, key=lambda test: test.verdict == Verdict.PASSED)
        self._order = [test.name for test in failing_first]
        self._seconds = {t.name: t.seconds for t in tests if t.verdict != Verdict.TIMEOUT}

    def mending(
        self, candidates: list[_Candidate], go_on: Callable[[], None]
    ) -> Iterator[_Candidate]:
        """The edits that mend the program, but for those that tell nothing new of their line."""
        solution = self._catalog.solution
        unedited = self._graded(solution)
        if unedited.stopped_at_import and unedited.has_timeouts and solution.demos:
            solution.leave_out_demos()
            unedited = self._graded(solution)
        # If these tests fail only after hidden ones, any idle edit would seem to mend them.
        if self._passes(unedited):
            return
        limits, settled = self._short_limits(unedited), set()
        for candidate in candidates:
            go_on()
            if self._clock.overrun:
                return
            if candidate.place not in settled and self._mends(candidate, limits):
                if not candidate.may_offset:
                    settled.add(candidate.place)
                yield candidate

    def _mends(self, candidate: _Candidate, limits: Limits) -> bool:
        solution = self._catalog.solution
        code = candidate.edit.applied_to(candidate.code)
        source = changed(solution.sources[candidate.file], code=code)
        edited = replace(solution, sources=solution.sources | {candidate.file: source})
        return self._passes(self._screened(edited, limits)) and self._passes(self._graded(edited))

    def _screened(self, solution: Solution, limits: Limits) -> RunResult:
        catalog, baseline = replace(self._catalog, solution=solution), self._baseline
        options = {"stop_at_first_failure": True, **self._options}
        run = RunResult()
        with contextlib.suppress(CatalogFailedError):  # An edit can return too much for a test.
            run = catalog.bridged(self._order, baseline, limits, **options)
            if not run.stopped:
                run = catalog.with_shared(run, self._order, baseline, limits, **options)
        # The test that stopped one candidate is the likeliest to stop the next.
        self._order.sort(key=lambda test: test not in run.cases or run.passed(test))
        return run

    def _graded(self, solution: Solution) -> RunResult:
        catalog = replace(self._catalog, solution=solution)
        try:
            return catalog.graded(self._order, self._baseline, **self._options)
        except CatalogFailedError:
            return RunResult()

    def _passes(self, run: RunResult) -> bool:
        return all(map(run.passed, self._order))

    def _short_limits(self, unedited: RunResult) -> Limits:
        """Many edits loop. A test gets a few times what it took this student or the reference."""
        own = self._seconds | {OUTSIDE_TESTS: unedited.import_seconds}
        seconds = {
            test: max(own.get(test, 0), self._baseline.seconds.get(test, 0))
            for test in (OUTSIDE_TESTS, *self._order)
        }
        return Limits(
            _LEAST_SECONDS_PER_TEST,
            BUDGET_SECONDS,
            submission=self._clock,
            reference_seconds=seconds,
        )
