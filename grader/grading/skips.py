"""A test that the catalog skips on the reference carries no points, for anyone."""

from grader.course.model import Module
from grader.grading.baseline import Baseline
from grader.sandbox.host.outcomes import Outcome, RunResult, Verdict

_ONLY_THE_REFERENCE_SKIPS = "on the course's own solution"


def set_skipped_aside(module: Module, baseline: Baseline, run: RunResult) -> None:
    """Such a test may run on a solution, as `skipif(not hasattr(solution, "bonus"))` does.

    It has no permits then, so only a failure that needed none is kept.
    """
    run.without_points = {t.name for t in module.tests if t.skipped} & baseline.skipped
    for test in run.without_points:
        outcome = run.outcome(test)
        if not outcome.skipped and (outcome.verdict == Verdict.PASSED or outcome.unpermitted):
            aside = Outcome(Verdict.PASSED, _ONLY_THE_REFERENCE_SKIPS, skipped=True)
            run.cases[test] = {test: aside}


def outdated_skips(module: Module, on_reference: RunResult) -> list[str]:
    """Lists of tests, and exports that state a module's points, go by the skips on record."""
    return [
        on_reference.outcome(test.name).message
        if test.inputs
        else f"Whether {test.name} is skipped has changed. Run `grader renew`."
        for test in module.tests
        if test.skipped != on_reference.outcome(test.name).skipped
    ]
