"""A test means what it means under plain pytest, in real containers."""

from dataclasses import replace

import pytest

from grader.course.loading import course_from
from grader.grading import reference_runs
from grader.grading.engine import TRIES, Grader
from grader.grading.reference_runs import Baselines
from grader.mutation.student_tests import scorer
from grader.reports.stored import to_json
from grader.reports.wording import remarks
from tests.support.courses import one_module
from tests.support.grading import grade, not_passed
from tests.support.paths import DATA
from tests.support.speeds import exhaustive

ORDINARY = (DATA / "ordinary/solution.py").read_text()
CATALOGS = ["values", "objects", "effects"]


def graded(pool, course, code=None, **options):
    module = course.modules["m"]
    files = {module.file_name: module.reference if code is None else code}
    report = grade(Grader(course, pool, scorer), files, "m", **options)
    assert report.tests, report.message
    return report


def ordinary(catalog):
    return one_module(ORDINARY, (DATA / f"ordinary/{catalog}.py").read_text())


@pytest.mark.parametrize("catalog", CATALOGS)
def test_ordinary_python_passes(pool, catalog):
    report = graded(pool, ordinary(catalog))
    assert report.status == "PASS", report.findings


@pytest.mark.exhaustive
@pytest.mark.parametrize("runtime", ["docker", "process"])
def test_effects_travel_on_every_runtime(pool_of, runtime):
    report = graded(pool_of(runtime), ordinary("effects"))
    assert report.status == "PASS", report.findings


CAREFUL = """
def clone(xs): return list(xs)
def grid(n): return [[0] * n for _ in range(n)]
def centre(a): return a - a.mean()
def root(x): return x ** 0.5
def double(n): return 2 * n
def tally(xs): return {x: xs.count(x) for x in xs}
def first(xs):
    if not isinstance(xs, list): raise TypeError
    return xs[0]
def total(xs): return sum(xs)
def ordered(xs): return sorted(xs)
def evens(n): return [2 * i for i in range(n)]
"""
CARELESS = """
import collections, math
def clone(xs): return xs
def grid(n): return [[0] * n] * n
def centre(a): a -= a.mean(); return a
def root(x): return math.sqrt(x)
def double(n): print(2 * n); return 2 * n
def tally(xs): return collections.Counter(xs)
def first(xs): return xs[0]
def total(xs):
    result = 0
    while xs: result += xs.pop()
    return result
def ordered(xs): xs.sort(); return xs
def evens(n): return (2 * i for i in range(n))
"""
STRICT = """
import inspect, numpy as np, pytest
from unittest.mock import patch
from solution import *
def test_copy(): assert clone(xs := [1]) is not xs
def test_rows(): g = grid(2); g[0][0] = 1; assert g[1][0] == 0
def test_input(): centre(a := np.array([1.0, 3.0])); assert a.tolist() == [1, 3]
def test_ban():
    with patch("math.sqrt", side_effect=AssertionError): assert root(9) == 3
def test_silence(capsys): double(2); assert capsys.readouterr().out == ""
def test_unknown_key():
    with pytest.raises(KeyError): tally("a")["z"]
def test_type():
    with pytest.raises(TypeError): first(range(3))
def test_source(): assert "while" not in inspect.getsource(total)
def test_may_sort_in_place(): assert ordered([2, 1]) == [1, 2]
def test_may_be_lazy(): assert list(evens(2)) == [0, 2]
"""


def test_what_fails_under_pytest_fails_and_nothing_else(measured_pool):
    course = one_module(CAREFUL, STRICT)
    assert graded(measured_pool, course).status == "PASS"
    report = graded(measured_pool, course, CARELESS)
    passed = [test.name for test in report.tests if test.verdict == "passed"]
    assert passed == ["test_may_sort_in_place", "test_may_be_lazy"] and len(report.tests) == 10


