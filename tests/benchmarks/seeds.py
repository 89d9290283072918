"""Correct solutions against the catalog on many seeds. Usage: seeds [COUNT]"""

import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

from grader.grading.catalog import catalog_suite
from grader.grading.tasks import Tasks
from grader.sandbox.host.pool import Pool
from grader.sandbox.host.run import Side, run_suite
from tests.support.courses import CORRECT, COURSE, QR, RV
from tests.support.paths import SAMPLES

# It takes half of the time, and its seeds are fixed.
SAME_ON_EVERY_SEED = "test_orthogonal_init_is_uniform_on_signs"


def failures(pool, module, source, seed):
    tests = [test.name for test in module.tests if seed == 0 or test.name != SAME_ON_EVERY_SEED]
    tasks = Tasks(COURSE, module, seed)
    with pool.course() as lease:
        task = tasks.course_side(catalog_suite(module, tests), {module.manifest.file: source})
        run = run_suite(Side(lease, task), None, tasks.limits())
    return [f"seed {seed}: {run.outcome(test).message}" for test in tests if not run.passed(test)]


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 1000
    solutions = [(QR, style, source) for style, source in CORRECT.items()]
    solutions += [(RV, "reference", RV.reference)]
    solutions += [(RV, "vectorized", (SAMPLES / "correct/rv.py").read_bytes())]
    with closing(Pool.open("auto")) as pool, ThreadPoolExecutor(2) as threads:
        for module, style, source in solutions:
            found = list(
                filter(None, threads.map(partial(failures, pool, module, source), range(count)))
            )
            print(
                f"{module.id} {style}: passes on {count - len(found)} of {count} seeds",
                *found[:5],
                flush=True,
            )
