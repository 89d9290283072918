"""What wrong programs are told when their catalog is an ordinary test file.

The programs are a model-written class, and generated mutants of published code. The first finding's
lines are pasted into a new Python, to see that they give what the finding says.
Arguments: the number of mutants (default 200). With SHOW=1, each report's findings are printed.
"""

import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import platformdirs

from grader.grading.engine import Grader, Request
from grader.mutation.generator import generate
from grader.mutation.student_tests import scorer
from grader.sandbox.host.pool import Pool
from grader.sandbox.protocol.messages import INCOMPLETE
from grader.submission.uploads import File
from tests.benchmarks.public_suites import fetch
from tests.support.files import write_tree
from tests.support.first_course import TASKS, class_of, course_of

PUBLISHED = """
    textwrap shlex colorsys fnmatch graphlib string inflection parse toolz.itertoolz toolz.dicttoolz
    addict.addict boltons.dictutils boltons.setutils
""".split()

PASTE = """
import ast, os, sys
code, raised, actual, module = sys.argv[1:]
sys.modules.pop(module, None)
*lines, last = ast.parse(code).body
try:
    exec(ast.unparse(lines), names := {})
    result = (eval if type(last) is ast.Expr else exec)(ast.unparse(last), names)
except Exception as error:
    os._exit(type(error).__name__ != raised)
if raised or "object>" in actual or " more" in actual or repr(result)[:200] == actual:
    os._exit(bool(raised))
exec("from collections import *", names)
os._exit(eval(actual, names) != result)
"""


def repeats(finding, module, files):
    arguments = [finding.code, finding.raised, finding.actual, module.import_name]
    with tempfile.TemporaryDirectory() as folder, suppress(subprocess.TimeoutExpired):
        write_tree(Path(folder), files)
        command = [sys.executable, "-c", PASTE, *arguments]
        options = {"cwd": folder, "env": {"PYTHONHASHSEED": "0"}, "capture_output": True}
        return not subprocess.run(command, timeout=5, **options).returncode
    return finding.title == "Your code ran out of time"


def measured(grader, code, label):
    module = grader.course.modules["m"]
    report = grader.grade(Request(module, [File(module.path, code)]))
    if report.status != "FAIL":
        return Counter([str(report.status)])
    first = report.findings[0]
    can_be_pasted = bool(first.code) and not first.code.startswith(INCOMPLETE)
    files = {**grader.course.public_files, module.manifest.file: code}
    # A call that is right by itself is not meant to fail, and a missing name cannot be imported.
    is_absent = first.slip in ("missing", "misspelt") and not first.raised
    is_tried = can_be_pasted and first.slip != "state" and not is_absent
    found = Counter(
        fail=1,
        shows_the_call=bool(first.code),
        shows_what_was_expected=bool(first.expected),
        at_most_two_findings=len(report.findings) <= 2,
        names_a_slip=any(finding.slip for finding in report.findings),
        pasted=is_tried,
        repeats_when_pasted=is_tried and repeats(first, module, files),
    )
    if os.environ.get("SHOW"):
        print(f"\n## {label}: not {[name for name in found if not found[name]]}")
        for finding in report.findings:
            print(f"- {finding.title} {finding.tests[:3]}: {finding.message[:300]!r}")
        print(first.code, flush=True)
    return found


def the_class(pool):
    for task in TASKS:
        grader = Grader(course_of(task), pool, scorer)
        for program in class_of(task):
            yield measured(grader, program["source"].encode(), f"{task} {program['mistakes']}")


def published_code(pool, count):
    suites = fetch(platformdirs.user_cache_path("mutation-grader-suites"))
    for suite in (each for each in suites if count and each.module in PUBLISHED):
        grader, mutants = Grader(suite.course(pool), pool, scorer), generate(suite.code)
        # A test that the grader cannot run as pytest does would be a finding of every mutant.
        own = grader.grade(
            Request(module := grader.course.modules["m"], [File(module.path, suite.code)])
        )
        if own.status != "PASS":
            print(f"{suite.module} is left out, since its own code does not pass.")
            continue
        for mutant in random.Random(0).sample(mutants, min(count // len(PUBLISHED), len(mutants))):
            yield measured(grader, mutant.source, f"{suite.module}:{mutant.line} {mutant.new}")


def main(count=200):
    with closing(Pool.open("auto")) as pool:
        if not os.environ.get("ONLY_PUBLISHED"):
            print("model-written class:", dict(sum(the_class(pool), Counter())), flush=True)
        print("generated mutants:", dict(sum(published_code(pool, int(count)), Counter())))


if __name__ == "__main__":
    main(*sys.argv[1:])
