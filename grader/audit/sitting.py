"""Several generated mutants in one worker, since a fork costs more than most kills do.

The code and the catalog are imported anew for each. A mutant could still spoil the process for
those after it, so kills stand only if the reference then passes their tests in that same process.
A mutant that is not killed there is judged again in a worker of its own.
"""

import contextlib
from collections.abc import Sequence
from functools import partial
from pathlib import PurePosixPath

import msgspec

from grader.audit.generator import Generated
from grader.audit.hunt import KILLS, Fate, Hunt, Judgement
from grader.errors import SandboxError
from grader.grading.catalog import catalog_suite
from grader.grading.jobs import Jobs
from grader.sandbox.outcomes import RunResult
from grader.sandbox.pool import Slot
from grader.sandbox.run import Side, run_suite

MUTANTS_PER_SITTING = 16


class Sitting:
    def __init__(self, jobs: Jobs, hunt: Hunt, slot: Slot) -> None:
        self._jobs = jobs
        self._hunt = hunt
        self._slot = slot
        self._runs = 0

    def judge(self, mutants: Sequence[Generated]) -> list[Judgement]:
        together, alone = partial(self._run, stays=True), partial(self._run, stays=False)
        # pytest loads a conftest.py once, with whichever code is there at the time.
        if "conftest.py" in (PurePosixPath(name).name for name in self._jobs.module.catalog_files):
            return [self._hunt.judge(mutant, alone) for mutant in mutants]
        judgements = [self._hunt.judge(mutant, together) for mutant in mutants]
        killers = {each.killed_by for each in judgements if each.fate == Fate.KILLED}
        standing = KILLS if self._is_unspoiled(killers) else (Fate.TIMEOUT,)
        return [
            judgement if judgement.fate in standing else self._hunt.judge(mutant, alone)
            for mutant, judgement in zip(mutants, judgements, strict=True)
        ]

    def _is_unspoiled(self, killers: set[str]) -> bool:
        with contextlib.suppress(SandboxError):
            run = self._run(self._jobs.module.reference, sorted(killers), stays=False)
            one_worker = self._slot.occupy().jobs_of_worker == self._runs
            return one_worker and not run.stopped and all(map(run.passed, killers))
        return False

    def _run(self, source: bytes, tests: Sequence[str], stays: bool) -> RunResult:
        suite = catalog_suite(self._jobs.module, tests, stop_at_first_failure=True)
        job = msgspec.structs.replace(self._jobs.course_side(suite, source), stays=stays)
        self._runs += 1
        try:
            return run_suite(Side(self._slot, job), None, self._jobs.allowance)
        except SandboxError:
            self._slot.discard()
            raise
