"""`ol mutate`: mutants of a student's code against their own tests, with no course secret."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import msgspec

from grader.course.model import Module
from grader.environments.sides import sides_of
from grader.errors import GraderError
from grader.grading.engine import Grader, Request, retrying
from grader.grading.report import SetAside, Status
from grader.grading.tasks import Tasks
from grader.mutation.audit import OnStep
from grader.mutation.generator import Generated, generate_and_list_the_rest, in_file
from grader.mutation.kill_search import Judgement, KillSearch
from grader.mutation.reach import reach_of
from grader.sandbox.host.clock import SubmissionClock
from grader.sandbox.host.outcomes import RunResult
from grader.sandbox.host.run import Side, run_suite
from grader.submission.limited import Limit, TooCostlyError, limited
from grader.submission.own_tests import find_tests
from grader.submission.solution import Solution, find_solution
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

    environment = sides_of(grader.course, module).solution
    with grader.pool.student(True, environment) as student:
        resolution = retrying(lambda: grader.resolve(request, files, student, SubmissionClock()))
        if resolution.blocked_on:
            needs = " and ".join(blocker.module for blocker in resolution.blocked_on)
            message = f"BLOCKED {module.id} needs {needs}\nPass that first, or add --ref-deps."
            raise CannotMutateError(Status.BLOCKED, message)
        tasks = Tasks(grader.course, module, request.seed, resolution.origins)

        def attempt(
            mutant: Generated | None, tests: Sequence[str] | None, traced: frozenset[str]
        ) -> RunResult:
            sources = dict(solution.sources)
            if mutant:
                name = module.part(mutant.file).import_name
                sources[name] = msgspec.structs.replace(sources[name], code=mutant.source)
            suite = test_files.suite(None if tests is None else tuple(tests), bool(tests))
            suite = msgspec.structs.replace(suite, traced=traced)
            mutated = replace(solution, sources=sources)
            task = tasks.student_side(mutated, suite, test_files.sources)
            with grader.pool.course(False, environment) as course:
                code_side = (
                    Side(course, tasks.course_side()) if resolution.origins.replaced else None
                )
                return run_suite(Side(student, task), code_side, tasks.limits())

        def run(
            mutant: Generated | None, tests: Sequence[str] | None, traced: Iterable[str] = ()
        ) -> RunResult:
            return retrying(lambda: attempt(mutant, tests, frozenset(traced)))

        solution.leave_out_demos()  # A demo would run again for each mutant.
        first = run(None, None)
        passing = [test for test in first.collected if first.passed(test)]
        if not passing:
            why = first.outcome(next(iter(first.collected), "")).message
            raise CannotMutateError(Status.FAIL, f"No test of yours passes on your code. {why}")
        mutants, passed_over = _mutants_of(module, solution)
        paths = {part.file: solution.sources[part.import_name].path for part in module.parts}
        reach = reach_of(passing, paths, lambda tests: run(None, tests, paths.values()))
        search = KillSearch(first, passing, reach, run)
        judged = []
        for mutant in mutants:
            judged.append((mutant, search.judge(mutant)))
            on_step(len(judged), len(mutants))
    failing = [test for test in first.collected if test not in passing]
    set_aside = [SetAside(test, first.outcome(test).message) for test in failing]
    return OwnMutants(judged, set_aside, passed_over)


def _mutants_of(module: Module, solution: Solution) -> tuple[list[Generated], dict[str, str]]:
    mutants: list[Generated] = []
    passed_over: dict[str, str] = {}
    for part in module.parts:
        source = solution.sources[part.import_name]
        try:
            made, without = limited(_GENERATING, generate_and_list_the_rest, source.code)
        except TooCostlyError as error:
            message = f"{part.name} takes too much time or memory to mutate."
            raise CannotMutateError(Status.INVALID, message) from error
        cells = solution.notebooks.get(source.path.rpartition("/")[2])
        mutants += [in_file(each, part.file, part is module.parts[0], cells) for each in made]
        passed_over |= without
    return mutants, passed_over