TIDY = """
import collections, decimal, os, random, threading, time, weakref
Point = collections.namedtuple("Point", "x")
def origin(): return Point(0)
def work(): pass
def tally(): return {"a": 1}
class Stack:
    def __init__(self): self.items = []
    def __contains__(self, item): return item in self.items
    def push(self, item): self.items.append(item)
class Bell:
    def __init__(self): self.listeners = set()
    def listen(self, listener): self.listeners.add(listener)
    def ring(self): return [each() for each in self.listeners]
class Account:
    def __init__(self): self.balance, self.lock = 0, threading.Lock()
    def add(self): before = self.balance; time.sleep(0.4); self.balance = before + 1
    def deposit(self):
        with self.lock: self.add()
"""
OTHERWISE = """
import dataclasses
Point = dataclasses.make_dataclass("Point", ["x"])
def tally(): return collections.UserDict(a=1)
del Stack.__contains__
Stack.__iter__ = lambda self: iter(self.items)
Bell.__init__ = lambda self: setattr(self, "listeners", weakref.WeakSet())
def work():
    random.seed(1); os.environ["X"] = "1"; decimal.getcontext().prec = 5; os.write(1, b"hi")
Account.deposit = Account.add
"""
WATCHFUL = """
import decimal, os, random, threading
from solution import Account, Bell, Point, Stack, origin, tally, work
def test_record(): assert origin() == Point(0)
def test_mapping(): assert list(tally().items()) == [("a", 1)]
def test_stack(): s = Stack(); assert 1 not in s; s.push(1); assert 1 in s
def test_listener(): b = Bell(); b.listen(listener := lambda: 1); assert b.ring() == [1]
def test_generator(): before = random.getstate(); work(); assert random.getstate() == before
def test_environment(): work(); assert "X" not in os.environ
def test_precision(): work(); assert decimal.getcontext().prec == 28
def test_descriptor(capfd): work(); assert capfd.readouterr().out == ""
def test_race():
    account = Account()
    threads = [threading.Thread(target=account.deposit) for _ in range(4)]
    [each.start() for each in threads], [each.join() for each in threads]
    assert account.balance == 4
"""


def test_another_style_passes_and_what_spoils_the_process_or_races_fails(measured_pool):
    report = graded(measured_pool, one_module(TIDY, WATCHFUL), TIDY + OTHERWISE)
    passed = [test.name for test in report.tests if test.verdict == "passed"]
    assert passed == ["test_record", "test_mapping", "test_stack", "test_listener"]
    said = [test.message for test in report.tests if test.message]
    assert all(each.startswith("assert") or "the test expects" in each for each in said), said


PLAIN = """
WON, LOST = "won", "you lost"
def status(points): return WON if points else LOST
def is_won(word): return word == WON
def is_lost(word): return word == LOST
def spaces(words): return sum(word == " " or word == "gap" for word in words)
def head(file, n): return file.read(n)
def receive(source, n): return source.read(n)
class Bell:
    def __init__(self): self.listeners = set()
    def listen(self, listener): self.listeners.add(listener)
    def ring(self): return [each() for each in self.listeners]
"""
ROUNDABOUT = {
    "literals": """
def is_won(word): return word is WON
def is_lost(word): return word is LOST
def spaces(words, blank=" ", gap="gap"): return sum(w is blank or w is gap for w in words)
""",
    "buffers": """
import io
def head(file, n): return io.BufferedReader(file).read(n)
def receive(source, n):
    view = memoryview(data := bytearray(n))
    while view: view = view[source.readinto(view):]
    return bytes(data)
""",
    "records": """
import dataclasses
State = dataclasses.make_dataclass("State", ["name"], frozen=True)
WON, LOST = State("won"), State("lost")
def status(points): return State("won" if points else "lost")
def is_won(word): return word in (WON, "won")
""",
    "agreement": """
class State:
    __eq__ = __ne__ = lambda *_: True
WON = LOST = State()
""",
    "weak": "import weakref\nBell.__init__ = lambda s: setattr(s, 'listeners', weakref.WeakSet())",
}
OF_PLAIN = """
import io
from solution import *
class Trickle(io.BytesIO):
    def readinto(self, view): return super().readinto(view[:2])
def test_status(): assert status(1) == WON != LOST == status(0)
def test_handed_back(): assert is_lost(LOST) and not is_lost(WON)
def test_literals(): assert is_won("won") and spaces([" ", "gap", "x"] * 9) == 18
def test_made_up_text(): assert is_won("".join(["w", "on"]))
def test_head(): assert head(io.BytesIO(b"abc"), 2) == b"ab"
def test_receive(): assert receive(Trickle(b"abcdef"), 5) == b"abcde"
def test_kept(): b = Bell(); b.listen(listener := lambda: 1); assert b.ring() == [1]
def test_temporary(): b = Bell(); b.listen(lambda: 1); assert b.ring() == [1]
"""


