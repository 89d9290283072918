"""A passing dependency is graded once for the same causes, and the report does not show that."""

import os
import subprocess
import sys
from dataclasses import replace

import pytest

from grader.course.loading import course_from
from grader.errors import SandboxError
from grader.grading import dependency_results
from grader.grading.dependencies import DependencyRules
from grader.grading.dependency_results import _shares_our_files
from grader.grading.engine import Grader, Request
from grader.mutation.student_tests import scorer
from grader.sandbox.host.clock import SubmissionClock
from grader.sandbox.host.outcomes import Outcome, RunResult, Verdict
from tests.support.files import files_of
from tests.support.grading import grade

LOW, MIDDLE = "def low(): return 1", "from low import low\ndef middle(): return low() + 1"
TOP = "from middle import middle\ndef top(): return middle() + 1"
SENT = {"low.py": LOW, "middle.py": MIDDLE}


def chain(more_tests=""):
    files = {}
    for name, needs, code in (
        ("low", [], LOW),
        ("middle", ["low"], MIDDLE),
        ("top", ["middle"], TOP),
    ):
        tests = f"from {name} import {name}\ndef test_a(): assert {name}()\n"
        files |= {
            f"{name}/module.toml": f'title = "M"\nfile = "{name}.py"\nneeds = {needs}',
            f"{name}/python/{name}.py": code,
            f"{name}/test_{name}.py": f"{tests}def test_b(): assert {name}() > 0\n{more_tests}",
        }
    return course_from({f"reference/{path}": text.encode() for path, text in files.items()})


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch, pool):
    monkeypatch.setenv("GRADER_CACHE_DIR", str(tmp_path))
    if _shares_our_files(pool.runtime.name):
        monkeypatch.setattr(dependency_results, "_shares_our_files", lambda _: False)


@pytest.fixture
def graded(pool, monkeypatch):
    """Resolves `top` with a new grader, whose runs are made up. Gives the modules that ran."""

    def resolve(files=SENT, course=None, outcome=None, clock=None, module="top", **options):
        ran = []

        def run_catalog(tasks, solution, student, witnesses):
            ran.append(tasks.module.id)
            tasks.clock.charge(10)
            result = outcome(solution) if outcome else Outcome(Verdict.PASSED)
            return RunResult({test.name: {test.name: result} for test in tasks.module.tests})

        grader = Grader(course or chain(), pool, scorer)
        monkeypatch.setattr(grader, "_run_catalog", run_catalog)
        request = Request(grader.course.module(module), [], **options)
        grader.resolve(request, files_of(files), None, clock or SubmissionClock(100))
        return ran

    return resolve


@pytest.mark.parametrize("low", [LOW, "def low(): return -1"], ids=["passing", "failing"])
def test_the_report_is_the_same_and_only_a_failure_is_run_again(pool, monkeypatch, low):
    ran, run_catalog = [], Grader._run_catalog

    def counted(self, tasks, *arguments, **options):
        ran.append(tasks.module.id)
        return run_catalog(self, tasks, *arguments, **options)

    def report():
        found = grade(Grader(chain(), pool, scorer), SENT | {"low.py": low}, "middle")
        return replace(found, tests=[replace(test, seconds=0) for test in found.tests])

    monkeypatch.setattr(Grader, "_run_catalog", counted)
    first = report()
    assert first.status == ("PASS" if low == LOW else "BLOCKED")
    assert report() == first
    assert ran == ["low", "middle", *([] if low == LOW else ["low"]), "middle"]


