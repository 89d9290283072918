"""Judges a batch of generated mutants in one runner, since a fork costs more than most kills do.

The code and the catalog are imported anew for each. A mutant could still spoil the process for
those after it, so kills stand only if the reference then passes their tests in that same process.
A mutant that is not killed there is judged again in a runner of its own.
"""

import contextlib
from collections.abc import Sequence
from functools import partial
from pathlib import PurePosixPath

import msgspec

from grader.errors import SandboxError
from grader.grading.catalog import catalog_suite
from grader.grading.tasks import Tasks
from grader.mutation.generator import Generated
from grader.mutation.kill_search import KILLS, Fate, Judgement, KillSearch
from grader.sandbox.host.outcomes import RunResult
from grader.sandbox.host.pool import Lease
from grader.sandbox.host.run import Side, run_suite

MUTANTS_PER_BATCH = 16


class MutantBatch:
    def __init__(self, tasks: Tasks, search: KillSearch, lease: Lease) -> None:
        self._tasks = tasks
        self._search = search
        self._lease = lease
        self._runs = 0

    def judge(self, mutants: Sequence[Generated]) -> list[Judgement]:
        together, alone = (
            partial(self._run, keeps_runner=True),
            partial(self._run, keeps_runner=False),
        )
        # pytest loads a conftest.py once, with whichever code is there at the time.
        if "conftest.py" in (PurePosixPath(name).name for name in self._tasks.module.catalog_files):
            return [self._search.judge(mutant, alone) for mutant in mutants]
        judgements = [self._search.judge(mutant, together) for mutant in mutants]
        killers = {each.killed_by for each in judgements if each.fate == Fate.KILLED}
        standing = KILLS if self._is_unspoiled(killers) else (Fate.TIMEOUT,)
        return [
            judgement if judgement.fate in standing else self._search.judge(mutant, alone)
            for mutant, judgement in zip(mutants, judgements, strict=True)
        ]

    def _is_unspoiled(self, killers: set[str]) -> bool:
        with contextlib.suppress(SandboxError):
            run = self._run(self._tasks.module.reference, sorted(killers), keeps_runner=False)
            one_runner = self._lease.container().tasks_of_runner == self._runs
            return one_runner and not run.stopped and all(map(run.passed, killers))
        return False

    def _run(self, source: bytes, tests: Sequence[str], keeps_runner: bool) -> RunResult:
        suite = catalog_suite(self._tasks.module, tests, stop_at_first_failure=True)
        task = msgspec.structs.replace(
            self._tasks.course_side(suite, source), keeps_runner=keeps_runner
        )
        self._runs += 1
        try:
            return run_suite(Side(self._lease, task), None, self._tasks.limits)
        except SandboxError:
            self._lease.discard()
            raise
