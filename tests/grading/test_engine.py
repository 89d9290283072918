import os
import signal
import threading
from contextlib import closing

import pytest

from grader.course.loading import load_course
from grader.course.stub import stub
from grader.grading.engine import Grader
from grader.mutation.student_tests import scorer
from grader.reports.stored import from_json, to_json
from grader.reports.wording import headline
from grader.sandbox.host.pool import Pool
from tests.support.canned import SUBMISSIONS, canned, really_graded
from tests.support.courses import CHAPTER_TESTS, CORRECT, COURSE, QR, RV, copy_course, mutant
from tests.support.grading import grade, not_passed, suspects, verdicts
from tests.support.processes import descendants, eventually, parent_of
from tests.support.speeds import exhaustive, sweep

NAMED_KILLERS = {
    "s01": "test_random_matrices_match_numpy",
    "s02": "test_cancellation_sign_choice",
    "s03": "test_orthogonality_survives_ill_conditioning",
    "s04": "test_rank_deficient_and_zero_columns",
    "s05": "test_orthogonal_init_is_uniform_on_signs",
    "s06": "test_input_not_modified_and_2d_required",
    "s07": "test_orthogonal_init_draws_normals_in_c_order",
    "s08": "test_orthogonal_init_is_orthogonal_and_scaled",
}
INIT_TESTS = {test.name for test in QR.tests if "orthogonal_init" in test.name}


@pytest.mark.parametrize("seed", [0, exhaustive(2**31 - 1)])
@pytest.mark.parametrize("style", CORRECT)
def test_correct_solutions_pass_and_are_suspected_of_nothing(grader, style, seed):
    report = grade(grader, {"qr.py": CORRECT[style], "rv.py": RV.reference}, seed=seed)
    assert (report.status, report.score, report.assisted, report.findings) == ("PASS", 1, False, [])
    assert {row.verdict for row in report.mutants} == {"clear"}


@pytest.mark.parametrize(
    ("module", "planted"),
    [
        (sweep if index else pytest.param)(m, p, id=f"{m.id}-{p.id}")
        for m in COURSE.modules.values()
        for index, p in enumerate(m.mutants)
    ],
)
def test_each_mutant_fails_its_test_and_is_one_finding(grader, module, planted):
    report = grade(grader, {module.file_name: planted.source}, module.id, ref_deps=True)
    assert report.status == "FAIL"
    assert suspects(report) == [planted.id]
    assert {verdicts(report)[name] for name in planted.manifest.killed_by} == {"failed"}
    *before, finding = report.findings
    assert len(before) == bool(report.violations)
    assert (finding.mutant, set(finding.tests)) == (planted.id, set(not_passed(report)))


def test_the_first_eight_mutants_name_the_specified_tests():
    assert len(CHAPTER_TESTS) == 10
    assert {key: mutant(key).manifest.killed_by[0] for key in NAMED_KILLERS} == NAMED_KILLERS


def test_a_failure_says_what_broke_on_what_and_by_how_much(grader):
    report = grade(grader, {"qr.py": mutant("s02").source}, ref_deps=True)
    assert report.tests[2].message == (
        "Q @ R differs from A by 1e-09 (allowed 3e-13), "
        "for A = np.array([[1.0, 2.0], [1e-09, 3.0]])."
    )
    assert from_json(to_json(report)) == report


def test_a_failure_has_the_students_traceback_and_prints_and_nothing_of_the_course(grader):
    code = "def qr_householder(A):\n    print('shape', A.shape)\n    return A[9]\n"
    failure = grade(grader, {"qr.py": code}, ref_deps=True).tests[0]
    assert failure.printed == "shape (2, 2)\n"
    assert failure.traceback.startswith(
        '  File "python/tinyllm/linalg/qr.py", line 3, in qr_householder\n'
        "    return A[9]\nIndexError"
    )
    assert (failure.file, failure.line) == ("qr.py", 3)


def test_a_missing_function_fails_only_the_tests_that_use_it(grader):
    half = QR.reference.partition(b"def orthogonal_init")[0]
    report = grade(grader, {"qr.py": half}, ref_deps=True)
    assert not_passed(report) == dict.fromkeys(INIT_TESTS, "failed")
    assert "qr.py has no orthogonal_init" in report.findings[0].message


def test_without_its_dependency_the_other_tests_still_have_verdicts(grader):
    report = grade(grader, {"qr.py": mutant("s04").source})
    assert (headline(report), report.status.exit_code) == ("BLOCKED M03.3 needs M07.0", 3)
    assert [(b.module, b.reason) for b in report.blocked_on] == [("M07.0", "missing")]
    assert verdicts(report)["test_hand_example"] == "passed"
    assert verdicts(report)["test_rank_deficient_and_zero_columns"] == "failed"
    assert verdicts(report)["test_orthogonal_init_draws_normals_in_c_order"] == "blocked"
    assert verdicts(report)["test_orthogonal_init_rejects_bad_shapes"] == "passed"


@pytest.mark.parametrize(
    ("rv", "ref_deps", "status", "assisted", "reasons"),
    [
        (None, True, "PASS", True, []),
        (RV.reference, True, "PASS", False, []),
        (RV.mutants[1].source, False, "BLOCKED", False, ["failing"]),
        (RV.mutants[1].source, True, "PASS", True, []),
        (b"def normal(:", False, "BLOCKED", False, ["failing"]),
    ],
    ids=["missing", "passing", "failing", "failing and replaced", "invalid"],
)
def test_the_reference_replaces_only_what_is_missing_or_failing(
    grader, rv, ref_deps, status, assisted, reasons
):
    report = grade(
        grader, {"qr.py": QR.reference} | ({"rv.py": rv} if rv else {}), ref_deps=ref_deps
    )
    assert (report.status, report.assisted) == (status, assisted)
    assert [blocker.reason for blocker in report.blocked_on] == reasons


