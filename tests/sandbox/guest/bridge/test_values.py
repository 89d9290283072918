import re
import sys
import threading

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.sandbox.guest.bridge.packing import MAX_DEPTH
from grader.sandbox.guest.bridge.refusals import CannotCrossError
from grader.sandbox.guest.bridge.values.copies import differ
from grader.sandbox.guest.bridge.values.table import OF_PACKAGES, TABLE
from grader.sandbox.protocol.frames import MAX_PAYLOAD_BYTES, GarbageError
from tests.support.crossing import OF_ROW, VALUES, near_misses, read, written
from tests.support.hostile_bytes import refused_cleanly_if_at_all


def cross(value):
    return read(written(value))[0]


def fingerprint(value):
    if isinstance(value, np.ndarray) and value.dtype != object:
        layout = value.dtype, value.shape, value.flags.f_contiguous, np.asarray(value).tobytes()
        return type(value), layout, np.ma.getmask(value) is not np.ma.nomask and value.mask.any()
    if isinstance(value, np.generic | memoryview):
        return type(value), value.tobytes()
    if type(value) in (list, tuple, dict):
        return type(value), [*map(fingerprint, value.items() if type(value) is dict else value)]
    if isinstance(value, set | frozenset):
        return type(value), value
    return type(value), re.sub("0x[0-9a-f]+", "", repr(value))


def test_every_type_of_the_table_has_a_strategy():
    assert OF_ROW.keys() == TABLE.keys() - OF_PACKAGES.keys()


@pytest.mark.parametrize("row", OF_ROW)
@settings(max_examples=25)
@given(st.data())
def test_a_value_arrives_as_it_left(row, data):
    value = data.draw(OF_ROW[row])
    assert fingerprint(cross(value)) == fingerprint(value)


@settings(max_examples=100)
@given(VALUES)
def test_so_does_a_value_inside_others(value):
    assert fingerprint(cross(value)) == fingerprint(value)


@pytest.mark.filterwarnings("ignore")
@given(near_misses() | st.binary())
def test_hostile_bytes_are_refused_cleanly(payload):
    with refused_cleanly_if_at_all(2 * MAX_PAYLOAD_BYTES):
        read(payload)


@pytest.mark.parametrize(
    "node",
    [
        ["named", "builtins:eval"],
        ["named", "this:s"],
        ["named", "unittest:SkipTest"],
        ["value", "this:s"],
        ["value", "fractions:Fraction", 1, 0],
        ["value", "builtins:bytes", 2**40],
        ["value", "numpy:generic", "|O", b"\1" * 8],
        ["value", "numpy:generic", ["tuple", [["tuple", ["a"]], ["tuple", ["|O"]], 0, 8]], b""],
        ["new", 0, ["value", "numpy:ndarray", "<f8", ["tuple", [2**40]], False]],
        ["new", 1, ["value", "builtins:list"]],
        ["array", 0, "|O", [1], False, True, b"\1" * 8],
        ["array", 0, "<f8", [2**40], False, True, b""],
        ["array", 0, "<f8", [2**32, 2**32], False, True, b""],
        ["array", 0, "<f8", [-2], False, True, b"\1" * 16],
        ["array", 0, "<f8", [2], False, True, b"\1" * 8],
        ["array", 0, "<f8", [1], False, True, b"\1" * 16],
        ["array", 0, "<f8", [2**20], False, True, None],
        ["array", 1, "<f8", [1], False, True, b"\1" * 8],
        ["array", None, "<f8", [1], False, True, b"\1" * 8],
        {0: "tuple", 1: []},
        ["view", 2, ["new", 0, ["value", "numpy:ndarray", "|u1", ["tuple", [8]], False]], 0],
    ],
)
def test_what_may_not_be_sent_is_garbage(node):
    with pytest.raises(GarbageError):
        read(msgspec.msgpack.encode([[node], [], [], []]))
    assert "this" not in sys.modules


@pytest.mark.parametrize("dtype", ["<f8", ">i2", "?", "U1"])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("writeable", [True, False])
def test_an_array_arrives_with_its_flags_and_its_own_memory(dtype, order, writeable):
    array = np.arange(6).reshape(2, 3).astype(dtype, order)
    array.flags.writeable = writeable
    arrived = cross(array)
    assert fingerprint(arrived) == fingerprint(array) and arrived.flags == array.flags


@pytest.mark.parametrize(
    "place", [("|O", (1,), (8,), 0), ("<f8", (9,), (8,), 0), ("<f8", (2,), (-8,), 0)]
)
def test_a_view_cannot_leave_its_array_or_hold_addresses(place):
    whole = ["new", 0, ["value", "numpy:ndarray", "<f8", ["tuple", [2]], False]]
    fields = [["tuple", list(each)] if type(each) is tuple else each for each in place]

    def message(*fields):
        return msgspec.msgpack.encode(
            [[["view", 2, whole, ["tuple", [*fields, True]]]], [], [], []]
        )

    assert read(message("<f8", ["tuple", [1]], ["tuple", [8]], 8))[0].shape == (1,)
    with pytest.raises(GarbageError):
        read(message(*fields))


def test_the_depth_limit_is_exact_and_only_for_what_cannot_change():
    nested = 0
    for _ in range(MAX_DEPTH):
        nested = (nested,)
    assert cross(nested) == cross([[nested]])[0][0] == nested
    with pytest.raises(CannotCrossError, match="nested"):
        cross((nested,))


@pytest.mark.parametrize("pair", [lambda x: [x, x], lambda x: (x, x), lambda x: {0: x, 1: x}])
def test_shared_items_are_written_once(pair):
    laughs = "ha"
    for _ in range(30):
        laughs = pair(laughs)
    assert len(written(laughs)) < 2000 and (arrived := cross(laughs))[0] is arrived[1]


@pytest.mark.parametrize(
    "make",
    [
        lambda: np.zeros(2**23),
        lambda: "x" * 2**26,
        lambda: ["x" * 2**20] * 2**20,
        lambda: np.zeros(1, "O,f8"),
    ],
)
def test_what_cannot_cross_says_so(make):
    with pytest.raises(CannotCrossError, match="cannot cross"):
        cross(make())


@pytest.mark.parametrize("at", [0, 499, 999])
def test_a_change_anywhere_in_a_long_list_is_seen(at, monkeypatch):
    monkeypatch.setattr(threading, "active_count", lambda: 1)
    items = [1] * 1000
    seen = items.copy()
    assert not differ(items, seen)
    items[at] = 1.0
    assert differ(items, seen)
