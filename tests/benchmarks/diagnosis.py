"""How often the diagnosis is right, on model-written solutions with planted mistakes."""

import tomllib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass

from grader.grading.engine import Grader
from grader.mutation.student_tests import scorer
from grader.sandbox.host.pool import Pool
from tests.support.courses import COURSE
from tests.support.grading import grade, suspects
from tests.support.paths import DATA

PLANTED = DATA / "mistaken"


@dataclass
class Trial:
    style: str
    planted: list[str]
    status: str
    suspects: list[str]
    findings: int


def trials(grader):
    def attempt(entry):
        code = (PLANTED / f"{entry['style']}.py").read_text()
        for old, new in entry["edits"]:
            assert code.count(old) == 1
            code = code.replace(old, new)
        report = grade(grader, {"qr.py": code}, ref_deps=True)
        findings = len(report.findings) - bool(report.violations)
        return Trial(entry["style"], entry["planted"], report.status, suspects(report), findings)

    with ThreadPoolExecutor(2) as threads:
        entries = tomllib.loads((PLANTED / "mistakes.toml").read_text())["solution"]
        return list(threads.map(attempt, entries))


def figures(results):
    """Each as (hits, of how many)."""
    singles = [trial for trial in results if len(trial.planted) == 1]
    pairs = [trial for trial in results if len(trial.planted) == 2]
    measures = {
        "fail the catalog": [trial.status == "FAIL" for trial in results],
        "first suspect is right": [trial.suspects[:1] == trial.planted for trial in singles],
        "only suspect is right": [trial.suspects == trial.planted for trial in singles],
        "exactly one finding": [trial.findings == 1 for trial in singles],
        "both of two are named": [set(trial.planted) <= set(trial.suspects) for trial in pairs],
    }
    return {name: (sum(hits), len(hits)) for name, hits in measures.items()}


if __name__ == "__main__":
    with closing(Pool.open("auto")) as pool:
        results = trials(Grader(COURSE, pool, scorer))
    for trial in results:
        if set(trial.suspects) != set(trial.planted) or trial.findings != len(trial.planted):
            print(trial)
    for name, (hits, total) in figures(results).items():
        print(f"{name}: {hits} of {total}")
