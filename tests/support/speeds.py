"""A pytest plugin that sorts the tests into three speeds, and sums up what was unavailable.

quick        needs no container, server or browser
integration  each kind of run, once through a real container, server and browser
exhaustive   the rest, marked by hand: other runtimes and databases, faults, packaging

An exhaustive test may also be a sweep, which repeats a path that another test takes: for every
mutant, many times over, or on another Python. CI has no time for those.
"""

import os
from collections import Counter

import pytest

SPEEDS = ("exhaustive", "integration", "quick")
_REAL_THINGS = {"pool_of", "postgres", "browser"}


def pytest_configure(config):
    for name in (*SPEEDS, "sweep"):
        config.addinivalue_line("markers", f"{name}: see tests/support/speeds.py")


def pytest_itemcollected(item):
    """Give each test exactly one speed, so that running all three runs no test twice."""
    if item.get_closest_marker("sweep"):
        item.add_marker("exhaustive")
    marked = [speed for speed in SPEEDS if item.get_closest_marker(speed)]
    if len(marked) > 1:
        raise pytest.UsageError(f"{item.nodeid} is both {' and '.join(marked)}")
    if not marked:
        item.add_marker("integration" if _REAL_THINGS & set(item.fixturenames) else "quick")


@pytest.fixture(autouse=True)
def _quick_tests_have_no_runtime(request, monkeypatch):
    if request.node.get_closest_marker("quick"):
        monkeypatch.setenv("GRADER_RUNTIME", "none, in a quick test")


def exhaustive(*values, **options):
    """A parameter that is left to `make test-rest`."""
    return pytest.param(*values, marks=pytest.mark.exhaustive, **options)


def sweep(*values, **options):
    """A parameter that is left to `make test-sweeps`."""
    return pytest.param(*values, marks=pytest.mark.sweep, **options)


def unavailable(what, reason):
    """Skip, unless this run was told that `what` must be there."""
    if what in os.environ.get("TESTS_REQUIRE", "").split():
        pytest.fail(f"{what} is required, but: {reason}", pytrace=False)
    pytest.skip(f"{what} is unavailable: {reason}")


def pytest_terminal_summary(terminalreporter):
    """One line for each thing that is missing, however many tests it costs."""
    reasons = [report.longrepr[2] for report in terminalreporter.stats.get("skipped", ())]
    by_subject = {reason.partition(" is unavailable")[0]: reason for reason in reasons}
    counts = Counter(reason.partition(" is unavailable")[0] for reason in reasons)
    for subject, reason in by_subject.items():
        line = " ".join(reason.removeprefix("Skipped: ").split())
        terminalreporter.write_line(f"{counts[subject]} skipped: {line}", yellow=True)