@pytest.mark.exhaustive
def test_an_endless_loop_costs_only_the_tests_that_reach_it(grader):
    code = QR.reference + b"\ndef orthogonal_init(*_):\n    print('here')\n    while True: pass\n"
    report = grade(grader, {"qr.py": code}, ref_deps=True)
    assert not_passed(report) == dict.fromkeys(INIT_TESTS, "timeout")
    (finding,) = report.findings
    assert f"line {code.count(10)} of qr.py" in finding.message
    assert (finding.file, finding.line, finding.printed) == ("qr.py", code.count(10), "here\n")


def test_a_stub_passes_nothing_and_is_suspected_of_nothing(grader):
    report = grade(grader, {"qr.py": stub(QR)}, ref_deps=True)
    assert (report.score, suspects(report), len(report.findings)) == (0, [], 1)


def test_a_result_can_be_replayed(grader):
    draws = "random.random(), np.random.rand(), np.random.default_rng().random(), hash('a')"
    noise = f"import random\nprint({draws})"
    files = {"qr.py": QR.reference + noise.encode()}
    first, again, other = (grade(grader, files, ref_deps=True, seed=seed) for seed in (7, 7, 8))
    assert first.printed_at_import == again.printed_at_import != other.printed_at_import


def test_a_course_can_turn_the_extended_tests_off(pool, tmp_path):
    edit = ("reference/course.toml", "\n\n", "\nextended_tests = false\n")
    grader = Grader(load_course(copy_course(tmp_path, edits=[edit])), pool, scorer)
    report = grade(grader, {"qr.py": mutant("x01").source}, ref_deps=True)
    assert (report.status, list(verdicts(report))) == ("PASS", CHAPTER_TESTS)
    assert report.course_version != COURSE.version


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("import itertools", "import a_secret_name"),
        ("def test_hand_example():", "def test_hand_example():\n    import os; os._exit(0)"),
        exhaustive("def test_hand_example():", "def test_hand_example():\n    while True: pass"),
    ],
)
def test_a_broken_catalog_is_our_fault(pool, tmp_path, old, new, monkeypatch):
    monkeypatch.setattr("grader.grading.tasks.REFERENCE_CPU_SECONDS", 2)
    course = load_course(copy_course(tmp_path, edits=[("reference/M03.3/test_qr.py", old, new)]))
    report = grade(Grader(course, pool, scorer), {"qr.py": QR.reference}, ref_deps=True)
    assert (report.status, report.tests) == ("ERROR", [])
    assert "a_secret_name" not in to_json(report)


@pytest.mark.parametrize("generation", range(3), ids=["runners", "containers", "templates"])
@pytest.mark.exhaustive
def test_a_kill_from_outside_is_tried_again(pool_of, generation, caplog):
    pool_of("bubblewrap")
    others = set(descendants(os.getpid()))

    def runners():
        ours = set(descendants(os.getpid())) - others
        return [below[1] for pid in ours if len(below := descendants(pid)) == 2]

    def kill():
        victims = eventually(lambda: len(found := runners()) == 2 and found)
        for _ in range(generation):
            victims = list(map(parent_of, victims))
        for pid in victims:
            os.kill(pid, signal.SIGKILL)

    with closing(Pool.open("bubblewrap")) as own:
        killer = threading.Timer(1.5, kill)
        killer.start()
        slow = QR.reference + b"import time\ntime.sleep(2.5)"
        report = grade(Grader(COURSE, own, scorer), {"qr.py": slow}, ref_deps=True)
        killer.join()
    assert report.status == "PASS"
    assert "trying again after a fault" in caplog.text


@pytest.mark.parametrize(
    ("body", "locations"),
    [
        ("return helper.invert(0)", [("helper.py", 2), ("rv.py", 3)]),
        ("return rng.uniform_array('in _lib')", [("rv.py", 3)]),
        ("return normal(rng, n)", [("rv.py", 3)]),
        ("import ctypes; ctypes.string_at(0)", [("rv.py", 3)]),
        ("return None", []),
    ],
)
def test_a_finding_has_the_lines_of_the_students_own_code(short_grader, body, locations):
    files = {
        "rv.py": f"import helper\ndef normal(rng, n):\n    {body}\n",
        "helper.py": "def invert(x):\n    return 1 / x\n",
    }
    finding = grade(short_grader, files, RV.id).findings[0]
    assert [(each.file, each.line) for each in finding.locations] == locations
    assert (finding.file, finding.line) == next(iter(locations), (None, None))


def test_the_matrices_of_a_finding_are_data(grader):
    code = QR.reference + b"def qr_householder(A): return np.eye(2), np.full((2, 2), np.nan)"
    report = grade(grader, {"qr.py": code}, ref_deps=True)
    assert [(m.role, m.name, m.rows) for m in report.tests[0].matrices] == [
        ("input", "A", [[3, 1], [4, 2]]),
        ("expected", "Q", [[0.6, -0.8], [0.8, 0.6]]),
        ("expected", "R", [[5, 2.2], [0, 0.4]]),
        ("actual", "Q", [[1, 0], [0, 1]]),
        ("actual", "R", [["nan", "nan"], ["nan", "nan"]]),
    ]
    assert from_json(to_json(report)) == report


@pytest.mark.parametrize("name", SUBMISSIONS)
def test_a_canned_report_is_what_the_grader_gives(measured_pool, name):
    assert really_graded(name, measured_pool) == canned(name), "python -m tests.support.canned"
