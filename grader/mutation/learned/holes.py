"""The test that a catalog lacks, found by a student's program that it lets pass."""

import textwrap

from grader.environments.sides import sides_of
from grader.grading.cache import digest
from grader.grading.catalog_run import CatalogRun
from grader.grading.engine import Grader, Request
from grader.grading.reference_runs import Baselines
from grader.grading.tasks import Tasks, submission_seconds
from grader.sandbox.host.clock import SubmissionClock
from grader.submission.solution import find_solution
from grader.submission.uploads import unpack
from grader.text import MAX_TEXT_CHARS


def missing_test(grader: Grader, request: Request, test_on_inputs: str) -> str:
    """As text to paste. Empty if the generated inputs lead to none that can be written out."""
    course, pool, module = grader.course, grader.pool, request.module
    files = unpack(request.uploads)
    if (solution := find_solution(course, module, files)) is None:
        return ""
    test = next(test for test in module.tests if test.name == test_on_inputs)
    baseline = Baselines(course, pool).get(module.id)
    with pool.student(environment=sides_of(course, module).solution) as student:
        clock = SubmissionClock(submission_seconds(course, module))
        origins = grader.resolve(request, files, student, clock).origins
        tasks = Tasks(course, module, request.seed, origins, clock)
        offer = CatalogRun(pool, tasks, solution, student, pool.student).offer(test, baseline)
    # A longer one may have had its middle cut out.
    if offer is None or len(offer.body) > MAX_TEXT_CHARS // 2:
        return ""
    name = f"test_{offer.function}_case_{digest(offer.body)[:4]}"
    return f"def {name}():\n{textwrap.indent(offer.body, '    ')}\n"