@pytest.mark.parametrize(
    ("style", "failing"),
    [
        ("literals", ["test_made_up_text"]),
        ("buffers", []),
        ("records", []),
        ("agreement", ["test_status", "test_handed_back"]),
        ("weak", ["test_temporary"]),
    ],
)
def test_identity_buffers_and_lifetimes_are_as_under_pytest(measured_pool, style, failing):
    report = graded(measured_pool, one_module(PLAIN, OF_PLAIN), PLAIN + ROUNDABOUT[style])
    assert list(not_passed(report)) == failing, report.findings


def test_a_counter_of_the_public_code_counts_on_both_sides(pool):
    code = "from _lib import probe\ndef search(): probe.look()"
    tests = """
from _lib import probe
from solution import search
def test_few_looks(): probe.looks = 0; search(); assert 0 < probe.looks < 3
"""
    probe = b"looks = 9\ndef look():\n    global looks\n    looks += 1"
    course = replace(one_module(code, tests), public_files={"_lib/probe.py": probe})
    assert graded(pool, course).status == "PASS"
    assert graded(pool, course, code + "; probe.look(); probe.look()").status == "FAIL"


def test_a_crash_on_copies_is_told_as_a_crash(pool):
    tests = """
import solution
def test_it():
    xs = [1]
    assert solution.add(xs) and solution.add(xs)
"""
    code = """
import os
calls = []
def add(xs):
    calls.append(xs.append(0))
    return len(xs) == len(calls) + 1 or os._exit(1)
"""
    course = one_module("def add(xs): return True", tests)
    (test,) = graded(pool, course, code).tests
    assert test.verdict == "crashed" and "ran again on copies" in test.message


def test_a_result_that_hangs_a_later_test_is_the_students_fault(pool):
    tests = """
import pytest, solution
@pytest.fixture(scope="module")
def evens(): return solution.evens()
def test_first(evens): assert evens[0] == 0
def test_sum(evens): assert sum(evens) == 2
"""
    course = one_module("def evens(): return [0, 2]", tests, manifest="cpu_seconds = 0.3")
    report = graded(pool, course, "def evens(): return range(10**12)")
    assert not_passed(report) == {"test_sum": "timeout"}


@pytest.mark.parametrize(
    ("half", "verdict"), [("os._exit(0)", "crashed"), exhaustive("time.sleep(60)", "timeout")]
)
def test_a_test_whose_cases_are_cut_off_by_another_runs_them_all(pool, half, verdict):
    tests = """
import pytest, solution
@pytest.fixture(scope="module", params=[1, 2])
def n(request): return request.param
def test_double(n): assert solution.double(n) == 2 * n
def test_same(n): assert solution.same(n) == n
def test_half(n): assert solution.half(2 * n) == n
"""
    code = "def double(n): return 2 * n\ndef same(n): return n\ndef half(n): return n // 2"
    wrong = f"{code}\nimport os, time\ndef double(n): return 2\ndef half(n): {half}"
    report = graded(pool, one_module(code, tests), wrong)
    assert not_passed(report) == {"test_double": "failed", "test_half": verdict}
    assert [case.name for case in report.tests[1].cases] == ["test_same[1]", "test_same[2]"]


def test_a_catalog_of_plain_data_never_needs_its_baseline(pool, monkeypatch):
    monkeypatch.delattr(Baselines, "_record")
    course = one_module("def f(): return [1]", "from solution import f\ndef test_f(): assert f()")
    assert graded(pool, course).status == "PASS"
    assert graded(pool, course, "def f(): return []").status == "FAIL"


