import numpy as np
import pytest

from grader.sandbox.protocol.messages import Undecodable
from tests.sandbox.guest.bridge.conftest import HungUp

BAG = """
class Bag:
    def __init__(self, *items): self.items, self._secret = list(items), 1
    def __len__(self): return len(self.items)
    def __getitem__(self, index): return self.items[index]
    def __add__(self, other): return Bag(*self.items, *other.items)
    def __eq__(self, other): return getattr(other, "items", other) == self.items
"""


class Answers:
    _expected = 42
    hint = "even"


class Counter:
    def __init__(self):
        self.count, self.name = 0, "mine"

    def step(self):
        self.count += 1


BY_VALUE = {f"{__name__}.Counter": ("count",)}


def test_an_object_of_a_listed_class_has_attributes_and_operators(connect):
    Bag = connect(BAG, "Bag").solution.Bag
    bag = Bag(1) + Bag(2)
    assert (bag.items, len(bag), bag[1], list(bag), bool(Bag())) == ([1, 2], 2, 2, [1, 2], False)
    assert bag == Bag(1, 2) and bag != Bag(1)
    assert str(bag) == "<solution.Bag object>"


def test_an_object_cannot_answer_a_comparison_with_data(connect):
    bag = connect(BAG, "Bag").solution.Bag(1)
    assert bag != [2]
    with pytest.raises(TypeError, match="not believed"):
        bag == [1]  # noqa: B015
    with pytest.raises(TypeError, match="unsupported operand"):
        bag + 1


def test_a_handle_hides_private_attributes_and_sets_none(connect):
    bag = connect(BAG, "Bag").solution.Bag()
    with pytest.raises(AttributeError, match="private"):
        _ = bag._secret
    with pytest.raises(AttributeError, match="cannot set items"):
        bag.items = []


@pytest.mark.parametrize(
    ("attempt", "refusal"),
    [
        ("lent._request('read', lent._number, '_expected', (), {})", "private"),
        ("lent._request('read', lent._number, '__dict__', (), {})", "private"),
        ("str(lent)", "works only on objects of a class that the manifest lists"),
    ],
)
def test_the_solution_sees_only_the_public_side_of_a_catalogs_object(connect, attempt, refusal):
    code = f"def read(lent): return lent.hint\ndef pry(lent): return {attempt}"
    solution = connect(code, "read", "pry").solution
    assert solution.read(Answers()) == "even"
    with pytest.raises((AttributeError, TypeError), match=refusal):
        solution.pry(Answers())


def test_what_was_lent_comes_back_as_itself(connect):
    answers = Answers()
    assert connect("def echo(x): return x", "echo").solution.echo(answers) is answers


def test_a_handle_expires_with_its_test(connect):
    link = connect("kept = []\ndef call(*new): kept.extend(new); return kept[0]()", "call")
    assert link.solution.call(lambda: 1) == link.solution.call() == 1
    link.bridge.begin_test(copy_back=False)
    with pytest.raises(ReferenceError, match="has expired"):
        link.solution.call()


def test_no_object_is_taken_from_a_module_that_lists_no_class(connect):
    with pytest.raises(HungUp) as ended:
        connect("class bag: pass", "bag").solution.bag()
    assert ended.value.args == (Undecodable(),)


@pytest.mark.parametrize(("copy_back", "after"), [(True, [0, 0]), (False, [1, 1])])
def test_a_changed_array_is_copied_back_only_for_a_test_that_asks(connect, copy_back, after):
    link = connect("def clear(*arrays):\n    for A in arrays: A[:] = 0", "clear")
    link.bridge.begin_test(copy_back)
    A, frozen = np.ones(2), np.broadcast_to(1.0, 2)
    link.solution.clear(A, frozen)
    assert (A.tolist(), frozen.tolist()) == (after, [1, 1])


def test_only_the_named_attributes_of_a_by_value_object_come_back(connect):
    code = "def use(counter): counter.step(); counter.name = 'theirs'"
    counter = Counter()
    connect(code, "use", by_value=BY_VALUE).solution.use(counter)
    assert vars(counter) == {"count": 1, "name": "mine"}


@pytest.mark.parametrize("spoil", ["counter.count = 'many'", "counter.step = 1; return counter"])
def test_a_by_value_object_cannot_be_spoiled(connect, spoil):
    with pytest.raises(HungUp) as ended:
        connect(f"def use(counter): {spoil}", "use", by_value=BY_VALUE).solution.use(Counter())
    assert ended.value.args == (Undecodable(),)
