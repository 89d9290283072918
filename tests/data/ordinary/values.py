import array
import collections
import dataclasses
import datetime as dt
import enum
import ipaddress
import json
import re
import uuid
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import solution
from solution import Book, Level, Light, Overdrawn, Point, Refused, Row, describe, echo, rebuilt

VALUES = [
    2**80,
    1j,
    "\ud800",
    bytearray(b"a"),
    range(1, 9, 2),
    slice(1, None),
    frozenset({1}),
    dt.date(2024, 2, 29),
    dt.datetime(2024, 1, 1, 3, tzinfo=dt.timezone(dt.timedelta(hours=2), "X"), fold=1),
    dt.time(1, 2),
    dt.timedelta(-1),
    Decimal("1.10"),
    Fraction(1, 3),
    collections.Counter("aab"),
    collections.OrderedDict(b=1, a=2),
    collections.defaultdict(list, a=[1]),
    collections.deque([1], 3),
    array.array("d", [1]),
    Path("a/b"),
    uuid.UUID(int=1),
    ipaddress.ip_network("10.0.0.0/8"),
    re.compile("a", re.I),
    np.float32(1),
    np.datetime64("2024-01-01"),
    np.str_("a"),
    np.dtype("i2"),
    int,
    len,
    ...,
]


@pytest.mark.parametrize("value", VALUES, ids=lambda value: type(value).__name__)
def test_a_value_keeps_its_type(value):
    assert describe(value) == (type(value).__name__, repr(value))
    [back] = rebuilt(value)
    assert type(back) is type(value) and back == value


@pytest.mark.parametrize("dtype", ["U3", "S2", "M8[D]", "m8[s]", "O", "T", "i2,f4"])
def test_other_dtypes(dtype):
    copy = solution.apply(np.copy, np.ones((2, 1), dtype))
    assert copy.dtype == np.dtype(dtype) and copy.tolist() == np.ones((2, 1), dtype).tolist()


def test_sharing():
    rows = solution.grid(2)
    assert rows[0] is rows[1]
    items = [1]
    items.append(items)
    assert echo(items) is items and solution.same(items, items[1])
    assert not solution.same([1], [1])


def test_deep_nesting():
    nested = None
    for _ in range(5000):
        nested = {"next": nested}
    assert solution.call_method(nested, "get", "next") is nested["next"]


def test_a_view_shares_its_memory():
    table = np.zeros((2, 2))
    row = solution.first_row(table)
    row[0] = 1
    assert np.shares_memory(row, table) and table[0, 0] == 1


def test_changes_go_both_ways_and_outlast_the_call():
    items = [1]
    bag = solution.Bag(items)
    bag.add(2)
    assert items == [1, 2]
    items[0] = 1.0
    assert type(bag[0]) is float
    solution.Bag().items().append(1)
    bag.items().clear()
    assert len(bag) == 0


def test_a_constant_is_itself():
    assert solution.EMPTY is solution.EMPTY


def test_a_named_tuple():
    point = Point(1)
    x, y = point
    assert point == (x, y) == (1, 0) and point.x == 1 and isinstance(point, tuple)
    assert point._replace(y=2)._asdict() == {"x": 1, "y": 2} and repr(point) == "Point(x=1, y=0)"


def test_a_dataclass():
    book = Book("A")
    assert dataclasses.asdict(dataclasses.replace(book, title="B")) == {"title": "B", "tags": ()}
    assert book == Book("A") < Book("B") and {book, Book("A")} == {book}
    with pytest.raises(dataclasses.FrozenInstanceError):
        book.title = "C"


def test_an_enum():
    assert issubclass(Light, enum.Enum) and [each.name for each in Light] == ["RED", "GREEN"]
    assert Light.RED.following() is Light["GREEN"] is Light(2) and len(Light) == 2
    assert Level.LOW + 1 == 2 and {Light.RED: 1}[Light.RED] and str(Light.RED) == "Light.RED"


def test_a_subclass_of_list():
    row = Row([1])
    row.append(2)
    assert row == [1, 2] and row.total() == 3 and json.dumps(row) == "[1, 2]"


def test_the_tests_own_records():
    Pair = collections.namedtuple("Pair", "a b")
    Colour = enum.Enum("Colour", "RED")
    Item = dataclasses.make_dataclass("Item", ["name"])
    assert describe(Pair(1, 2)) == ("Pair", "Pair(a=1, b=2)")
    assert solution.call_method(Pair(1, 2), "_asdict") == {"a": 1, "b": 2}
    assert rebuilt(Colour.RED)[0] is Colour.RED
    assert solution.fields_of(Item("a")) == {"name": "a"}


def test_an_exception_keeps_its_class_and_attributes():
    with pytest.raises(Refused, match="5 is too much") as caught:
        solution.withdraw(5)
    assert caught.type is Refused and caught.value.amount == 5
    assert caught.value.args == ("5 is too much",) and type(caught.value.__cause__) is KeyError
    with pytest.raises(ValueError, match=r"^overdrawn$") as caught:
        solution.withdraw(100)
    assert caught.type is Overdrawn


def test_exceptions_of_the_library():
    with pytest.raises(json.JSONDecodeError) as caught:
        solution.parse("[1,")
    assert caught.value.pos == 3
    with pytest.raises(FileNotFoundError, match="No such file or directory: 'absent'") as caught:
        solution.read("absent")
    assert caught.value.errno == 2
    with pytest.raises(UnicodeDecodeError, match="byte 0xff in position 0"):
        solution.call_method(b"\xff", "decode")
    with pytest.raises(SystemExit) as caught:
        solution.leave(2)
    assert caught.value.code == 2


def test_the_tests_own_exception_comes_back():
    class Mine(Exception):
        pass

    for error in (Mine(1), ExceptionGroup("all", [KeyError()]), StopIteration(1)):
        with pytest.raises(type(error)) as caught:
            solution.fail(error)
        assert caught.value is error
