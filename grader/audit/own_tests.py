"""Mutants of a student's own code against their own tests. No course secret takes part."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import msgspec

from grader.audit.generator import Generated, generate
from grader.audit.hunt import Hunt, Judgement
from grader.audit.soundness import Progress
from grader.errors import GraderError
from grader.grading.engine import Grader, Request, retrying
from grader.grading.intake import find_solution, find_tests
from grader.grading.jobs import Jobs
from grader.grading.report import SetAside, Status
from grader.grading.uploads import unpack
from grader.sandbox.guest.messages import Suite
from grader.sandbox.outcomes import RunResult
from grader.sandbox.run import Side, run_suite


class CannotMutateError(GraderError):
    def __init__(self, status: Status, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class OwnMutants:
    generated: list[tuple[Generated, Judgement]]
    set_aside: list[SetAside]


def mutate(grader: Grader, request: Request, progress: Progress) -> OwnMutants:
    module, files = request.module, unpack(request.uploads)
    solution = find_solution(grader.course, module, files)
    test_files = find_tests(grader.course, module, files)
    if solution is None or test_files is None:
        missing = f"{module.test_file_name} (or use --tests)" if solution else module.file_name
        raise CannotMutateError(Status.NOT_STARTED, f"There is no {missing}.")
    own = solution.sources[module.import_name]

    with grader.pool.student(with_pytest=True) as student:
        resolution = retrying(lambda: grader.resolve(request, files, student))
        if resolution.blocked_on:
            needs = " and ".join(blocker.module for blocker in resolution.blocked_on)
            message = f"BLOCKED {module.id} needs {needs}\nPass that first, or add --ref-deps."
            raise CannotMutateError(Status.BLOCKED, message)
        jobs = Jobs(grader.course, module, request.seed, resolution.wiring)

        def run(code: bytes, tests: Sequence[str] | None) -> RunResult:
            sources = {module.import_name: msgspec.structs.replace(own, code=code)}
            select = None if tests is None else tuple(tests)
            suite = Suite(
                test_files,
                (module.test_file_name,),
                select,
                stop_at_first_failure=bool(select),
                explain_asserts=not select,
            )
            job = jobs.student_side(replace(solution, sources=solution.sources | sources), suite)
            with grader.pool.course(with_pytest=False) as course:
                server = Side(course, jobs.course_side()) if resolution.wiring.replaced else None
                return run_suite(Side(student, job), server, jobs.allowance)

        first = retrying(lambda: run(own.code, None))
        passing = [test for test in first.collected if first.passed(test)]
        if not passing:
            why = first.outcome(next(iter(first.collected), "")).message
            raise CannotMutateError(Status.FAIL, f"No test of yours passes on your code. {why}")
        hunt, mutants = Hunt(passing), generate(own.code)
        judged = []
        for mutant in mutants:
            judged.append((mutant, hunt.judge(mutant, run)))
            progress(len(judged), len(mutants))
    failing = [test for test in first.collected if test not in passing]
    return OwnMutants(judged, [SetAside(test, first.outcome(test).message) for test in failing])
