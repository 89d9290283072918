"""`ol mutate`: mutants of a student's code against their own tests, with no course secret."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import msgspec

from grader.errors import GraderError
from grader.grading.engine import Grader, Request, retrying
from grader.grading.report import SetAside, Status
from grader.grading.tasks import Tasks
from grader.mutation.audit import OnStep
from grader.mutation.generator import Generated, generate_and_list_the_rest
from grader.mutation.kill_search import Judgement, KillSearch
from grader.sandbox.host.clock import SubmissionClock
from grader.sandbox.host.outcomes import RunResult
from grader.sandbox.host.run import Side, run_suite
from grader.submission.limited import Limit, TooCostlyError, limited
from grader.submission.own_tests import find_tests
from grader.submission.solution import find_solution
from grader.submission.uploads import unpack

_GENERATING = Limit(cpu_seconds=60, mebibytes=1024)


class CannotMutateError(GraderError):
    def __init__(self, status: Status, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class OwnMutants:
    generated: list[tuple[Generated, Judgement]]
    set_aside: list[SetAside]
    passed_over: dict[str, str]
    """The functions that have no mutant, each with the reason."""


def mutate(grader: Grader, request: Request, on_step: OnStep) -> OwnMutants:
    module, files = request.module, unpack(request.uploads)
    solution = find_solution(grader.course, module, files)
    test_files = find_tests(grader.course, module, files)
    if solution is None or test_files is None:
        missing = f"{module.test_file_name} (or use --tests)" if solution else module.file_name
        raise CannotMutateError(Status.NOT_STARTED, f"There is no {missing}.")

    with grader.pool.student(with_pytest=True) as student:
        resolution = retrying(lambda: grader.resolve(request, files, student, SubmissionClock()))
        if resolution.blocked_on:
            needs = " and ".join(blocker.module for blocker in resolution.blocked_on)
            message = f"BLOCKED {module.id} needs {needs}\nPass that first, or add --ref-deps."
            raise CannotMutateError(Status.BLOCKED, message)
        tasks = Tasks(grader.course, module, request.seed, resolution.origins)

        def attempt(code: bytes, tests: Sequence[str] | None) -> RunResult:
            own = solution.sources[module.import_name]
            sources = {module.import_name: msgspec.structs.replace(own, code=code)}
            suite = test_files.suite(None if tests is None else tuple(tests), bool(tests))
            mutated = replace(solution, sources=solution.sources | sources)
            task = tasks.student_side(mutated, suite, test_files.sources)
            with grader.pool.course(with_pytest=False) as course:
                code_side = (
                    Side(course, tasks.course_side()) if resolution.origins.replaced else None
                )
                return run_suite(Side(student, task), code_side, tasks.limits())

        def run(code: bytes, tests: Sequence[str] | None) -> RunResult:
            return retrying(lambda: attempt(code, tests))

        code = solution.sources[module.import_name].code
        solution.leave_out_demos()  # A demo would run again for each mutant.
        first = run(code, None)
        passing = [test for test in first.collected if first.passed(test)]
        if not passing:
            why = first.outcome(next(iter(first.collected), "")).message
            raise CannotMutateError(Status.FAIL, f"No test of yours passes on your code. {why}")
        try:
            mutants, passed_over = limited(_GENERATING, generate_and_list_the_rest, code)
        except TooCostlyError as error:
            message = f"{module.file_name} takes too much time or memory to mutate."
            raise CannotMutateError(Status.INVALID, message) from error
        search = KillSearch(passing)
        judged = []
        for mutant in mutants:
            judged.append((mutant, search.judge(mutant, run)))
            on_step(len(judged), len(mutants))
    failing = [test for test in first.collected if test not in passing]
    set_aside = [SetAside(test, first.outcome(test).message) for test in failing]
    return OwnMutants(judged, set_aside, passed_over)
