"""Adds to a run's failures what takes a look at the solution itself. No verdict changes.

That is which functions use which, so that one cause makes one finding, and whether a call fails
only because the solution remembers earlier ones. For that, it is repeated after a fresh import.
"""

import contextlib
import math
from collections.abc import Collection
from dataclasses import replace

from msgspec.structs import replace as changed

from grader.errors import SandboxError
from grader.grading.tasks import Tasks
from grader.sandbox.host.clock import SubmissionClock
from grader.sandbox.host.outcomes import RunResult, Verdict
from grader.sandbox.host.pool import Lease, Pool
from grader.sandbox.host.run import Limits, Side, run_suite
from grader.sandbox.protocol.messages import Remote, Source, Suite
from grader.submission.outline import outline
from grader.submission.solution import Solution

_SECONDS_FOR_ONE, _SECONDS_IN_ALL = 0.5, 15
_HELPER = "_afresh"
# The lines have a student's values in them, so they run only on the student's side.
_HELPERS_CODE = b"""
import sys

def run(code, modules):
    for name in modules:
        sys.modules.pop(name, None)
    lines, _, last = code.rpartition("\\n")
    exec(lines, names := {})
    return eval(last, names)

RUN = (run,)  # Without a name, a function is given no less time once it has timed out twice.
"""
_REMEMBERS = "By itself, this gives what is expected. It goes wrong after other calls."


def look_again(
    run: RunResult, tasks: Tasks, solution: Solution, pool: Pool, student: Lease
) -> None:
    failures = [
        (cases, name, outcome, outcome.evidence)
        for cases in run.cases.values()
        for name, outcome in cases.items()
        if outcome.verdict == Verdict.FAILED and outcome.evidence and outcome.evidence.calls
    ]
    if not failures:
        return
    files = {source.path: source.code for source in solution.sources.values()}
    found = outline(files, {name for *_, evidence in failures for name in evidence.calls})
    afresh: dict[str, str] = {}
    if found.state and not outline(tasks.module.references).state:
        # The first case of each test is enough.
        firsts = {id(cases): each for cases, *_, each in reversed(failures)}
        codes = dict.fromkeys(e.alone for e in reversed(firsts.values()) if e.alone and e.expected)
        with contextlib.suppress(SandboxError):
            afresh = _results_afresh(codes, tasks, solution, pool, student) if codes else {}
    for cases, name, outcome, evidence in failures:
        uses = dict.fromkeys(used for call in evidence.calls for used in found.uses.get(call, ()))
        evidence = changed(evidence, uses=tuple(uses))
        if evidence.slip == "nothing" and evidence.function in found.returning_none:
            evidence = changed(evidence, slip="")
        is_right_alone = afresh.get(evidence.alone) == evidence.expected.removeprefix("about ")
        if is_right_alone and afresh[evidence.alone] != evidence.actual:
            evidence = changed(evidence, slip="state")
            frames = tuple(found.state) if len(found.state) == 1 else ()
            outcome = replace(outcome, message=f"{outcome.message}\n{_REMEMBERS}", frames=frames)
        cases[name] = replace(outcome, evidence=evidence)


def _results_afresh(
    codes: Collection[str], tasks: Tasks, solution: Solution, pool: Pool, student: Lease
) -> dict[str, str]:
    """A test that fails on any result shows that result as the first run would have."""
    theirs = tasks.student_side(solution)
    modules = [*theirs.sources, *theirs.aliases]
    tests = {f"test_{number}": code for number, code in enumerate(codes)}
    lines = [f"def {name}(): assert run({code!r}, MODULES) is ..." for name, code in tests.items()]
    head = [f"from {_HELPER} import RUN", "(run,) = RUN", f"MODULES = {modules!r}"]
    text = "\n".join([*head, *lines])
    ours = tasks.course_side(Suite({"test_afresh.py": text.encode()}, ("test_afresh.py",)))
    ours = changed(ours, remote={_HELPER: Remote()})
    theirs = changed(
        theirs,
        sources=theirs.sources | {_HELPER: Source(f"{_HELPER}.py", _HELPERS_CODE)},
        exports=theirs.exports | {_HELPER: ()},
    )
    with pool.course(environment=tasks.sides.tests) as course:
        # Each has a share of its own, so that a hidden test cannot use up a visible one's.
        seconds = min(_SECONDS_FOR_ONE, _SECONDS_IN_ALL / len(tasks.module.tests))
        limits = Limits(seconds, math.inf, submission=SubmissionClock(2 * _SECONDS_IN_ALL))
        run = run_suite(Side(course, ours), Side(student, theirs), limits)
    return {code: e.actual for name, code in tests.items() if (e := run.outcome(name).evidence)}
