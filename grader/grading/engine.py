"""Grades one submission: from its files to its report."""

import base64
import contextlib
import logging
import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePosixPath
from typing import TypeVar

from grader.course.model import Course, Module
from grader.environments.sides import sides_of
from grader.errors import (
    CourseError,
    GraderError,
    InvalidSubmissionError,
    ReferenceFailedError,
    SandboxError,
)
from grader.grading.baseline import Baseline
from grader.grading.catalog import names_of_tests
from grader.grading.catalog_run import CatalogRun
from grader.grading.dependencies import DependencyRules, Resolution, StoredPasses, resolve
from grader.grading.dependency_results import kept_or_graded
from grader.grading.feedback.diagnosis import diagnose
from grader.grading.feedback.findings import findings
from grader.grading.feedback.second_look import look_again
from grader.grading.reference_runs import Baselines, MutantRuns
from grader.grading.report import Failure, Figure, Finding, MutationScore, Report, Status
from grader.grading.results import skipped_tests, test_results
from grader.grading.scoring import MISSED_BAR, missed_bar, scored
from grader.grading.skips import outdated_skips, set_skipped_aside
from grader.grading.tasks import Origins, Tasks, submission_seconds
from grader.sandbox.host.clock import TIMES_THE_REFERENCE, SubmissionClock
from grader.sandbox.host.outcomes import RunResult, Verdict
from grader.sandbox.host.pool import Lease, Pool
from grader.sandbox.host.run import CatalogFailedError
from grader.submission.notebooks import in_cells
from grader.submission.solution import Solution, find_solution, missing_file
from grader.submission.static_analysis import Violation
from grader.submission.uploads import File, unpack

TRIES = 3
MAX_VIOLATIONS = 20

T = TypeVar("T")

ScoreTests = Callable[[Tasks], MutationScore | None]
MutationScorer = Callable[[Pool, Course, Module, list[File]], AbstractContextManager[ScoreTests]]
"""Scores the tests that a student sent. `mutation.student_tests.scorer`, a layer above, is one."""

_DEMO_LEFT_OUT = (
    "Importing your code did not finish, so the lines at its top level that the graded functions "
    "do not need were left out. "
)
_IN_A_KIT = "Only the kit's tests ran. The course may have more."
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request:
    module: Module
    uploads: list[File]
    seed: int = 0
    ref_deps: bool = False
    stored: StoredPasses = lambda module_id: None
    rules: DependencyRules = field(default_factory=DependencyRules)


def retrying(work: Callable[[], T]) -> T:
    """Do `work`, trying again after each fault of a container, up to `TRIES` times in all."""
    for _ in range(TRIES - 1):
        try:
            return work()
        except SandboxError as error:
            _log.warning("trying again after a fault: %s", error)
    return work()


