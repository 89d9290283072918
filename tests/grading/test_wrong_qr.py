"""Model-written wrong solutions of M03.3, after the mistakes of published ones."""

import runpy
import sys
import types

import numpy as np
import pytest

from grader.grading.hidden_tests import without_tests
from tests.support.courses import CORRECT, COURSE, QR, mutant
from tests.support.grading import grade, not_passed
from tests.support.paths import DATA, ROOT
from tests.support.speeds import sweep

WRONG = DATA / "wrong_qr"
# Each finding, worst first: its mutant, and words of its evidence.
FINDINGS = {
    "complex_factors": {"x27": "complex"},
    "float32_inside": {"x23": "e-07"},
    "gross_hidden_by_zero_column": {"x24": "Q.T @ Q differs", "s04": "NaN"},
    "last_mirror_as_q": {"x25": "Q @ R differs", "x10": "below its diagonal"},
    "negative_axis_hidden_by_residue": {"x22": "Q.T @ Q differs", "x10": "below its diagonal"},
    "pass_stale_sign": {"x20": "1e-09"},
    "pass_sum_skip": {"x21": "[[2.0], [1.0], [-1.0]]"},
    "residue_before_crash": {"x11": "IndexError", "x10": "below its diagonal"},
    "sign_rule_wrong_evidence": {"s05": "-5 on its diagonal", "x10": "below its diagonal"},
    "stale_column_alone": {"x26": "Q @ R differs"},
    "tall_crash_hidden": {"x11": "IndexError", "s04": "NaN"},
    "wide_draws_reshaped": {"x28": "shape (2, 3)"},
    "wide_only_crash": {"x19": "IndexError"},
}
IN_CI = ("gross_hidden_by_zero_column", "pass_stale_sign", "pass_sum_skip", "tall_crash_hidden")


def graded(grader, case, **options):
    return grade(grader, {"qr.py": (WRONG / f"{case}.py").read_bytes()}, ref_deps=True, **options)


@pytest.mark.parametrize("case", [c if c in IN_CI else sweep(c) for c in FINDINGS])
def test_each_mistake_is_named_with_its_own_evidence_and_the_worst_first(grader, case):
    report = graded(grader, case)
    assert report.status == "FAIL"
    assert [finding.mutant for finding in report.findings] == list(FINDINGS[case])
    for finding, words in zip(report.findings, FINDINGS[case].values(), strict=True):
        assert words in finding.message
        assert bool(finding.traceback) == (words == "IndexError")
    redacted = without_tests(report, QR, ["test_orthogonal_init_edge_shapes_and_gains"])
    assert [finding.mutant for finding in redacted.findings] == list(FINDINGS[case])


def test_a_general_failure_that_has_no_name_comes_before_an_edge_case(grader):
    code = mutant("s04").source.decode().replace("= np.eye(m)", "= np.eye((0, 1, 2, 3, 4)[m])")
    crash, zero_column = grade(grader, {"qr.py": code}, ref_deps=True).findings
    assert crash.mutant is None and "IndexError" in crash.traceback
    assert (zero_column.mutant, len(zero_column.tests)) == ("s04", 2)


def test_an_edge_case_does_not_take_a_like_failure_when_tests_are_hidden(grader):
    code = mutant("s04").source.decode().replace("= np.eye(m)", "= np.eye(m) / (m < 5)")
    report = grade(grader, {"qr.py": code}, ref_deps=True)
    redacted = without_tests(report, QR, ["test_orthogonal_init_edge_shapes_and_gains"])
    for general, zero_column in (report.findings[:2], redacted.findings[:2]):
        assert (general.mutant, general.symptoms[0]) == (None, zero_column.symptoms[0])
        assert (zero_column.mutant, len(zero_column.tests)) == ("s04", 2)


@pytest.mark.parametrize("seed", [sweep(seed) for seed in (1, 14, 2**31 - 1)])
@pytest.mark.parametrize("case", ["pass_stale_sign", "pass_sum_skip"])
def test_a_rare_mistake_fails_whatever_the_seed(grader, case, seed):
    assert set(mutant(*FINDINGS[case]).manifest.killed_by) <= {
        *not_passed(graded(grader, case, seed=seed))
    }


@pytest.fixture
def run(tmp_path, monkeypatch):
    """The names that a solution of the course's own defines, with no dependency but the QR."""
    monkeypatch.syspath_prepend(ROOT / "reference")
    modules = {name: types.ModuleType(name) for name in ("tinyllm.prob", "tinyllm.prob.rv")}
    modules["tinyllm.linalg.qr"] = qr = types.ModuleType("qr")
    modules["tinyllm.prob"].rv, modules["tinyllm.prob.rv"].normal = None, None
    for name, module in modules.items():
        monkeypatch.setitem(sys.modules, name, module)

    def names(source):
        (tmp_path / "solution.py").write_bytes(source)
        return runpy.run_path(tmp_path / "solution.py")

    qr.qr_householder = names(QR.reference)["qr_householder"]
    return names


@pytest.mark.parametrize("style", ["reference", "explicit H", "stored reflectors", "blocked"])
def test_the_courses_own_solutions_do_not_underflow(run, style):
    def factors(A):
        if style == "blocked":
            return run(COURSE.module("M03.3-wy").reference)["qr_blocked"](A, 4)
        return run(CORRECT[style])["qr_householder"](A)

    for scale in (1, 1e-100, 1e100):
        for size in (7, 15, 40):
            Q, R = factors(A := scale * np.ones((size, size)))
            assert not np.tril(R, -1).any()
            assert np.abs(Q.T @ Q - np.eye(size)).max() < 1e-13
            assert np.abs(Q @ R - A).max() < 1e-13 * scale
