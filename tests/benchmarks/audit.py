"""`grader audit M03.3` beside `mutmut run`: the same reference, tests and cores, and no cache."""

import os
import re
import statistics
import tempfile
import time
from pathlib import Path

from tests.support.commands import run_command
from tests.support.courses import COURSE, QR, RV
from tests.support.files import write_tree

ROUNDS = 3
MUTMUT_SETTINGS = """
[tool.mutmut]
source_paths = ["tinyllm/linalg"]
also_copy = ["tinyllm/prob", "_lib"]
pytest_add_cli_args_test_selection = ["tests"]
"""


def timed(*command, **options):
    start = time.perf_counter()
    done = run_command(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return time.perf_counter() - start, done.stdout


def mutmut_run():
    files = {QR.manifest.file: QR.reference, RV.manifest.file: RV.reference, **COURSE.public_files}
    files |= {f"tests/{name}": code for name, code in QR.catalog_files.items()}
    with tempfile.TemporaryDirectory() as folder:
        write_tree(Path(folder), files | {"pyproject.toml": MUTMUT_SETTINGS})
        # As in the containers: one BLAS thread, and none of the development plugins.
        fair = {"OPENBLAS_NUM_THREADS": 1, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1}
        return timed("mutmut", "run", "--max-children", os.cpu_count(), cwd=folder, **fair)


def audit(*arguments):
    return timed("grader", "audit", QR.id, "--no-cache", *arguments)


def audit_of_generated_mutants():
    """What mutmut does: one clean run, no named mutants, and each mutant up to its first kill."""
    files = {p: c for p, c in COURSE.files.items() if not re.search(r"M03.3/[sx]\d+.toml", p)}
    manifest = "reference/M03.3/module.toml"
    files[manifest] = files[manifest].partition(b"[mutation]")[0]
    with tempfile.TemporaryDirectory() as folder:
        return audit("--no-compare", "--seeds", 1, "--course", write_tree(Path(folder), files))


if __name__ == "__main__":
    rounds = [(audit_of_generated_mutants(), mutmut_run()) for _ in range(ROUNDS)]
    same, theirs = (statistics.median(s for s, _ in side) for side in zip(*rounds, strict=True))
    whole, report = audit()
    print(report, *rounds[0][1][1].splitlines()[-2:], sep="\n")
    print(f"mutmut run: {theirs:.1f} s")
    print(f"the audit of the same mutants: {same:.1f} s, {same / theirs:.1f}x as long")
    print(f"the whole audit: {whole:.1f} s, {whole / theirs:.1f}x as long")
