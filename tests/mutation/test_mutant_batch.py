from dataclasses import replace

import pytest

from grader.course.loading import load_course
from grader.errors import SandboxError
from grader.grading.tasks import Tasks
from grader.mutation.generator import generate
from grader.mutation.kill_search import KillSearch
from grader.mutation.mutant_batch import MutantBatch
from tests.support.courses import COURSE, RV, copy_course
from tests.support.files import write_tree


def fates(pool, course, *sources):
    """Of these versions of rv.py, in one batch."""
    module, any_mutant = course.module(RV.id), generate(RV.reference)[0]
    with pool.course() as lease:
        batch = MutantBatch(
            Tasks(course, module, 0), KillSearch([test.name for test in module.tests]), lease
        )
        return [each.fate for each in batch.judge([replace(any_mutant, source=s) for s in sources])]


def test_neither_bad_code_nor_our_fault_is_a_kill(measured_pool):
    mutant = generate(RV.reference)[0]
    assert fates(measured_pool, COURSE, b"def (", b"import absent") == ["invalid", "invalid"]

    def broken(*_):
        raise SandboxError("gone")

    assert KillSearch(["test_it"]).judge(mutant, broken).fate == "error"


def test_mutants_share_a_runner_but_no_code(measured_pool, monkeypatch):
    runs, run = [], MutantBatch._run
    monkeypatch.setattr(
        MutantBatch,
        "_run",
        lambda *a, keeps_runner: runs.append(keeps_runner) or run(*a, keeps_runner),
    )
    wrong = RV.mutants[0].source
    assert fates(measured_pool, COURSE, wrong, RV.reference, wrong) == [
        "killed",
        "survived",
        "killed",
    ]
    assert runs == [True, True, True, False, False]


@pytest.mark.parametrize("then", [[], [RV.reference + b"def normal(*_): import os; os._exit(1)"]])
def test_a_mutant_that_spoils_its_runner_gets_no_other_killed(measured_pool, then):
    spoils = RV.reference + b"math.pi = 3"
    found = fates(measured_pool, COURSE, spoils, RV.reference, *then)
    assert found == ["killed", "survived", *["killed"] * len(then)]


@pytest.mark.parametrize(
    ("change", "is_unchanged"),
    [
        ("decimal.getcontext().prec = 5", "decimal.getcontext().prec == 28"),
        ("np.seterr(under='raise')", "np.geterr()['under'] == 'ignore'"),
        ("warnings.filterwarnings('ignore', 'left')", "'left' not in str(warnings.filters[0])"),
    ],
)
def test_a_mutant_is_not_killed_by_the_settings_of_the_one_before(
    measured_pool, change, is_unchanged
):
    start = RV.reference + b"import decimal, warnings\n"
    minds = f"if not {is_unchanged}: normal = None"
    found = fates(measured_pool, COURSE, start + change.encode(), start + minds.encode())
    assert found == ["survived", "survived"]


def test_a_mutant_does_not_survive_by_what_the_one_before_left(measured_pool):
    leaves, needs = b"math.left = normal", b"normal = getattr(math, 'left', None)"
    assert fates(measured_pool, COURSE, RV.reference + leaves, RV.reference + needs)[1] == "killed"


def test_a_conftest_sees_each_mutant(measured_pool, tmp_path):
    through_conftest = """
import pytest
from tinyllm.prob.rv import normal
@pytest.fixture(autouse=True)
def has_a_docstring(): assert normal.__doc__
"""
    folder = write_tree(copy_course(tmp_path), {"reference/M07.0/conftest.py": through_conftest})
    bare = RV.reference + b"normal.__doc__ = None"
    assert fates(measured_pool, load_course(folder), RV.reference, bare) == ["survived", "killed"]