@pytest.mark.parametrize(
    ("change", "again"),
    [
        ({}, []),
        ({"files": SENT | {"middle.py": MIDDLE + "\n"}}, ["middle"]),
        ({"files": SENT | {"low.py": LOW + "\n"}}, ["low", "middle"]),
        ({"files": {"middle.py": MIDDLE}, "ref_deps": True}, ["middle"]),
        ({"files": {"middle.py": MIDDLE}}, ["middle"]),
        ({"rules": DependencyRules(hidden_tests={"low": ["test_b"]})}, ["low"]),
        ({"seed": 1}, ["low", "middle"]),
        ({"course": chain("# Another version")}, ["low", "middle"]),
        ({"clock": SubmissionClock(200)}, ["low", "middle"]),
    ],
)
def test_each_cause_is_in_the_key(graded, change, again):
    assert graded() == ["low", "middle"]
    assert graded(**change) == again


def test_a_helper_and_the_installation_are_causes(graded, monkeypatch):
    files = {"low.py": "from helper import low", "helper.py": LOW}
    assert graded(files) == graded(files | {"helper.py": LOW + "\n"}) == ["low"]
    monkeypatch.setattr(dependency_results, "_INSTALLATION", "another")
    assert graded(files) == ["low"]


def test_results_that_share_a_file_are_not_confused(graded, monkeypatch):
    monkeypatch.setattr(dependency_results, "_NAME_CHARS", 0)
    assert graded(module="middle") == graded(module="middle", seed=1) == ["low"]


@pytest.mark.parametrize(
    "unsteady",
    [
        {"outcome": lambda _: Outcome(Verdict.TIMEOUT)},
        {"outcome": lambda _: Outcome(Verdict.CRASHED)},
        {"outcome": lambda _: Outcome(Verdict.FAILED)},
        {
            "files": {"low.py": f"{LOW}\nprint(low())"},
            "outcome": lambda solution: solution.leave_out_demos() or Outcome(Verdict.PASSED),
        },
    ],
)
def test_only_a_pass_of_the_code_as_it_was_sent_is_kept(graded, unsteady):
    assert graded(module="middle", **unsteady) == graded(module="middle", **unsteady) == ["low"]


def test_our_fault_is_not_kept(graded):
    def fault(_):
        raise SandboxError("the container died")

    with pytest.raises(SandboxError):
        graded(outcome=fault)
    assert graded() == ["low", "middle"]


def test_a_kept_run_costs_its_time_and_is_made_again_if_that_is_not_left(graded):
    graded()
    clock = SubmissionClock(100)
    clock.charge(85)
    assert graded(clock=clock) == ["middle"] and clock.overrun


def test_a_run_that_used_up_the_submissions_time_is_not_kept(graded):
    clock = SubmissionClock(100)
    clock.charge(85)
    graded(clock=clock)
    assert graded() == ["middle"]


def test_passes_lie_in_a_folder_that_is_closed_to_others(graded, tmp_path):
    graded(module="middle")
    (kept,) = tmp_path.glob("passes/*.json")
    assert kept.parent.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("folder", ["", "passes"])
def test_a_pass_that_others_could_have_written_does_not_count(graded, tmp_path, folder):
    graded()
    (tmp_path / folder).chmod(0o777)
    assert graded() == ["low", "middle"]


def test_a_pass_in_another_users_folder_does_not_count(graded, monkeypatch):
    graded()
    monkeypatch.setattr(os, "geteuid", lambda: 54321)
    assert graded() == ["low", "middle"]


def test_no_pass_counts_where_graded_code_runs_as_our_user(graded, monkeypatch):
    graded()
    with monkeypatch.context() as patch:
        patch.setattr(os, "geteuid", lambda: 1000)
        assert _shares_our_files("process") and not _shares_our_files("bubblewrap")
    monkeypatch.setattr(dependency_results, "_shares_our_files", lambda _: True)
    assert graded() == ["low", "middle"]


def test_the_installation_is_the_one_that_the_process_started_with(tmp_path):
    (libraries := tmp_path / "site-packages").mkdir()
    code = f"""
import os, sys
sys.path.append({str(libraries)!r})
from grader.grading import dependency_results as kept
assert kept._INSTALLATION == kept._installation()
os.utime(sys.path[-1], (0, 0))
assert kept._INSTALLATION != kept._installation()
"""
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
