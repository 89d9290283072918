import asyncio
import collections.abc
import copy
import doctest
import inspect
import io
import pickle
import threading
import unittest
from unittest import mock

import pytest
import solution
from solution import *

AT_IMPORT = vector(3, 4)


@pytest.fixture(scope="module")
def bag():
    return Bag().add(1)


class Node:
    def __init__(self, value, next=None):
        self.value, self.next = value, next


def test_operators():
    one = vector(3, 4)
    assert one == AT_IMPORT != vector.zero() and one != 5 and one >= vector(0, 1)
    assert 2 * one == one * 2 and abs(one) == one.length == 5 and list(one) == [3, 4]
    assert repr(one) == "vector(3, 4)" and f"{one:.1f}" == "<3.0>" and eval(repr(one)) == one
    assert {one: 1}[vector(3, 4)] == 1
    with pytest.raises(TypeError):
        one + 1


def test_attributes():
    one = vector(1, 2)
    one.x = 5
    del one.y
    assert one.x == 5 and not hasattr(one, "y") and vector.__slots__ == ("x", "y")
    with pytest.raises(AttributeError):
        one.z = 1
    vector.made = 0
    assert vector(0, 0).made == 1 and isinstance(vector.length, property)


def test_a_container(bag):
    bag[0] = 2
    assert (
        bag.add(3) is bag and list(bag) == [2, 3] and 3 in bag and vars(bag) == {"_items": [2, 3]}
    )


def test_a_wider_fixture_keeps_its_object(bag):
    assert len(bag) == 2 and isinstance(bag, collections.abc.Sized)


def test_copies_and_pickles():
    bag = Bag([[1]])
    assert copy.copy(bag)[0] is bag[0] is not copy.deepcopy(bag)[0]
    assert pickle.loads(pickle.dumps(bag))[0] == [1]


def test_classes():
    square = Square("a")
    assert type(square) is Square and isinstance(square, Shape) and not isinstance(square, Bag)
    assert (
        Square.__bases__ == (Shape,) and "label" not in vars(Square) and inspect.isabstract(Shape)
    )
    with pytest.raises(TypeError, match="abstract"):
        Shape("a")


def test_subclassing():
    class Unit(Shape):
        size = 1

        def __init__(self):
            super().__init__("unit")
            self.extra = 2

        def area(self):
            return self.size * self.extra

        def _unit(self):
            return "c" + super()._unit()

    assert Shape.kinds[-1] == "Unit"
    assert (unit := Unit()).label() == "unit: 2 cm" and echo([unit])[0] is unit


def test_a_descriptor_in_the_tests_class():
    class Order:
        amount = Positive()

    order = Order()
    order.amount = 2
    assert order.amount == 2
    with pytest.raises(ValueError):
        order.amount = 0


def test_introspection():
    assert area.__doc__.startswith("The area") and area.__name__ == "area" and solution.__doc__
    assert str(inspect.signature(area)) == "(width: float, height: float = 1) -> float"
    assert inspect.getsource(area).endswith("return width * height\n")
    assert "__slots__" in inspect.getsource(vector) and "def fib" in inspect.getsource(solution)
    assert inspect.isfunction(area) and "area" in dir(solution) and not hasattr(solution, "absent")
    with open(solution.__file__) as file:
        assert "def area" in file.read()


def test_doctests():
    assert tuple(doctest.testmod(solution)) == (0, 1)


def test_a_generator():
    totals = running_total()
    assert inspect.isgenerator(totals) and inspect.isgeneratorfunction(running_total)
    assert [next(totals), totals.send(2), totals.send(3)] == [0, 2, 5]
    with pytest.raises(StopIteration) as caught:
        next(totals)
    assert caught.value.value == 5


def test_the_tests_generator_is_lazy():
    numbers = (n for n in range(9))
    assert apply(next, numbers) == 0 and next(numbers) == 1


def test_a_context_manager():
    with ignoring(KeyError, []) as events:
        raise KeyError
    assert events == ["in", "out"]
    with pytest.raises(OSError), ignoring(KeyError, []):
        raise OSError


def test_a_decorator():
    @counted
    def add(a, b=2):
        """Adds."""
        return a + b

    assert (add(1), add.calls, add.__name__, add.__doc__) == (3, 1, "add", "Adds.")


def test_the_tests_objects_can_be_changed():
    head = reverse(Node(1, last := Node(2)))
    assert head is last and head.next.value == 1 and head.next.next is None


def test_mocks_and_files_as_arguments():
    mailer = mock.MagicMock(spec=Bag)
    mailer.__len__.return_value = 7
    call_method(mailer, "add", "Hi")
    mailer.add.assert_called_once_with("Hi")
    assert apply(len, mailer) == 7 and apply(isinstance, mailer, Bag)
    assert apply(list, io.StringIO("a\nb")) == ["a\n", "b"]


def test_coroutines():
    async def main():
        doubled = await asyncio.gather(later(1), later(2, mock.AsyncMock(return_value=4)))
        return doubled, [tick async for tick in ticks(2)]

    assert asyncio.run(main()) == ([1, 4], [0, 1]) and asyncio.run(later(1)) == 1
    with pytest.raises(TimeoutError):
        asyncio.run(asyncio.wait_for(later(9, asyncio.sleep), 0.02))


def test_threads_on_both_sides():
    assert in_threads(lambda n: echo(n) * 2, range(9)) == list(range(0, 18, 2))
    account = Account()
    threads = [threading.Thread(target=account.deposit, args=[1]) for _ in range(8)]
    for step in ("start", "join"):
        for thread in threads:
            getattr(thread, step)()
    assert account.balance == 8


class TestInUnittest(unittest.IsolatedAsyncioTestCase):
    async def test_awaits(self):
        for n in range(2):
            with self.subTest(n):
                self.assertEqual(await later(n), n)

    @unittest.expectedFailure
    def test_expected_to_fail(self):
        self.assertEqual(echo(1), 2)
