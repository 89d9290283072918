"""How often planted mistakes are named, and how often the worse of two comes first."""

import random
import tomllib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass

from grader.grading.engine import Grader
from grader.mutation.generator import generate_for
from grader.mutation.student_tests import scorer
from grader.sandbox.host.pool import Pool
from tests.support.courses import COURSE
from tests.support.grading import grade, not_passed, suspects
from tests.support.paths import DATA

PLANTED = DATA / "mistaken"
# A mistake is gross if it fails one of these tests, whose inputs have nothing special about them.
ORDINARY = {
    "M07.0": {"test_first_draws_of_seed_zero"},
    "M03.3": {
        "test_hand_example",
        "test_random_matrices_match_numpy",
        "test_orthogonal_init_is_orthogonal_and_scaled",
    },
    "M03.4": {"test_real_eigenvalues", "test_known_spectra"},
    "M03.5": {"test_line_through_three_points", "test_random_problems_match_numpy"},
    "M03.3-wy": {
        "test_factors_give_the_product",
        "test_apply_multiplies_by_the_product",
        "test_blocked_qr_equals_householder",
        "test_delta_chunk_writes_values",
    },
    "M03.3-depth": {"test_init_is_u_times_vt", "test_variance_hand_example"},
}
GENERATED_PER_MODULE = 20
PAIRS_PER_MODULE = 100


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


def pairs(grader, module, seed=0):
    """For pairs of a gross and a slight mistake in the reference, whether the gross one is first.

    Gross ones are named mutants, and generated ones, which have no name to be known by. Slight ones
    are the other named mutants, and those that are marked as slight.
    """
    draw = random.Random(seed)

    def graded(code):
        return grade(grader, {module.file_name: code}, module.id, ref_deps=True)

    generated = generate_for(module)
    generated = draw.sample(generated, min(GENERATED_PER_MODULE, len(generated)))
    alone = {each: graded(each.source) for each in (*module.mutants, *generated)}
    failing = {each: set(not_passed(r)) for each, r in alone.items() if not r.violations}
    slight = [
        each
        for each in module.mutants
        if each in failing and (each.manifest.slight or not failing[each] & ORDINARY[module.id])
    ]
    gross = [each for each in failing if each not in slight and failing[each] & ORDINARY[module.id]]
    both = [(g, s, code) for g in gross for s in slight if (code := _edited(g.source, s))]
    results = {}
    for worse, other, code in draw.sample(both, min(PAIRS_PER_MODULE, len(both))):
        found = graded(code).findings
        is_first = found and found[0].mutant != other.id and failing[worse] & {*found[0].tests}
        results[worse.id, other.id] = bool(is_first)
    return results


def _edited(source, mutant):
    """None if the mutant's edits no longer fit."""
    code = source.decode()
    for edit in mutant.manifest.edits:
        if code.count(edit.old) != 1:
            return None
        code = code.replace(edit.old, edit.new)
    return code


if __name__ == "__main__":
    with closing(Pool.open("auto")) as pool:
        grader = Grader(COURSE, pool, scorer)
        results = trials(grader)
        for trial in results:
            if set(trial.suspects) != set(trial.planted) or trial.findings != len(trial.planted):
                print(trial)
        for name, (hits, total) in figures(results).items():
            print(f"{name}: {hits} of {total}", flush=True)
        for module in COURSE.modules.values():
            ordered = pairs(grader, module)
            missed = [pair for pair, is_first in ordered.items() if not is_first]
            share = f"{len(ordered) - len(missed)} of {len(ordered)}"
            print(f"the gross one is first in {module.id}: {share}", *missed, flush=True)