class Grader:
    """Grades submissions to one course. It is safe to share between threads."""

    def __init__(self, course: Course, pool: Pool, scorer: MutationScorer) -> None:
        self.course = course
        self.pool = pool
        self._scorer = scorer
        self._baselines = Baselines(course, pool)
        self._mutant_runs = MutantRuns(course, pool, self._baselines)

    def grade(self, request: Request) -> Report:
        """Never raises: a fault of ours gives a report with the status ERROR."""
        try:
            return retrying(partial(self._grade, request))
        except InvalidSubmissionError as invalid:
            report = self.ungraded(request.module.id, request.seed, Status.INVALID, str(invalid))
            return replace(report, file=invalid.file, line=invalid.line)
        except Exception as error:
            # The cause is logged and not reported, since it may quote the course's files.
            _log.error("cannot grade: %s", error, exc_info=not isinstance(error, GraderError))
            message = "The grader failed, through no fault of yours. Its log has the cause."
            return self.ungraded(request.module.id, request.seed, Status.ERROR, message)

    def ungraded(self, module_id: str, seed: int, status: Status, message: str) -> Report:
        return Report(
            module=module_id,
            status=status,
            seed=seed,
            runtime=self.pool.runtime.name,
            course_version=self.course.version,
            message=message,
        )

    def resolve(
        self, request: Request, files: list[File], student: Lease, clock: SubmissionClock
    ) -> Resolution:
        first_problem = partial(self._first_problem, student, request.seed, clock)
        module, stored = request.module, request.stored
        return resolve(
            self.course, module, files, request.ref_deps, stored, request.rules, first_problem
        )

    def reference_problem(self, module: Module, max_cpu_seconds: float = math.inf) -> str:
        """Why the reference fails when it is graded as a student's file. Empty if it passes."""
        if module.is_in_a_kit:
            return "This is a student's kit, which has no references. Serve the course itself."
        files = [
            File(f"{module.home}/{p.own_file}", p.notebook or p.reference) for p in module.parts
        ]
        solution = find_solution(self.course, module, files)
        assert solution is not None
        tasks = Tasks(self.course, module, 0, Origins(replaced=self.course.dependencies(module)))
        with self.pool.student(environment=tasks.sides.solution) as student:
            try:
                run = retrying(lambda: self._run_catalog(tasks, solution, student, witnesses=False))
            except ReferenceFailedError as error:
                return f"The reference of {module.id} does not pass: {error}"
        if problem := _problem_in(run, module, solution):
            return f"The reference of {module.id} does not pass: {problem.message}"
        slowest = max(case.own_seconds for cases in run.cases.values() for case in cases.values())
        if not module.manifest.cpu_seconds and TIMES_THE_REFERENCE * slowest > max_cpu_seconds:
            return (
                f"A test of {module.id} would get {TIMES_THE_REFERENCE * slowest:.1f} s, and "
                f"GRADER_MAX_CPU_SECONDS is {max_cpu_seconds:g}. Set its cpu_seconds."
            )
        return next((f"{module.id}: {each}" for each in outdated_skips(module, run)), "")

    def _first_problem(
        self,
        student: Lease,
        seed: int,
        clock: SubmissionClock,
        module: Module,
        solution: Solution,
        origins: Origins,
    ) -> Failure | None:
        tasks = Tasks(self.course, module, seed, origins, clock)

        def grade() -> Failure | None:
            run = self._run_catalog(tasks, solution, student, witnesses=False)
            return _problem_in(run, module, solution)

        problem = kept_or_graded(tasks, solution, self.pool.runtime.name, grade)
        return problem and in_cells(problem, solution.notebooks)

    def _grade(self, request: Request) -> Report:
        module = request.module
        files = unpack(request.uploads)
        solution = find_solution(self.course, module, files)
        if solution is None:
            return self.ungraded(module.id, request.seed, Status.NOT_STARTED, missing_file(module))

        scoring = self._scorer(self.pool, self.course, module, files)
        environment = sides_of(self.course, module).solution
        with scoring as score_tests, self.pool.student(environment=environment) as student:
            clock = SubmissionClock(submission_seconds(self.course, module))
            resolution = self.resolve(request, files, student, clock)
            tasks = Tasks(self.course, module, request.seed, resolution.origins, clock)
            run = self._run_catalog(tasks, solution, student, witnesses=True)
            look_again(run, tasks, solution, self.pool, student)
            student.discard()  # The solution must not run on, untimed, while tests are scored.
            mutation = score_tests(tasks)

        violations, tests = _violations(solution, run), test_results(module, run)
        mutants, suspects = diagnose(module, run, self._mutant_runs.for_a_report(module.id), tests)
        found = findings(module, run, suspects, violations, tests)
        if too_weak := missed_bar(module, mutation):
            found.append(Finding(title=MISSED_BAR, message=too_weak))
        cause = resolution.cause or Failure()
        names = {"", *(test.name for test in module.tests)}
        report = replace(
            self.ungraded(module.id, request.seed, Status.FAIL, ""),
            file=cause.file,
            line=cause.line,
            cell=cause.cell,
            assisted=bool(resolution.origins.replaced),
            blocked_on=resolution.blocked_on,
            dependencies=resolution.dependencies,
            violations=violations,
            findings=found,
            tests=tests,
            skipped=skipped_tests(module, run),
            mutants=mutants,
            mutation=mutation,
            notes=solution.notes + sorted(n for n, tests in run.notes.items() if tests & names),
            printed_at_import=run.printed_at_import,
            figures=[
                Figure(each.tests[0], base64.b64encode(each.png).decode(), each.tests[1:])
                for each in run.figures
            ],
        )
        own = (solution, *resolution.origins.own.values())
        return scored(in_cells(report, {n: c for each in own for n, c in each.notebooks.items()}))

    def _run_catalog(
        self, tasks: Tasks, solution: Solution, student: Lease, witnesses: bool
    ) -> RunResult:
        module = tasks.module
        catalog = CatalogRun(
            self.pool, tasks, solution, student, self.pool.student, keeps_figures=witnesses
        )
        tests = names_of_tests(module, witnesses)
        if module.is_in_a_kit:
            solution.notes.append(_IN_A_KIT)
            # With no reference to ask what the tests need, they run as they do under plain pytest.
            return catalog.with_shared(RunResult(loaded=True), tests, Baseline(), permits=None)
        try:
            run = self._with_its_baseline(catalog, tests)
        except CatalogFailedError:
            # That is our fault, unless the reference gets through with the same seed.
            passed = frozenset(self._baselines.on_seed(module.id, tasks.seed).seconds)
            run = self._with_its_baseline(replace(catalog, passed_by_reference=passed), tests)
        own = [solution, *tasks.origins.own.values()]
        stuck = run.stopped_at_import and run.stopped and run.stopped.verdict == Verdict.TIMEOUT
        if stuck and run.stopped and any(each.demos for each in own):
            for each in own:
                each.leave_out_demos()
            solution.notes.append(_DEMO_LEFT_OUT + run.stopped.message)
            return self._run_catalog(tasks, solution, student, witnesses)
        missing = {*tests} - {*run.collected} if run.loaded and not tasks.clock.overrun else set()
        # Recording the baseline raises if the catalog cannot run on the reference either.
        if missing and (lost := missing - self._baselines.get(module.id).collected):
            raise CourseError(f"pytest did not find {min(lost)} in the catalog of {module.id}.")
        return run

    def _with_its_baseline(self, catalog: CatalogRun, tests: list[str]) -> RunResult:
        """Most runs never need the baseline, so one that is not known yet is tried without."""
        module, seed = catalog.tasks.module, catalog.tasks.seed
        baseline, run = self._baselines.known(module.id), None
        is_needed = module.manifest.shared or any(test.skipped for test in module.tests)
        if baseline is None and not is_needed:
            with contextlib.suppress(CatalogFailedError):
                run = catalog.bridged(tests, Baseline(), stop_if_unpermitted=True)
            if run and not (run.unpermitted or run.changed or run.has_timeouts):
                return run
        baseline = self._baselines.get(module.id)
        if run is None or run.unpermitted or _had_too_little_time(run, catalog.tasks, baseline):
            run = catalog.bridged(tests, baseline)
        if run.unpermitted and seed:
            # A test that draws its steps at random may ask for other things with another seed.
            wider = baseline.with_permits_of(self._baselines.on_seed(module.id, seed))
            run = run if wider == baseline else catalog.bridged(tests, baseline := wider)
        run = catalog.finished(run, tests, baseline)
        baseline.check_is_enough_for(run, names_of_tests(module))
        set_skipped_aside(module, baseline, run)
        return run