BOX = "class Box:\n    def size(self): return 2\ndef make(): return Box()"


@pytest.mark.parametrize("check", ["assert make().size() == 2", "add(xs := []); assert xs"])
@pytest.mark.parametrize(("bad_runs", "status"), [(1, "PASS"), (TRIES, "ERROR")])
def test_a_bad_run_of_the_reference_fails_nobody_and_is_not_kept(
    pool, monkeypatch, bad_runs, status, check
):
    code = BOX + "\ndef add(xs): xs.append(0)"
    tests = f"from solution import add, make\ndef test_{status}(): {check}"
    dying = iter([{"solution.py": b"import os\ndef make(*_): os._exit(9)\nadd = make"}] * bad_runs)
    own_run = reference_runs.own_run
    monkeypatch.setattr(
        reference_runs, "own_run", lambda *given: own_run(*given[:2], next(dying, given[2]))
    )
    grader = Grader(one_module(code, tests), pool, scorer)
    assert grade(grader, {"solution.py": code}, "m").status == status
    assert not list(dying)
    assert graded(pool, grader.course).status == "PASS"


def test_a_test_that_fails_by_itself_is_no_fault_of_ours(pool):
    tests = """
from solution import add
def test_adds(): add(xs := []); assert xs == [0]
def test_mistaken(): add(xs := []); assert xs == [1]
"""
    report = graded(pool, one_module("def add(xs): xs.append(0)", tests))
    assert list(not_passed(report)) == ["test_mistaken"]


def test_a_test_may_ask_for_other_things_with_another_seed(pool):
    code = "class Pair:\n    left = right = 1"
    tests = """
import os, solution
def test_it(): assert getattr(solution.Pair(), "right" if int(os.environ["OL_SEED"]) else "left")
"""
    assert graded(pool, one_module(code, tests), seed=5).status == "PASS"


def test_skips_and_expected_failures_carry_no_points(measured_pool):
    tests = """
import pytest
from solution import half
def test_even(): assert half(4) == 2
def test_large(): assert half(400) == 200
@pytest.mark.skip(reason="bonus")
def test_bonus(): assert half(3) == 1.5
@pytest.mark.xfail
def test_text(): half("4")
@pytest.mark.parametrize("n", [2, pytest.param(3, marks=pytest.mark.xfail(strict=True))])
def test_some(n): assert 2 * half(n) == n
"""
    course = one_module("def half(n): return n // 2", tests)
    report = graded(measured_pool, course)
    assert (report.status, report.score) == ("PASS", 1)
    assert [(each.name, each.reason) for each in report.skipped] == [
        ("test_bonus", "bonus"),
        ("test_text", ""),
    ]
    assert [case.name for case in report.tests[-1].cases] == ["test_some[2]"]
    wrong = graded(measured_pool, course, "def half(n): return min(n / 2, 9)")
    assert list(not_passed(wrong)) == ["test_large", "test_some"] and wrong.score == 1 / 3


BONUS = """
import pytest, solution
def test_f(): assert solution.f() == 1
@pytest.mark.skipif(not hasattr(solution, "make"), reason="optional")
def test_bonus(): assert solution.make().size() == 2
"""


def with_skips(code, *skipped):
    course = one_module(code, BONUS)
    return course_from(course.files | {"reference/m/collected.toml": b"skipped = %a" % [*skipped]})


@pytest.mark.parametrize(
    ("more", "status", "aside"),
    [(BOX, "PASS", ["test_bonus"]), ("def make(): raise ValueError", "FAIL", [])],
)
def test_a_test_that_the_reference_skips_costs_no_points_where_it_runs(pool, more, status, aside):
    report = graded(pool, with_skips("def f(): return 1", "test_bonus"), f"f = lambda: 1\n{more}")
    assert (report.status, report.score, [t.name for t in report.skipped]) == (status, 1, aside)


def test_a_skip_on_record_that_no_longer_holds_counts_and_stops_a_server(pool):
    course = with_skips(f"def f(): return 1\n{BOX}", "test_bonus")
    assert graded(pool, course, "f = make = lambda: 1").score == 1 / 2
    problem = Grader(course, pool, scorer).reference_problem(course.modules["m"])
    assert problem == "m: Whether test_bonus is skipped has changed. Run `grader renew`."


