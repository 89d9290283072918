import collections
import datetime
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.sandbox.guest.evidence.drawings import added_to, where_they_differ
from grader.sandbox.guest.evidence.failures import for_students
from grader.sandbox.guest.evidence.literals import MAX_CHARS, Ref, literal
from grader.sandbox.guest.evidence.script import Script
from grader.sandbox.guest.evidence.slips import is_of_another_type
from grader.sandbox.protocol.messages import Evidence

ATOMS = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=5)
    | st.binary(max_size=5)
)
DATA = st.recursive(
    ATOMS,
    lambda inner: (
        st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(st.text(max_size=5), inner)
    ),
    max_leaves=8,
)


def written(value):
    script = Script(SimpleNamespace(log=None, catalog=None), None)
    return script.text(literal(value)), script.imports


def read_back(value):
    text, imports = written(value)
    exec("\n".join(imports), names := {})
    return eval(text, names)


@given(DATA)
def test_plain_data_reads_back_the_same(value):
    assert repr(read_back(value)) == repr(value)


@pytest.mark.parametrize(
    "value",
    [
        {3, 1},
        set(),
        frozenset([1, 2]),
        range(1, 9, 2),
        1 + 2j,
        Decimal("1.10"),
        Fraction(1, 3),
        datetime.date(2020, 1, 2),
        Path("a/b"),
        collections.Counter("aab"),
        collections.deque([1]),
        collections.defaultdict(list, a=[1]),
        np.float32(1.5),
        np.array([[1, 2]], dtype="uint8"),
        np.array([np.nan, 0.1]),
        np.array(["a", "bc"]),
        np.zeros((0, 3)),
        len,
        np.sin,
    ],
    ids=repr,
)
def test_a_librarys_value_reads_back_the_same(value):
    found = read_back(value)
    assert type(found) is type(value)
    assert getattr(found, "dtype", None) == getattr(value, "dtype", None)
    np.testing.assert_equal(found, value)


def test_what_is_large_or_endless_is_cut():
    loop = []
    loop.append(loop)
    wide = [[["x" * 999] * 999] * 999]
    for value in ("x" * 10**6, [0] * 10**6, 10**9000, np.zeros(10**6), loop, wide):
        assert "<" in written(value)[0]
        assert len(written(value)[0]) < 2 * MAX_CHARS


def test_an_object_of_the_students_is_never_asked():
    class Proxy:
        def __repr__(self):
            asked.append("repr")

        def __hash__(self):
            asked.append("hash")
            return 0

    asked, proxy = [], Proxy()
    value = [proxy, {proxy: 1}, collections.OrderedDict({proxy: 1})]
    asked.clear()
    parts = literal(value, lambda each: 7 if each is proxy else None, sort=True)
    assert (parts.count(Ref(7, "Proxy")), asked) == (2, [])


@pytest.mark.parametrize(
    ("actual", "expected", "is_so"),
    [
        ("3", 3, True),
        ([[1], [2]], [(1,), (2,)], True),
        ({1, 2}, [2, 1], True),
        (iter([1]), [1], True),
        ({1: 2}.keys(), [1], True),
        (np.array([1, 2]), [1, 2], True),
        ([1, 2], (2, 1), False),
        ("4", 3, False),
        ([1], [1], False),
    ],
)
def test_a_right_value_of_the_wrong_type(actual, expected, is_so):
    assert is_of_another_type(actual, expected) is is_so


def test_long_values_say_where_they_differ():
    expected = list(range(1000))
    actual = [*expected[:500], -1, *expected[501:]]
    lines = added_to(Evidence(), actual, expected, repr).diff.split("\n")
    assert lines == ["  (498 that agree)", "  498", "  499", "- 500", "+ -1", "  501", "  502"]
    said = where_they_differ(np.array(actual), np.array(expected), repr)
    assert said == "It is furthest off at [500], with -1 for 500."


def test_pytests_own_words_lose_addresses_and_advice():
    message = (
        "assert False\n +  where False = <function allclose at 0x7f79aa>(<a.B object at 0x7f00aa>)"
        "\n +    where <function allclose at 0x7f79aa> = np.allclose\n  Use -v to get more diff"
    )
    assert for_students(message) == "assert False\n +  where False = allclose(<a.B object>)"


def test_a_data_frame_reads_back_and_is_drawn_as_a_table():
    frame = pd.DataFrame({"name": ["a", "b"], "age": [1.5, None]}, index=[3, 7])
    pd.testing.assert_frame_equal(read_back(frame), frame)
    expected, actual = added_to(Evidence(), pd.Series(range(20), name="n"), frame, repr).tables
    assert expected.rows == [["", "name", "age"], ["3", "a", "1.5"], ["7", "b", "nan"]]
    assert (len(actual.rows), actual.name) == (13, "a part of 20 by 1")
