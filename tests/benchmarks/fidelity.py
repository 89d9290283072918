"""How often grading gives plain pytest's verdict, on suites that others wrote for other ends.

The truth is pytest itself, run on this machine outside any container.
Arguments: the number of mutants (default 500), and the modules (default all).
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import platformdirs

from grader.grading.catalog import names_of_tests
from grader.grading.engine import Grader, Request
from grader.mutation.comparison import Comparison
from grader.mutation.generator import generate
from grader.mutation.student_tests import scorer
from grader.sandbox.host.pool import Pool
from grader.submission.uploads import File
from tests.benchmarks.public_suites import fetch
from tests.support.files import write_tree

# Each mutant is run four times, so they come from the suites that are quick.
MUTATED = """
    textwrap fractions shlex colorsys fnmatch graphlib string toolz.itertoolz toolz.dicttoolz
    addict.addict parse boltons.dictutils
""".split()

CONFTEST = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
sys.modules.pop({module!r}, None)
verdicts = {{}}
def pytest_runtest_logreport(report):
    name = report.nodeid.partition("::")[2]
    if report.failed:
        verdicts[name] = "fails"
    elif verdicts.get(name) != "fails" and (report.when == "call" or report.skipped):
        verdicts[name] = "is skipped" if report.skipped or hasattr(report, "wasxfail") else "passes"
def pytest_sessionfinish():
    json.dump(verdicts, open("verdicts.json", "w"))
"""


def by_pytest(suite, code, seconds):
    """Each case's verdict. Empty if pytest hangs."""
    conftest = CONFTEST.format(module=suite.module)
    files = {**suite.siblings, suite.file: code, suite.test_file: suite.tests}
    command = [sys.executable, "-P", "-m", "pytest", "-q", "--tb=no", suite.test_file]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONHASHSEED": "0"}
    with tempfile.TemporaryDirectory() as folder, suppress(subprocess.TimeoutExpired, OSError):
        write_tree(Path(folder), files | {"conftest.py": conftest})
        subprocess.run(command, cwd=folder, env=environment, capture_output=True, timeout=seconds)
        return json.loads(Path(folder, "verdicts.json").read_text())
    return {}


def as_graded(course, pool, code):
    """Each case's verdict and its test's message, when the code is sent as a student's."""
    module = course.modules["m"]
    report = Grader(course, pool, scorer).grade(Request(module, [File(module.path, code)]))
    if report.status == "ERROR":
        return lambda case: ("errs", report.message)
    verdicts = {test.name: ("is skipped", "") for test in report.skipped}
    for test in report.tests:
        verdicts[test.name] = ("is skipped" if test.cases else "fails", test.message)
        for case in test.cases:
            word = "passes" if case.verdict == "passed" else "fails"
            name = "::".join([*test.name.split("::")[:-1], case.name])
            verdicts[name] = (word, test.message)
        if test.verdict != "passed" and test.name + "[" not in str(verdicts.keys()):
            verdicts[test.name] = ("fails", test.message)
    return lambda case: verdicts.get(case) or verdicts.get(_test(case), ("fails", report.message))


def _test(case):
    return case.partition("[")[0]


def on_the_reference(suite, course, pool):
    truth, ours = by_pytest(suite, suite.code, 600), as_graded(course, pool, suite.code)
    wrong = {case: ours(case) for case, verdict in truth.items() if ours(case)[0] != verdict}
    lines = [f"{suite.module}: {len(truth) - len(wrong)} of {len(truth)}"]
    for case, (verdict, message) in wrong.items():
        lines.append(f"    {case} {truth[case]}, but here {verdict}: {message[:200]!r}")
    print("\n".join(lines), flush=True)
    return Counter(cases=len(truth), agree=len(truth) - len(wrong))


def on_a_mutant(suite, course, pool, mutant):
    module = course.modules["m"]
    truth = by_pytest(suite, mutant.source, 20)
    failing = {_test(case) for case, verdict in truth.items() if verdict == "fails"}
    ours = as_graded(course, pool, mutant.source) if failing else None
    if ours and ours(min(failing))[0] == "errs":
        return Counter(mutants=1, errors=1)
    missed = {t for t in failing if all(ours(c)[0] != "fails" for c in truth if _test(c) == t)}
    missed &= set(names_of_tests(module))
    judgement = (
        Comparison(course, module, pool).judge(replace(mutant, file=suite.file)) if missed else None
    )
    unnamed = missed - {each.test for each in judgement.differences} if judgement else set()
    for test in missed:
        told = "in silence" if test in unnamed else "named by the audit"
        print(f"    {suite.module}:{mutant.line} `{mutant.new}` passes {test}, {told}", flush=True)
    return Counter(
        mutants=1, hung=not truth, failing=len(failing), missed=len(missed), silent=len(unnamed)
    )


def main(count=500, *only):
    suites = list(fetch(platformdirs.user_cache_path("mutation-grader-suites")))
    suites = [suite for suite in suites if suite.module in only or not only]
    with closing(Pool.open("auto")) as pool, ThreadPoolExecutor(os.cpu_count()) as threads:
        pairs = list(zip(suites, threads.map(lambda s: s.course(pool), suites), strict=True))
        total = sum(threads.map(lambda pair: on_the_reference(*pair, pool), pairs), Counter())
        print(f"{total['agree']} of {total['cases']} cases get pytest's verdict", flush=True)
        mutants = [
            (suite, course, pool, mutant)
            for suite, course in pairs
            if suite.module in MUTATED and int(count)
            for mutant in generate(suite.code)
        ]
        chosen = random.Random(0).sample(mutants, min(int(count), len(mutants)))
        print(dict(sum(threads.map(lambda each: on_a_mutant(*each), chosen), Counter())))


if __name__ == "__main__":
    main(*sys.argv[1:])