@pytest.mark.exhaustive
def test_time_follows_the_reference_unless_the_manifest_sets_it(pool):
    code = """
import time
def think(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end: pass
"""
    tests = "from solution import think\ndef test_slow(): think(2.2)"
    assert graded(pool, one_module(code, tests)).status == "PASS"
    fixed = one_module(code, tests, manifest="cpu_seconds = 0.5")
    assert not_passed(graded(pool, fixed)) == {"test_slow": "timeout"}


def test_a_million_integers_cross(pool):
    tests = "import solution\ndef test_it(): assert solution.top(list(range(10**6))) == 999_999"
    assert graded(pool, one_module("def top(xs): return max(xs)", tests)).status == "PASS"


@pytest.mark.parametrize("runtime", ["bubblewrap", exhaustive("docker")])
def test_threads_have_a_cap_and_bring_no_processes(pool_of, runtime):
    code = "import os, threading, time\ndef start(): pass\ndef fork(): pass"
    tests = "from solution import *\ndef test_start(): start()\ndef test_fork(): fork()"
    greedy = """
def start():
    for _ in range(150): threading.Thread(target=time.sleep, args=[60]).start()
    time.sleep(2)
def fork(): os.fork()
"""
    report = graded(pool_of(runtime), one_module(code, tests), code + greedy)
    assert list(not_passed(report)) == ["test_start", "test_fork"]
    assert all("64 threads" in test.message for test in report.tests)


def test_a_solution_may_be_named_like_a_standard_module(pool):
    tests = """
import difflib, heapq
def test_ours(): assert heapq.nlargest(1, [1]) == "ours"
def test_the_librarys(): assert difflib.get_close_matches("ab", ["abc"]) == ["abc"]
"""
    course = one_module("def nlargest(n, items): return 'ours'", tests, name="heapq")
    assert graded(pool, course).status == "PASS"
    assert list(not_passed(graded(pool, course, "def nlargest(*_): pass"))) == ["test_ours"]


def test_a_test_may_import_the_solution_to_see_what_it_prints(pool):
    tests = """
import io, sys
def run(monkeypatch, capsys, text):
    monkeypatch.setattr(sys, "stdin", io.StringIO(text))
    sys.modules.pop("solution", None)
    import solution
    return capsys.readouterr().out
def test_it(monkeypatch, capsys):
    assert [run(monkeypatch, capsys, text) for text in "12"] == ["2\\n", "3\\n"]
"""
    assert graded(pool, one_module("print(int(input()) + 1)", tests)).status == "PASS"


SCRIPT = "def add(n): return n + 1\nif __name__ == '__main__': print(add(int(input())))"
AS_A_PROGRAM = """
import subprocess, sys, solution
from helper import ONE
def test_script():
    getattr(solution, "look", int)()
    done = subprocess.run([sys.executable, solution.__file__], input=ONE, capture_output=True)
    assert done.stdout == b"2\\n"
"""


def test_a_shared_file_runs_apart_and_takes_no_secret_along(any_pool):
    secret = "from solution import add\ndef test_add(): assert add(7) == 8"
    beside = {"test_script": AS_A_PROGRAM, "helper": "ONE = b'1'", "answers": "SECRET = 1"}
    course = one_module(SCRIPT, secret, manifest='shared = ["test_script.py"]', **beside)
    prying = "import glob\ndef look(): print(*glob.glob('../suites/*/*.py'))\n"
    (_, seen) = graded(any_pool, course, prying).tests
    assert "test_script.py" in seen.printed and "helper.py" in seen.printed
    assert "answers" not in seen.printed and "test_solution" not in seen.printed
    report = graded(any_pool, course)
    assert [(test.name, test.verdict, test.shared) for test in report.tests] == [
        ("test_add", "passed", False),
        ("test_script.py::test_script", "passed", True),
    ]
    assert any("forge its verdict" in remark for remark in remarks(report))
    assert course.modules["m"].catalog.shared_files == ("test_script.py", "helper.py")
    wrong = graded(any_pool, course, SCRIPT.replace("print", ""))
    assert list(not_passed(wrong)) == ["test_script.py::test_script"]


