import io
import math
import unittest

import numpy as np
import pytest
import solution
from solution import *


def test_plain():
    """Twice as much."""
    assert double(5) == 10


def test_reversed():
    assert 10 == solution.double(5)


def test_with_words():
    assert double(5) == 10, "five twice is ten"


@pytest.mark.parametrize(("x", "expected"), [(1000, 2000), (2, 4), (3, 6)])
def test_smallest_case(x, expected):
    assert double(x) == expected


def test_loop():
    for x, expected in [(2, 4), (4, 8)]:
        result = double(x)
        assert result == expected


def test_results_kept_for_later():
    a = is_even(2)
    b = is_even(3)
    assert a is True
    assert b is False


def check(got, wanted):
    assert got == wanted


def test_helper():
    check(double(2), 4)
    check(double(7), 14)


def test_true():
    assert is_even(6)


def test_all():
    assert all(is_even(n) for n in (0, 4, 6, 8))


def test_comprehension():
    limit = 7
    assert [n for n in range(limit) if is_even(n)] == [0, 2, 4, 6]


def test_both():
    assert is_even(4) and is_even(10)


def test_derived():
    assert len(apply(lambda x: x * x, [1, 2, 3])) == 3


def test_bound():
    assert double(10) > 15


def test_approx():
    assert mean([1, 2]) == pytest.approx(1.5)


def test_isclose():
    assert math.isclose(mean([1, 2]), 1.5)


def test_distance():
    assert abs(mean([1, 2]) - 1.5) < 1e-9


def test_allclose():
    a = np.array([[1.0, 2.0], [3.0, 4.0]])
    assert np.allclose(gram(a), [[10, 14], [14, 20]])


def test_numpy_testing():
    a = np.array([[1.0, 2.0], [3.0, 4.0]])
    np.testing.assert_allclose(gram(a), a.T @ a)


def test_factors():
    a = np.array([[1, 2], [3, 4]])
    low, high = split(a)
    assert np.array_equal(low + high, a)


def test_large_input():
    assert double(list(range(5000))) == list(range(5000)) * 2


def test_round_trip():
    assert decode(encode("abc")) == "abc"


def is_fine(value):
    return value == 10


def test_own_oracle():
    assert is_fine(double(5))


def test_pytest_fail():
    if double(5) != 10:
        pytest.fail("not doubled")


def test_crash():
    assert last([7]) == 7


def test_crash_within():
    assert [last([7])] == [7]


def test_raises():
    with pytest.raises(ValueError):
        mean([])


def test_unchanged():
    items = [1, 1]
    unique(items)
    assert items == [1, 1]


def test_in_place():
    items = [2, 1]
    sort_in_place(items)
    assert items == [1, 2]


def test_type():
    assert pair(1, 2) == (1, 2)


def test_printing():
    assert area(2, height=3) == 6


def test_nothing():
    assert half(3) + 1 == 2.5


def test_misspelt_function():
    assert perimeter(1, 2) == 6


def test_misspelt_variable():
    assert total([1]) == 1


def test_missing():
    assert solution.volume(2) == 8


def test_dialogue(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("Ann\n"))
    greet()
    assert capsys.readouterr().out == "Hello, Ann!\n"


def test_patched_input(monkeypatch, capsys):
    monkeypatch.setattr("builtins.input", lambda: "Bo")
    greet()
    out = capsys.readouterr().out
    assert "Hello, Bo" in out


def test_long_text():
    assert poem(30) == "".join(f"line {n}\n" for n in range(30))


def test_module_with_state():
    register("ab")
    assert registered() == 1


def test_enum():
    assert other(Colour.RED) is Colour.GREEN


@pytest.fixture
def stack():
    return Stack()


def test_object(stack):
    unrelated = Stack()
    stack.push(1)
    unrelated.push(9)
    stack.push(2)
    assert len(stack) == 2
    assert stack.pop() == 2


def test_after_an_error(stack):
    with pytest.raises(IndexError):
        stack.pop()
    for n in (1, 2):
        stack.push(n)
    stack.pop()
    assert stack.items() == [1]


def test_copy(stack):
    items = stack.items()
    items.append(5)
    assert len(stack) == 0


def test_operator():
    assert Vector(3) + Vector(1) == Vector(4)


def test_attribute():
    v = Vector(3) + Vector(1)
    assert v.x == 4


class TestCase(unittest.TestCase):
    def setUp(self):
        self.stack = Stack()

    def test_equal(self):
        self.assertEqual(double(5), 10, "five twice is ten")

    def test_object(self):
        self.stack.push(1)
        self.stack.push(2)
        self.assertListEqual([self.stack.pop()], [2])

    def test_true(self):
        self.assertTrue(is_even(2))

    def test_raises(self):
        self.assertRaises(ValueError, mean, [])


def test_endless():
    assert countdown(1) == [1]
