"""Trying the likeliest tests first gives each mutant the fate that the whole catalog gives it."""

import pytest

from grader.grading.catalog import names_of_tests
from grader.mutation import kill_search
from grader.mutation.comparison import Comparison
from grader.mutation.generator import generate_for
from grader.mutation.kill_search import Fate, KillSearch, judgement_of
from tests.support.courses import one_module
from tests.support.speeds import exhaustive, sweep

HEAD = "import pytest\nfrom solution import *\ndef test_idle(): pass\n"
CATALOGS = {
    "a test needs either of two others": (
        "seen = set()\ndef add(x): seen.add(x)\ndef has(x): return x in seen or x > 5",
        """
def test_add(): add(1)
def test_has(): assert has(1) and not has(0)
def test_add_again(): add(1)
""",
    ),
    "a test fails by what another left": (
        "rate = 1\ndef reset():\n    global rate\n    rate = 1\ndef get(): return rate",
        "def test_reset(): reset()\ndef test_get(): assert get() == 1",
    ),
    "a cache hides the line": (
        """
known = {}
def learn(x, y): known[x] = y
def double(x):
    if x not in known:
        known[x] = x * 2
    return known[x]
""",
        """
def test_learn(): learn(2, 4)
def test_double(): double(3); assert double(2) == 4
""",
    ),
    "a test spoils an earlier one": (
        "seen = []\ndef add(x):\n    seen.append(x)\n    return len(seen) > 0",
        "def test_first(): assert add(1) and len(seen) == 1\ndef test_next(): assert add(2)",
    ),
    "lines run at import and in fixtures": (
        "def one(): return 1\ndef two(): return 2\nONE = one()",
        """
@pytest.fixture(scope="module")
def made(): return two()
def test_makes(made): pass
def test_uses(made): assert made == 2
def test_constant(): assert ONE == 1
""",
    ),
    "defaults, decorators and long statements": (
        """
def twice(f): return lambda: f() * 2
@twice
def six(): return 3
def pair(x=1):
    return (
        x,
        2,
    )
""",
        "def test_six(): assert six() == 6\ndef test_pair(): assert pair() == (1, 2)",
    ),
    "threads": (
        """
from concurrent.futures import ThreadPoolExecutor
def inner(x): return x + 1
def outer(x):
    with ThreadPoolExecutor() as threads:
        return threads.submit(inner, x).result()
""",
        "import threading\ndef test_outer(): assert outer(1) == 2",
    ),
    "a fixture interleaves the cases": (
        "last = None\ndef put(x):\n    global last\n    last = x\ndef get(): return last or 0",
        """
@pytest.fixture(scope="module", params=[1, 2])
def x(request): return request.param
def test_put(x): put(x)
def test_get(x): assert get() == x
""",
    ),
}
FIRST, SECOND, *OTHERS = CATALOGS


@pytest.fixture(autouse=True)
def _any_test_is_worth_skipping(monkeypatch):
    monkeypatch.setattr(kill_search, "_WORTH_SKIPPING_SECONDS", 1e-9)


class Searched:
    def __init__(self, pool, solution, tests, **more):
        course = one_module(solution, HEAD + tests, **more)
        self.module = module = course.module("m")
        self.runs, self.tests = Comparison(course, module, pool), names_of_tests(module)
        self.ran = []
        unchanged = self.runs.graded(module.references, self.tests)
        search = KillSearch(unchanged, self.tests, self.runs.reach(self.tests), self._run)
        self.fates = {mutant: search.judge(mutant).fate for mutant in generate_for(module)}

    def _run(self, mutant, tests):
        run = self.runs.graded(mutant or self.module.references, tests, stop_at_first_failure=True)
        self.ran.append((mutant and mutant.new, *run.cases))
        return run

    def fates_by_every_test(self):
        return {m: judgement_of(self.runs.graded(m, self.tests)).fate for m in self.fates}


@pytest.mark.parametrize("name", [FIRST, exhaustive(SECOND), *map(sweep, OTHERS)])
def test_fates_are_those_of_the_whole_catalog_where(pool, name):
    searched = Searched(pool, *CATALOGS[name])
    assert Fate.KILLED in searched.fates.values()
    assert searched.fates == searched.fates_by_every_test()


@pytest.mark.sweep
def test_fates_are_those_of_the_whole_catalog_with_shared_tests(pool):
    solution = "seen = set()\ndef add(x): seen.add(x)\ndef size(): return len(seen) + 1"
    shared = "from solution import *\ndef test_size(): add(2); assert size() > 1"
    listed = 'shared = ["test_beside.py"]'
    searched = Searched(
        pool, solution, "def test_add(): add(1)", manifest=listed, test_beside=shared
    )
    assert {*searched.fates.values()} == {Fate.KILLED, Fate.SURVIVED}
    assert searched.fates == searched.fates_by_every_test()


@pytest.mark.exhaustive
def test_a_quick_catalog_runs_once_for_each_mutant(pool, monkeypatch):
    monkeypatch.setattr(kill_search, "_WORTH_SKIPPING_SECONDS", 1000)
    searched = Searched(pool, "def one(): return 1", "def test_one(): assert one() == 1")
    assert searched.ran == [("def one(): return 2", "test_idle", "test_one")]


def test_only_tests_that_reach_the_line_run_and_the_last_killer_is_first(pool):
    tests = """
def test_other(): assert other() is None
def test_calls(): more(1)
def test_checks(): assert more(1) == 2
"""
    searched = Searched(pool, "def other(): pass\ndef more(x): return x + 1", tests)
    assert searched.ran == [
        ("def more(x): return x - 1", "test_calls", "test_checks"),
        (None, "test_calls", "test_checks"),
        ("def more(x): return x + 2", "test_checks"),
        (None, "test_checks"),
    ]
