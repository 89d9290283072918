import array
import gc
import time

import numpy as np
import pytest

from grader.sandbox.guest.bridge import turn
from grader.sandbox.guest.bridge.effects import files
from grader.sandbox.guest.bridge.objects import proxies
from grader.sandbox.guest.bridge.values.records import REMOTE
from grader.sandbox.protocol.messages import Blocked, CannotCross, Undecodable
from reference._lib.checks import at_once
from tests.sandbox.guest.bridge.conftest import HungUp


class Counter:
    def __init__(self):
        self.count, self.name = 0, "mine"

    def step(self):
        self.count += 1


BY_VALUE = {f"{__name__}.Counter": ("count",)}


def trips(link, work):
    before = len(link.channel.received)
    work()
    return len(link.channel.received) - before


def test_a_call_takes_one_trip(connect):
    link = connect("def add(a, b): return a + b\nclass C:\n    def m(self): pass")
    add, instance = link.solution.add, link.solution.C()
    assert trips(link, lambda: (link.solution.add(1, 2), instance.m())) == 2
    assert add.each([(1, 2), (3, 4)]) == vars(add)["each"]([(1, 2), (3, 4)]) == [3, 7]


@pytest.mark.parametrize("make", [list, np.array, bytearray])
def test_at_once_changes_a_row_only_when_its_call_is_made(connect, make):
    bump = connect("def bump(x):\n    x[0] += 1\n    return x").solution.bump
    rows = [(make([1]),), (make([5]),)]
    first, second = at_once(bump, rows)
    assert [x[0] for (x,) in rows] == [1, 5]
    assert first() is rows[0][0]
    assert [x[0] for (x,) in rows] == [2, 5]
    assert second()[0] == 6


def test_at_once_holds_back_a_change_inside_a_row_and_calls_nothing_twice(connect):
    source = "START = [1]\ndef bump(x, tell):\n    tell()\n    x[0]['k'][0] += 1"
    solution, told = connect(source).solution, []
    theirs, whole = solution.START, np.array([7, 7])
    rows = [(({"k": inner},), lambda: told.append(1)) for inner in (theirs, whole, whole[1:])]
    first, *others = at_once(solution.bump, rows)
    assert (theirs, whole.tolist()) == ([1], [7, 7])
    first()
    assert (theirs, whole.tolist()) == ([2], [7, 7])
    for call in others:
        call()
    assert (solution.START, whole.tolist(), told) == ([2], [8, 8], [1, 1, 1])


def test_rows_that_call_back_cross_a_few_at_a_time_and_others_together(connect):
    link = connect("def f(x, tell=None): return x[0] + (tell() if tell else 0)")
    f, copies, crossed = link.solution.f, link.bridge._ledger.copies._by_number, []

    def tell():
        crossed.append(len(copies))
        return 1

    assert f.each([([n], tell) for n in range(200)]) == list(range(1, 201))
    assert max(crossed) < 20
    each, rows = f.each, [([n],) for n in range(200)]
    assert trips(link, lambda: each(rows)) == 2


def test_at_once_takes_one_trip_though_a_generator_moves_on(connect):
    link = connect("def draw(c):\n    c.step()\n    return c.count", by_value=BY_VALUE)
    draw, counter, calls = link.solution.draw, Counter(), []
    reading = trips(link, lambda: vars(draw))
    work = trips(link, lambda: calls.extend(c() for c in at_once(draw, [(counter,)] * 3)))
    assert (work - reading, calls, counter.count) == (1, [1, 2, 3], 3)


def test_at_once_does_not_move_a_generator_twice_when_a_row_raises(connect):
    source = "def draw(c, by):\n    c.step()\n    return c.count // by"
    draw, counter = connect(source, by_value=BY_VALUE).solution.draw, Counter()
    good, bad = at_once(draw, [(counter, 1), (counter, 0)])
    assert good() == 1
    with pytest.raises(ZeroDivisionError):
        bad()
    assert counter.count == 2


