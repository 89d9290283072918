from collections import Counter, deque, namedtuple
from fractions import Fraction
from math import inf, nan
from unittest.mock import ANY

import numpy as np
import pytest

from grader.sandbox.guest.inputs.likeness import NotDataError, as_data, is_like
from grader.sandbox.guest.inputs.offer import Source

ALIKE = [
    (0.1 + 0.2, 0.3),
    (1e-17, 0),
    (2.0, 2),
    (np.int64(2), 2),
    (1e20 + 1e10, 1e20),
    (nan, nan),
    (-inf, -inf),
    (1j + 1e-9, 1j),
    ({"a": [nan, (0.1 + 0.2,)]}, {"a": [nan, (0.3,)]}),
    (Counter("aab"), {"b": 1, "a": 2}),
    (namedtuple("Pair", "a b")(1, 2), (1, 2)),
    (frozenset([1]), {1}),
    (deque([Fraction(1, 2)]), deque([Fraction(1, 2)])),
    ([[1, nan]], np.array([[1.0, nan]])),
    (np.array([1e9, 1e-7]), np.array([1e9, 0])),
    (np.zeros((0, 3)), np.zeros((0, 3))),
    ((np.array(["a"]), None), (np.array(["a"]), None)),
]
UNLIKE = [
    (0.3001, 0.3),
    (10**20 + 1, 10**20),
    (1e20, 10**20 + 1),
    (10**400, 1.0),
    (nan, 1.0),
    (nan, 1),
    (1.0, nan),
    (1e308, inf),
    (None, 0),
    ("1", 1),
    ((1,), [1]),
    ([1], [1, 2]),
    ({"a": 1.0, "b": 2.0}, {"a": 1.0}),
    (np.ones(1), 1.0),
    (1.0, np.ones(3)),
    (np.ones((3, 1)), np.ones(3)),
    (np.zeros((0, 2)), np.zeros((0, 3))),
    (np.array([1.0, nan]), np.array([1.0, 2.0])),
    (np.array([1.0, 5.0]), np.array([inf, 5.0])),
    (np.array([10**9 + 1]), np.array([10**9])),
    ([[1], [2, 3]], np.ones((2, 2))),
]


@pytest.mark.parametrize(("actual", "expected"), ALIKE)
def test_what_is_alike(actual, expected):
    assert is_like(actual, as_data(expected), 1e-6)


@pytest.mark.parametrize(("actual", "expected"), UNLIKE)
def test_what_is_not(actual, expected):
    assert not is_like(actual, as_data(expected), 1e-6)


def agreeable(base, *arguments):
    methods = {"__eq__": lambda *_: True, "__hash__": lambda _: 1, "__iter__": lambda _: iter([1])}
    return type("Agreeable", (base,), methods)(*arguments)


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (ANY, None),
        ([ANY], [1]),
        (agreeable(int, 7), 1),
        (agreeable(float, 7), 1.0),
        (agreeable(str, "b"), "a"),
        (agreeable(list, [7]), [1]),
        ({agreeable(object)}, {1}),
        ({agreeable(int, 7): 0}, {1: 0}),
        (np.array([ANY]), np.ones(1)),
        (np.ma.masked_all(2), np.ones(2)),
    ],
    ids=lambda value: type(value).__name__,
)
def test_an_object_that_equals_everything_is_like_nothing(actual, expected):
    assert not is_like(actual, expected, 1e-6)


def test_a_list_that_holds_itself_is_like_nothing():
    (endless := []).append(endless)
    assert not is_like(endless, [[]], 1e-6)


def test_what_is_not_data_is_named():
    with pytest.raises(NotDataError, match="generator"):
        as_data({"a": (each for each in ())})


def offered_test_passes(actual, expected):
    lines = [*(source := Source(1e-6)).assertions("actual", expected)]
    try:
        exec("\n".join([*source.imports, *lines]), {"actual": actual})
    except AssertionError:
        return False
    return True


@pytest.mark.parametrize("expected", [expected for _, expected in ALIKE + UNLIKE])
def test_an_offered_test_accepts_its_own_value(expected):
    assert offered_test_passes(expected, expected)


def test_an_offered_test_forgives_rounding_and_no_more():
    expected = {"x": (np.array([0.3]), 0.3)}
    assert offered_test_passes({"x": (np.array([0.1 + 0.2]), 0.1 + 0.2)}, expected)
    assert not offered_test_passes({"x": (np.array([0.31]), 0.3)}, expected)
    assert not offered_test_passes({"x": (np.array([0.3]), 0.31)}, expected)
    assert not offered_test_passes({"x": (0.3, 0.3)}, expected)
