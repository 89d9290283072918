import numpy as np
import pytest

from grader.sandbox.protocol.messages import Blocked, Undecodable
from tests.sandbox.guest.bridge.conftest import HungUp


def test_arguments_and_results_cross_as_copies(connect):
    link = connect("def grow(items, *, by): items.append(by); return items", "grow")
    items = [np.float32(1)]
    assert link.solution.grow(items, by={"a": (2,)}) == [1, {"a": (2,)}]
    assert items == [1]


def test_many_calls_take_one_trip(connect):
    link = connect("def add(a, b): return a + b", "add")
    assert link.solution.add.each([(1, 2), (3, 4)]) == [3, 7]
    assert len(link.channel.received) == 1


def test_calls_nest(connect):
    solution = connect("def down(f, n): return f(n - 1) + 1 if n else 0", "down").solution

    def again(n):
        return solution.down(again, n)

    assert again(5) == 5


def test_a_constant_is_read_each_time(connect):
    code = "LIMIT = 1\ndef bump():\n    global LIMIT; LIMIT += 1"
    solution = connect(code, "bump", constants=("LIMIT",)).solution
    assert (solution.LIMIT, solution.bump(), solution.LIMIT) == (1, None, 2)


def test_only_listed_names_can_be_reached(connect):
    link = connect("def secret(): pass", "absent")
    with pytest.raises(AttributeError, match="not listed in the module's manifest"):
        link.solution.secret()
    for module, name in (("solution", "secret"), ("os", "getcwd")):
        with pytest.raises(PermissionError, match="not offered"):
            link.bridge.request("call", module, name, (), {})
    with pytest.raises(AttributeError, match=r"solution\.py has no absent"):
        link.solution.absent()


def test_a_stand_in_cannot_be_patched(connect):
    with pytest.raises(AttributeError, match="runs in another container"):
        connect("def f(): pass", "f").solution.f = print


def test_a_result_that_cannot_cross_is_a_type_error_and_the_bridge_goes_on(connect):
    solution = connect("def make(lazy): return iter([]) if lazy else []", "make").solution
    with pytest.raises(TypeError, match="what make returned: a list_iterator cannot cross"):
        solution.make(True)
    assert solution.make(False) == []


def test_prints_and_notes_come_back_with_their_call(connect):
    code = """
class Row(list): pass
def loud(): print("hi", file=output.stream); return Row()
def quiet(): pass
"""
    link = connect(code, "loud", "quiet")
    link.solution.loud(), link.solution.quiet()
    assert [(frame.message.printed, frame.message.notes) for frame in link.channel.received] == [
        ("hi\n", ("A Row was read as a plain list.",)),
        ("", ()),
    ]


def test_a_call_of_a_missing_module_is_reported_to_the_host(connect):
    link = connect("", blocked=["needed"])
    with pytest.raises(HungUp) as ended:
        link.their_bridge.request("call", "needed", "f", (), {})
    assert ended.value.args == (Blocked("needed"),)


def test_a_reply_that_makes_no_sense_ends_the_run(connect):
    code = """
from grader.sandbox.protocol.messages import Reply
def forge(): bridge._channel.send(Reply(b"\\xc1"))
"""
    with pytest.raises(HungUp) as ended:
        connect(code, "forge").solution.forge()
    assert ended.value.args == (Undecodable(),)