def test_a_name_that_is_bound_anew_is_read_anew(connect):
    solution = connect("def f():\n    global f\n    f = lambda: 2\n    return 1").solution
    assert (solution.f(), solution.f()) == (1, 2)


def test_calls_nest(connect):
    solution = connect("def down(f, n): return f(n - 1) + 1 if n else 0").solution

    def again(n):
        return solution.down(again, n)

    assert again(5) == 5


def test_a_missing_function_fails_only_where_it_is_used(connect, monkeypatch):
    link = connect("", "absent")
    assert not hasattr(link.solution, "absent")
    names = {"__builtins__": {"__import__": lambda *_: link.solution}}
    exec("from solution import absent", names)
    with pytest.raises(AttributeError, match=r"solution\.py has no absent"):
        names["absent"]()
    assert "has no absent" in link.bridge.permits.refusal


def test_prints_and_notes_come_back_with_their_call(connect):
    code = """
import numpy as np
class Table(np.ndarray): pass
def loud(): print("hi", file=output.stdout); return np.ones(1).view(Table)
"""
    link = connect(code)
    assert type(link.solution.loud()) is np.ndarray
    reply = link.channel.received[-1].message
    assert (reply.printed, reply.notes) == ("hi\n", ("A Table was read as a plain ndarray.",))


def test_what_nobody_holds_is_forgotten_on_both_sides(connect, monkeypatch):
    monkeypatch.setattr(proxies, "_FEW_PROXIES", 5)
    code = """
import collections
class Thing: pass
Pair = collections.namedtuple("Pair", "a")
def make(rows): return [Thing(), Pair(1), {"rows": rows}]
"""
    link = connect(code)
    for _ in range(50):
        link.solution.make([[1], [2]])
    gc.collect()
    link.solution.make(())
    for ledger in (link.bridge._ledger, link.their_bridge._ledger):
        assert len(ledger.copies._by_number) < 5 and len(ledger.lending._by_number) < 20


def test_the_solutions_frames_come_innermost_first_and_each_once(connect):
    code = "def down(n):\n    if n:\n        down(n - 1)\n    1 / n"
    with pytest.raises(ZeroDivisionError) as caught:
        connect(code).solution.down(5)
    traceback = vars(caught.value)[REMOTE].traceback
    assert traceback.frames == (("python/solution.py", 4), ("python/solution.py", 3))
    assert traceback.text.endswith("ZeroDivisionError: division by zero")


def test_a_call_of_a_missing_module_is_reported_to_the_host(connect):
    with pytest.raises(HungUp) as ended:
        connect("", blocked=["needed"]).their_bridge.block("needed")
    assert ended.value.args == (Blocked("needed"),)


def test_a_value_past_a_limit_ends_the_test_and_cannot_be_caught(connect):
    with pytest.raises(HungUp) as ended, pytest.raises(Exception):  # noqa: B017
        connect("def f(x): pass").solution.f(np.zeros(2**23))
    assert type(ended.value.args[0]) is CannotCross


def test_a_reply_that_makes_no_sense_ends_the_run(connect):
    code = """
from grader.sandbox.protocol.messages import Reply
def forge(): bridge._channel.send(Reply(), b"\\xc1")
"""
    with pytest.raises(HungUp) as ended:
        connect(code).solution.forge()
    assert ended.value.args == (Undecodable(),)


@pytest.mark.parametrize(("test", "after"), [("test", [0, 0]), ("isolated", [1, 1])])
def test_a_change_comes_back_unless_the_test_passes_copies(connect, test, after):
    link = connect("def clear(A, other):\n    A[:] = 0\n    return A is other")
    link.bridge.begin_test(test)
    A = np.ones(2)
    assert link.solution.clear(A, A)
    assert A.tolist() == after


