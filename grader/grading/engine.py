"""One submission, from its files to its report."""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePosixPath
from typing import TypeVar

import msgspec

from grader.course.model import Course, Module
from grader.errors import CourseError, GraderError, InvalidSubmissionError, SandboxError
from grader.grading.catalog import catalog_suite, witness_tests
from grader.grading.dependencies import Resolution, StoredPasses, resolve
from grader.grading.diagnosis import diagnose
from grader.grading.findings import findings, test_results
from grader.grading.intake import Solution, find_solution, find_tests, missing_file
from grader.grading.jobs import Jobs, Wiring
from grader.grading.mutation_score import no_kills, scoring, shortfall
from grader.grading.report import Finding, MutationScore, Report, Status, Violation
from grader.grading.uploads import File, unpack
from grader.sandbox.outcomes import RunResult, Verdict
from grader.sandbox.pool import Pool, Slot
from grader.sandbox.run import Side, run_suite

TRIES = 3
MAX_VIOLATIONS = 20

T = TypeVar("T")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request:
    module: Module
    uploads: list[File]
    seed: int = 0
    ref_deps: bool = False
    stored: StoredPasses = lambda module_id: None


def retrying(work: Callable[[], T]) -> T:
    """Our own faults get three tries."""
    for _ in range(TRIES - 1):
        try:
            return work()
        except SandboxError as error:
            _log.warning("trying again after a fault: %s", error)
    return work()


class Grader:
    """Safe to share between threads."""

    def __init__(self, course: Course, pool: Pool) -> None:
        self.course = course
        self.pool = pool

    def grade(self, request: Request) -> Report:
        """Always a report: a fault of ours is one with the status ERROR."""
        try:
            return retrying(partial(self._grade, request))
        except InvalidSubmissionError as invalid:
            return self.ungraded(request.module.id, request.seed, Status.INVALID, str(invalid))
        except Exception as error:
            # Not in the report, since it may quote the course's files.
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

    def resolve(self, request: Request, files: list[File], student: Slot) -> Resolution:
        first_problem = partial(self._first_problem, student, request.seed)
        module, stored = request.module, request.stored
        return resolve(self.course, module, files, request.ref_deps, stored, first_problem)

    def reference_problem(self, module: Module) -> str:
        """Empty if the reference, graded as a student's file, passes every test."""
        solution = find_solution(self.course, module, [File(module.path, module.reference)])
        assert solution is not None
        wiring = Wiring(replaced=self.course.dependencies(module))
        with self.pool.student() as student:
            problem = retrying(partial(self._first_problem, student, 0, module, solution, wiring))
        return problem and f"The reference of {module.id} does not pass: {problem}"

    def _first_problem(
        self, student: Slot, seed: int, module: Module, solution: Solution, wiring: Wiring
    ) -> str:
        jobs = Jobs(self.course, module, seed, wiring)
        run = self._run_catalog(jobs, solution, student, witnesses=False)
        found = findings(module, run, [], _violations(solution, run))
        return f"{found[0].title}. {found[0].message}" if found else ""

    def _grade(self, request: Request) -> Report:
        module = request.module
        files = unpack(request.uploads)
        solution = find_solution(self.course, module, files)
        if solution is None:
            return self.ungraded(module.id, request.seed, Status.NOT_STARTED, missing_file(module))

        with self._scoring(module, files) as score_tests, self.pool.student() as student:
            resolution = self.resolve(request, files, student)
            jobs = Jobs(self.course, module, request.seed, resolution.wiring)
            run = self._run_catalog(jobs, solution, student, witnesses=True)
            student.discard()  # No clock would watch it meanwhile.
            mutation = score_tests(jobs)

        tests = test_results(module, run)
        violations = _violations(solution, run)
        mutants, suspects = diagnose(module, run)
        found = findings(module, run, suspects, violations)
        if too_weak := shortfall(module, mutation):
            found.append(Finding(title="Your tests do not meet the bar", message=too_weak))
        passed = [test for test in tests if test.verdict == Verdict.PASSED]
        if resolution.blocked_on:
            status = Status.BLOCKED
        else:
            status = (
                Status.FAIL if len(passed) < len(tests) or violations or too_weak else Status.PASS
            )
        share = sum(test.points for test in passed) / sum(test.points for test in tests)
        return replace(
            self.ungraded(request.module.id, request.seed, status, ""),
            score=0.0 if violations else share,
            assisted=bool(resolution.wiring.replaced),
            blocked_on=resolution.blocked_on,
            dependencies=resolution.dependencies,
            violations=violations,
            findings=found,
            tests=tests,
            mutants=mutants,
            mutation=mutation,
            notes=solution.notes + sorted(run.notes),
            printed_at_import=run.printed_at_import,
        )

    def _run_catalog(
        self, jobs: Jobs, solution: Solution, student: Slot, witnesses: bool
    ) -> RunResult:
        module = jobs.module
        suite = catalog_suite(module, witnesses=witnesses)
        suite = msgspec.structs.replace(suite, load_first=(module.import_name,))
        with self.pool.course() as course:
            run = run_suite(
                Side(course, jobs.course_side(suite)),
                Side(student, jobs.student_side(solution)),
                replace(jobs.allowance, dispensable=frozenset(witness_tests(module).values())),
            )
        if run.loaded and (missing := set(suite.select or ()) - set(run.collected)):
            why = run.stopped.message if run.stopped else f"pytest did not find {min(missing)}"
            raise CourseError(f"The catalog of {module.id} cannot run: {why}")
        return run

    def _scoring(
        self, module: Module, files: list[File]
    ) -> AbstractContextManager[Callable[[Jobs], MutationScore | None]]:
        try:
            test_files = find_tests(self.course, module, files)
        except InvalidSubmissionError as invalid:
            score = no_kills(module, str(invalid))
            return nullcontext(lambda _: score)
        return nullcontext(lambda _: None) if test_files is None else scoring(self.pool, test_files)


def _violations(solution: Solution, run: RunResult) -> list[Violation]:
    seen = {(violation.file, violation.line): violation for violation in solution.violations}
    aliased = {violation.name for violation in solution.violations}
    for tripped in sorted(run.tripped, key=lambda tripped: tripped.name):
        file = PurePosixPath(tripped.path).name
        if tripped.name not in aliased:
            seen.setdefault((file, tripped.line), Violation(tripped.name, tripped.line, file))
    return [seen[place] for place in sorted(seen)][:MAX_VIOLATIONS]
