"""The plugin that sorts the tests, tried on a small suite."""

import pytest

from tests.support.paths import ROOT

SUITE = """
import pytest
from tests.support.speeds import exhaustive, unavailable

@pytest.fixture
def pool_of(): pass

def test_logic(): pass

@pytest.mark.parametrize("runtime", ["bubblewrap", *map(exhaustive, ["docker"] * 3)])
def test_run(pool_of, runtime):
    if runtime == "docker":
        unavailable(runtime, "the daemon\\nis away")
"""


@pytest.fixture
def run(pytester, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.delenv("TESTS_REQUIRE", raising=False)
    pytester.makepyfile(SUITE)
    return lambda speed: pytester.runpytest("-p", "tests.support.speeds", "-m", speed)


def test_each_test_has_one_speed_and_a_missing_runtime_takes_one_line(run):
    run("quick").assert_outcomes(passed=1, deselected=4)
    run("integration").assert_outcomes(passed=1, deselected=4)
    result = run("exhaustive")
    result.assert_outcomes(skipped=3, deselected=2)
    assert [line for line in result.outlines if "daemon" in line] == [
        "3 skipped: docker is unavailable: the daemon is away"
    ]


def test_a_required_runtime_is_never_skipped(run, monkeypatch):
    monkeypatch.setenv("TESTS_REQUIRE", "docker")
    run("exhaustive").assert_outcomes(failed=3, deselected=2)