def test_only_a_change_to_what_the_test_passed_is_noted(connect):
    link = connect("own = []\ndef grow(items=own): items.append(1); return items")
    held = link.solution.grow()
    link.solution.grow()
    assert held == [1, 1] and not link.bridge.permits.changed
    link.solution.grow([])
    assert link.bridge.permits.changed


def test_only_the_named_attributes_of_a_by_value_object_come_back(connect):
    code = "def use(counter): counter.step(); counter.name = 'theirs'"
    link = connect(code, by_value=BY_VALUE)
    link.solution.use(counter := Counter())
    assert vars(counter) == {"count": 1, "name": "mine"} and not link.bridge.permits.changed


@pytest.mark.parametrize("spoil", ["counter.count = 'many'", "counter.step = 1"])
def test_a_by_value_object_cannot_be_spoiled(connect, spoil):
    code = f"import copy\ndef use(counter):\n    {spoil}\n    return copy.copy(counter)"
    with pytest.raises(HungUp) as ended:
        connect(code, by_value=BY_VALUE).solution.use(Counter())
    assert ended.value.args == (Undecodable(),)


@pytest.mark.parametrize("cut", ["A[1:]", "A.T", "A[::-1, 1]", "A.ravel()", "A[0, 0, ...]"])
def test_a_view_of_an_array_with_gaps_is_what_numpy_would_give(connect, cut):
    table = np.arange(24.0).reshape(4, 6)
    A = table[::2, 4:0:-2]
    view, expected = connect(f"def cut(A): return {cut}").solution.cut(A), eval(cut)
    assert np.array_equal(view, expected)
    assert np.shares_memory(view, table) == np.shares_memory(expected, table)


def test_copying_for_a_test_that_passes_copies_is_the_bridges_time(connect, monkeypatch):
    seconds = [0]

    class Slow(list):
        def __deepcopy__(self, memo):
            seconds[0] += 7
            return []

    monkeypatch.setattr(turn, "thread_time", lambda: seconds[0])
    link = connect("def f(x): pass")
    link.bridge.begin_test("isolated")
    link.solution.f(Slow())
    assert link.their_bridge._channel.received[-1].message.overhead == 7


def test_a_value_that_breaks_the_packing_ends_the_test_and_hangs_nobody(connect):
    f, view = connect("def f(x): pass").solution.f, memoryview(b"gone")
    view.release()
    with pytest.raises(HungUp, match=r"a value cannot cross \(ValueError\)"):
        f(view)


@pytest.mark.parametrize("make", [bytearray, lambda data: array.array("B", data)])
@pytest.mark.parametrize("start", [0, 1])
def test_a_view_is_written_through_and_shows_only_its_part(connect, make, start):
    fill = connect("def fill(view):\n    view[0] = 9\n    return bytes(view.obj)").solution.fill
    data = make(b"\1\2\3")
    assert fill(memoryview(data)[start:]) == bytes([9, *(2, 3)[start:]])
    assert data[start] == 9
    del data[1:]  # This fails for as long as a view is kept.


def test_an_empty_folder_is_listed_again_only_when_it_changes(connect, tmp_path, monkeypatch):
    call = connect("def call(): return 1").solution.call
    time.sleep(2 * files._TICK_NS / 1e9)
    call()
    with monkeypatch.context() as patch:
        patch.setattr(files, "_listing", None)
        assert call() == 1
    (tmp_path / "True/work/given").write_text("new")
    call()
    assert (tmp_path / "False/work/given").read_text() == "new"


@pytest.mark.parametrize("is_the_owner", [True, False])
def test_a_view_shares_the_memory_of_what_has_crossed_before(connect, is_the_owner):
    solution = connect("def share(a, b):\n    b[0] = 9\n    return a[-2]").solution
    whole = np.zeros(4)
    earlier = whole if is_the_owner else whole[1:]
    assert solution.share(earlier, whole[2:]) == 9
    assert whole.tolist() == [0, 0, 9, 0]