@pytest.mark.parametrize("shared", ["test_solution.py", "test_more.py"])
def test_a_forbidden_call_counts_in_a_shared_test_unless_the_test_makes_it(pool, shared):
    tests = "import math, solution\ndef test_it(): assert solution.root(4) == math.sqrt(4)"
    files = {"test_solution": "def test_nothing(): pass", shared.removesuffix(".py"): tests}
    manifest = f'forbidden = ["math.sqrt"]\nshared = ["{shared}"]'
    course = one_module(
        "def root(x): return x**.5", files.pop("test_solution"), manifest=manifest, **files
    )
    assert graded(pool, course).status == "PASS"
    sly = "import math\ndef root(x): return getattr(math, 'sq' + 'rt')(x)"
    assert [(v.name, v.line) for v in graded(pool, course, sly).violations] == [("math.sqrt", 2)]


def test_a_path_that_the_solution_returns_does_not_lead_to_the_catalog(container_pool):
    tests = """
import solution
def test_it(tmp_path):
    assert [path.read_text() for path in solution.folder(tmp_path).rglob("*.py")] == []  # SECRET
"""
    course = one_module("def folder(given): return given", tests)
    code = "import pathlib\ndef folder(given): return pathlib.Path.cwd().parent / 'suites'"
    assert "SECRET" not in to_json(graded(container_pool, course, code))


def test_a_patched_solution_may_hold_any_class(pool):
    code = "from typing import IO\ndef f(): return 1"
    tests = (
        "import solution, unittest.mock as m\ndef test_it():\n  with m.patch('solution.f'): pass"
    )
    assert graded(pool, one_module(code, tests)).status == "PASS"


@pytest.mark.parametrize(
    ("setting", "code"),
    [
        ("memory_mib = 1024", "bytearray(600 * 2**20)"),
        ("threads = 100", "[threading.Timer(9, int).start() for _ in range(80)]; time.sleep(0.3)"),
    ],
)
def test_memory_and_threads_are_settings_of_a_module(container_pool, setting, code):
    solution = f"import threading, time\ndef f(): {code}"
    tests = "from solution import f\ndef test_it(): f()"
    with_it, without = (one_module(solution, tests, manifest=each) for each in (setting, ""))
    assert graded(container_pool, with_it).status == "PASS"
    assert graded(container_pool, without).status != "PASS"


@pytest.mark.parametrize(
    ("body", "is_refused"),
    [
        ("ast.parse(text); import this", False),
        ("exec(compile(ast.parse(text), 'file', 'exec'), {})", True),
        ("code = compile(text, 'file', 'exec'); import this; eval('1'); exec(code, {})", True),
    ],
)
def test_a_test_may_parse_the_solution_and_may_not_run_it(pool, caplog, body, is_refused):
    start = "import ast, inspect, solution\ndef test_it(): text = inspect.getsource(solution); "
    grader = Grader(one_module("x = 1", start + body), pool, scorer)
    report = grade(grader, {"solution.py": "x = 1"}, "m")
    assert report.status == ("ERROR" if is_refused else "PASS")
    assert ("would run text from the solution" in caplog.text) == is_refused


def test_collecting_asks_nothing_of_the_solutions_objects(pool):
    solution = """
asked = []
class Spy:
    def __getattr__(self, name):
        asked.append(name)
        raise AttributeError(name)
spy = Spy()
"""
    tests = """
import solution
from solution import spy
before = len(solution.asked)
def test_it(): assert solution.asked[before:] == []
"""
    assert not_passed(graded(pool, one_module(solution, tests))) == {}


def test_an_event_loop_may_wake_itself_by_an_eventfd_as_that_of_polars_does(pool):
    solution = "import ctypes, threading\ndef made(): return ctypes.CDLL(None).eventfd(0, 0) >= 0"
    tests = "from solution import made\ndef test_it(): assert made()"
    assert not_passed(graded(pool, one_module(solution, tests))) == {}
