import collections
from decimal import Decimal
from fractions import Fraction

import msgspec
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst

from grader.sandbox.guest.bridge.values import MAX_DEPTH, CannotCrossError, Packer, Unpacker
from grader.sandbox.protocol.frames import GarbageError
from tests.support.hostile_bytes import NEAR_MISSES, refused_cleanly_if_at_all

DTYPES = st.one_of(
    npst.boolean_dtypes(),
    npst.integer_dtypes(),
    npst.unsigned_integer_dtypes(),
    npst.floating_dtypes(),
    npst.complex_number_dtypes(),
)
ARRAYS = npst.arrays(DTYPES, npst.array_shapes(min_dims=0, min_side=0, max_side=3))
KEYS = st.none() | st.booleans() | st.integers() | st.text() | st.binary()
LEAVES = KEYS | st.floats() | st.complex_numbers() | DTYPES.flatmap(npst.from_dtype)
VALUES = st.recursive(
    LEAVES | st.sets(KEYS) | st.frozensets(KEYS) | ARRAYS | ARRAYS.map(np.transpose),
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(KEYS, inner),
    max_leaves=10,
)


def cross(value):
    return Unpacker().unpack(*Packer().pack(value))


def fingerprint(value):
    if isinstance(value, np.ndarray | np.generic):
        return type(value), value.dtype, value.shape, value.flags.f_contiguous, value.tobytes()
    if isinstance(value, list | tuple | dict):
        return type(value), [*map(fingerprint, value.items() if type(value) is dict else value)]
    return type(value), value if isinstance(value, set | frozenset) else repr(value)


@given(VALUES)
def test_a_value_arrives_as_it_left(value):
    assert fingerprint(cross(value)) == fingerprint(value)


@given(st.binary() | NEAR_MISSES.map(msgspec.msgpack.encode), st.binary())
@example(b"\xdd\x0f\xff\xff\xff", b"")
@example(b"\xdf\x0f\xff\xff\xff", b"")
@example((b"\xdc\x40\x00" * 500).ljust(2**15, b"\xc1"), b"")
@example(b"\x91" * 10**5, b"")
@example(msgspec.msgpack.encode(["array", "<f8", [2**30, 2**30], False]), b"")
@example(msgspec.msgpack.encode(["array", "<f8", [2**40, 0], False]), b"")
@example(msgspec.msgpack.encode(["array", "|O", [1], False]), bytes(8))
def test_arbitrary_bytes_are_data_or_a_clean_refusal(tree, arrays):
    with refused_cleanly_if_at_all():
        Packer().pack(Unpacker().unpack(tree, arrays))


@pytest.mark.parametrize(
    "construct", [lambda items: Fraction(*items), lambda items: Decimal(str(items))]
)
def test_fields_that_a_constructor_cannot_compute_with_are_garbage(construct):
    with pytest.raises(GarbageError):
        Unpacker(construct).unpack(msgspec.msgpack.encode(["object", 1, 0]), b"")


def test_a_subclass_arrives_as_plain_data():
    pair = collections.namedtuple("Pair", "Q R")(
        np.eye(1).view(np.matrix), collections.Counter("a")
    )
    assert fingerprint(cross(pair)) == fingerprint((np.eye(1), {"a": 1}))


def test_the_depth_limit_is_exact():
    nested = 0
    for _ in range(MAX_DEPTH):
        nested = [nested]
    assert cross(nested) == nested
    with pytest.raises(CannotCrossError, match="nested"):
        cross([nested])


@pytest.mark.parametrize("pair", [lambda x: [x, x], lambda x: (x, x), lambda x: {0: x, 1: x}])
def test_shared_items_are_refused_before_they_are_written_out(pair):
    laughs, described = object(), []
    for _ in range(30):
        laughs = pair(laughs)
    with pytest.raises(CannotCrossError, match="MiB of lists"):
        Packer(lambda leaf: described.append(leaf) or []).pack(laughs)
    assert len(described) < 10_000


@pytest.mark.parametrize(
    "make",
    [
        object,
        lambda: iter([]),
        lambda: np.array(["a"]),
        lambda: np.zeros(2**23),
        lambda: "x" * 2**22,
        lambda: "\ud800",
    ],
)
def test_what_cannot_cross_says_so(make):
    with pytest.raises(CannotCrossError, match="cannot cross"):
        cross(make())
