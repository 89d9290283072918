"""Otter-Grader on the same tests and solution.

What is timed is `otter run SOLUTION --autograder autograder.zip`, from its start to its end. That
is Otter's way to grade one submission without a container, so it has no sandbox here: the solution
and the tests share one Jupyter kernel. `otter grade` would add a Docker container for each.
"""

import contextlib
import json
import os
import tempfile
from pathlib import Path

from tests.benchmarks.speed.versions import distinct
from tests.support.commands import run_command
from tests.support.files import write_tree

# Otter runs a solution as a notebook's cell, and gives its names to each case as `env`.
TEST_FILE = """
import inspect
import sys
import types

from otter.test_files import test_case

OK_FORMAT = False
name = "catalog"


def run(test_name, env):
    if {module!r} not in sys.modules:
        sys.modules[{module!r}] = solution = types.ModuleType({module!r})
        vars(solution).update(env)
        sys.path.append("catalog")
    catalog = __import__({catalog!r})
    test = getattr(catalog, test_name)
    test(*(getattr(catalog, each).__wrapped__() for each in inspect.signature(test).parameters))
"""
CASE = """

@test_case(points=1)
def {name}(env):
    run({name!r}, env)
"""


@contextlib.contextmanager
def otter_grading(bin_folder, course, module, code=None, passes=True, **settings):
    """Gives a function that grades the module's reference, or else `code`."""
    path = Path(module.manifest.file)
    names = {"module": ".".join(path.with_suffix("").parts), "catalog": f"test_{path.stem}"}
    cases = "".join(CASE.format(name=test.name) for test in module.tests)
    support = {f"catalog/{name}": text for name, text in module.catalog_files.items()}
    support |= {each.manifest.file: each.reference for each in course.dependencies(module)}
    support |= course.public_files
    settings["PATH"] = f"{bin_folder}:{os.environ['PATH']}"

    def otter(*arguments, cwd):
        done = run_command(bin_folder / "otter", *arguments, cwd=cwd, **settings)
        assert done.returncode == 0, done.stdout + done.stderr

    def grade():
        with tempfile.TemporaryDirectory() as work:
            Path(work, path.name).write_bytes(distinct(code or module.reference))
            otter("run", path.name, "--autograder", Path(folder, "autograder.zip"), cwd=work)
            results = json.loads(Path(work, "results.json").read_text())
        (scored,) = (test for test in results["tests"] if "score" in test)
        assert scored["max_score"] == len(module.tests), results
        assert scored["score"] and (scored["score"] == scored["max_score"]) == passes, results

    with tempfile.TemporaryDirectory() as folder:
        write_tree(Path(folder), support | {"tests/catalog.py": TEST_FILE.format(**names) + cases})
        otter("generate", *{Path(name).parts[0] for name in support}, cwd=folder)
        yield grade