def _problem_in(run: RunResult, module: Module, solution: Solution) -> Failure | None:
    if not (found := findings(module, run, [], _violations(solution, run))):
        return None
    return Failure(message=f"{found[0].title}. {found[0].message}").at(found[0].locations)


def _had_too_little_time(run: RunResult, tasks: Tasks, baseline: Baseline) -> bool:
    before, now = tasks.limits(), tasks.limits(baseline)
    longest = TIMES_THE_REFERENCE * max(now.reference_seconds.values(), default=0)
    gets_more = now.cpu_seconds_in_all > before.cpu_seconds_in_all
    return run.has_timeouts and (gets_more or longest > before.cpu_seconds_per_test)


def _violations(solution: Solution, run: RunResult) -> list[Violation]:
    seen = {(violation.file, violation.line): violation for violation in solution.violations}
    aliased = {violation.name for violation in solution.violations}
    for call, tests in sorted(run.forbidden_calls.items(), key=lambda item: item[0].name):
        file = PurePosixPath(call.path).name
        if call.name not in aliased:
            only_in = () if "" in tests else tuple(sorted(tests))
            seen.setdefault((file, call.line), Violation(call.name, call.line, file, only_in))
    return [seen[place] for place in sorted(seen)][:MAX_VIOLATIONS]
