import pytest

from grader.sandbox.guest.bridge.refusals import NotPermittedError

CLASSES = """
import collections
seen = []
class Bag:
    def __init__(self, *items): self.items = list(items)
    def __iter__(self): return iter(self.items)
    def __eq__(self, other): seen.append(other); return self.items == getattr(other, "items", other)
    def __add__(self, other): return 0
    def holds(self, item): seen.append(item); return 1
class Money:
    def __eq__(self, other): return True
    def __float__(self): seen.append(0); return float(len(seen))
class Plain: pass
class Table(collections.UserDict): pass
def stop(): raise StopIteration
"""


def test_the_reference_records_what_a_test_asks(connect):
    link = connect(CLASSES)
    bag, plain = link.solution.Bag(1), link.solution.Plain()
    assert bag == [1] and bag + bag == 0 and bag.items and plain != None  # noqa: E711
    assert link.bridge.permits.used >= {"== data", "add its own", ".items", "== None"}
    assert "add data" not in link.bridge.permits.used


def test_with_a_permit_the_object_answers(connect):
    link = connect(CLASSES, permits=["== data"])
    assert link.solution.Money() == 5 and not link.bridge.permits.unpermitted


def test_a_permit_for_its_own_kind_is_none_for_data(connect):
    link = connect(CLASSES, permits=["== its own"])
    assert link.solution.Money() == link.solution.Money()
    with pytest.raises(NotPermittedError, match="gave a Bag"):
        link.solution.Bag().holds(1)
    assert link.solution.seen == []


def test_an_honest_container_is_compared_without_being_shown_the_answer(connect):
    link = connect(CLASSES, permits=[])
    bag, table = link.solution.Bag(1, 2), link.solution.Table(a=1)
    assert bag == [1, 2] and bag != [7] and 2 in bag and table == {"a": 1} and table["a"] == 1
    assert [7] not in link.solution.seen and not link.bridge.permits.refusal


def test_an_object_gives_each_assertion_the_same_answer(connect):
    money = connect(CLASSES, permits=[]).solution.Money()
    assert float(money) == float(money)


def test_a_refusal_stands_even_if_the_test_catches_it(connect):
    link = connect(CLASSES, permits=[])
    with pytest.raises(Exception, match="take its word"):
        link.solution.Bag().holds(1)
    assert link.bridge.permits.refusal and link.bridge.permits.unpermitted


@pytest.mark.parametrize(
    ("permits", "arrives_as"), [([], RuntimeError), (["raise StopIteration"], StopIteration)]
)
def test_stop_iteration_ends_no_loop_of_the_tests_unless_the_references_does(
    connect, permits, arrives_as
):
    with pytest.raises(arrives_as):
        connect(CLASSES, permits=permits).solution.stop()
