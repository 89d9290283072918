"""Values of every type that crosses the bridge, and messages that are nearly right."""

import array
import collections
import dataclasses
import datetime as dt
import enum
import inspect
import ipaddress
import logging
import pathlib
import re
import sys
import time
import types
import zoneinfo

import msgspec
import numpy as np
from _pytest._py.path import LocalPath
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst

from grader.sandbox.guest.bridge.ledger import Ledger
from grader.sandbox.guest.bridge.packing import Packer
from grader.sandbox.guest.bridge.unpacking import Unpacker
from grader.sandbox.protocol.messages import Suite, Task


class Zone(dt.tzinfo):
    pass


class Row(list):
    pass


class Refused(KeyError):
    pass


Pair = collections.namedtuple("Pair", "a b")
Colour = enum.IntEnum("Colour", "RED")
Item = dataclasses.make_dataclass("Item", [("name", str, "a")])

KEYS = st.none() | st.booleans() | st.integers() | st.text(max_size=3) | st.binary(max_size=3)
LISTS = st.lists(KEYS, max_size=20)
DICTS = st.dictionaries(KEYS, KEYS, max_size=3)
NAMES = st.sampled_from(["a", "b.c"])
ZONES = st.builds(dt.timezone, st.timedeltas(dt.timedelta(hours=-9), dt.timedelta(hours=9)), NAMES)
DTYPES = npst.scalar_dtypes() | npst.byte_string_dtypes() | npst.array_dtypes(max_size=2)
SHAPES = npst.array_shapes(min_dims=0, min_side=0, max_side=3)
ARRAYS = npst.arrays(DTYPES, SHAPES)
TABLES = npst.arrays(float, (2, 3))


def _matrix(table):
    return table.view(np.matrix)


def _of_addresses(version):
    addresses = st.ip_addresses(v=version)
    return {
        f"ipaddress:IPv{version}Address": addresses,
        f"ipaddress:IPv{version}Network": addresses.map(ipaddress.ip_network),
        f"ipaddress:IPv{version}Interface": addresses.map(ipaddress.ip_interface),
    }


OF_ROW = {
    "builtins:int": st.integers(2**64, 2**200),
    "builtins:float": st.floats(),
    "builtins:complex": st.complex_numbers(),
    "builtins:str": st.text(st.characters(codec=None, min_codepoint=0xD7F0, max_codepoint=0xD810)),
    "builtins:bytes": st.binary(),
    "builtins:tuple": LISTS.map(tuple),
    "builtins:frozenset": LISTS.map(frozenset),
    "builtins:range": st.builds(range, st.integers(), st.integers(), st.integers(1)),
    "builtins:slice": st.builds(slice, KEYS, KEYS),
    "builtins:list": LISTS,
    "builtins:dict": DICTS,
    "builtins:set": LISTS.map(set),
    "builtins:bytearray": st.binary().map(bytearray),
    "builtins:memoryview": st.binary(min_size=2).map(lambda data: memoryview(data)[1:]),
    "builtins:dict_keys": DICTS.map(dict.keys),
    "builtins:dict_values": DICTS.map(dict.values),
    "builtins:dict_items": DICTS.map(dict.items),
    "builtins:mappingproxy": DICTS.map(types.MappingProxyType),
    "builtins:traceback": st.just(types.TracebackType(None, sys._getframe(), 0, 1)),
    "types:GenericAlias": st.just(dict[str, list[int]]),
    "types:UnionType": st.just(int | None),
    "array:array": st.lists(st.integers(0, 255)).map(lambda items: array.array("h", items)),
    "collections:OrderedDict": DICTS.map(collections.OrderedDict),
    "collections:Counter": LISTS.map(collections.Counter),
    "collections:defaultdict": DICTS.map(lambda items: collections.defaultdict(list, items)),
    "collections:deque": st.builds(collections.deque, LISTS, st.none() | st.integers(0, 9)),
    "datetime:date": st.dates(),
    "datetime:time": st.times(timezones=st.none() | ZONES),
    "datetime:datetime": st.builds(dt.datetime.combine, st.dates(), st.times(timezones=ZONES)),
    "datetime:timedelta": st.timedeltas(),
    "datetime:timezone": ZONES | st.just(dt.UTC),
    "datetime:tzinfo": st.builds(dt.tzinfo),
    "zoneinfo:ZoneInfo": st.sampled_from(["UTC", "Asia/Tokyo"]).map(zoneinfo.ZoneInfo),
    "time:struct_time": st.integers(0, 10**9).map(time.gmtime),
    "decimal:Decimal": st.decimals(),
    "fractions:Fraction": st.fractions(),
    "pathlib:PosixPath": NAMES.map(pathlib.PosixPath),
    "pathlib:PurePosixPath": NAMES.map(pathlib.PurePosixPath),
    "pathlib:PureWindowsPath": NAMES.map(pathlib.PureWindowsPath),
    "py:path.local": NAMES.map(LocalPath),
    "uuid:UUID": st.uuids(),
    **_of_addresses(4),
    **_of_addresses(6),
    "re:Pattern": st.builds(re.compile, NAMES, st.sampled_from([0, re.I, re.M | re.S])),
    "logging:Logger": NAMES.map(logging.getLogger),
    "logging:RootLogger": st.just(logging.root),
    "dataclasses:Field": st.just(dataclasses.fields(Item)[0]),
    "inspect:Parameter": st.builds(inspect.Parameter, st.just("a"), st.just(1), default=KEYS),
    "inspect:Signature": st.just(inspect.signature(lambda a, /, *b, c=1: None)),
    "numpy:ndarray": ARRAYS | ARRAYS.map(np.transpose) | LISTS.map(lambda x: np.array(x, object)),
    "numpy:matrix": TABLES.map(_matrix),
    "numpy.ma:MaskedArray": TABLES.map(np.ma.masked_invalid),
    "numpy:generic": npst.scalar_dtypes().flatmap(npst.from_dtype),
    "numpy:dtype": DTYPES,
}
VALUES = st.recursive(
    st.one_of(*OF_ROW.values()),
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(KEYS, inner),
    max_leaves=6,
)
OBJECTS = st.sampled_from(
    [
        lambda: [Row([1]), Pair(1, [2]), Colour.RED, Item(), Zone(), Item, len, iter([]), ...],
        lambda: [Refused(1), OSError(2, "no", "file"), StopIteration(1), SyntaxError("a")],
        lambda: [UnicodeDecodeError("a", b"b", 0, 1, "c"), ExceptionGroup("a", [KeyError()])],
        lambda: [table := np.ones((2, 2)), table[0], table.T, pair := (1, 2), pair],
    ]
).map(lambda make: make())
_WORDS = (
    "tuple value again new view copy record object class yours named exception <f8 |O T".split()
)
STRAYS = st.recursive(
    st.sampled_from([*_WORDS, *OF_ROW, "builtins:eval", "os:system", "builtins:type", "__del__"])
    | st.integers(-2, 12)
    | st.integers(-(2**63), 2**63)
    | KEYS.filter(lambda key: type(key) is not int),
    lambda inner: st.lists(inner, max_size=4),
    max_leaves=5,
)


def _no_answer(*operands, **options):
    raise ConnectionError


def written(value, trusted=False):
    """As a student's side would send it, or the course's."""
    return Packer(Ledger(Task(0, trusted=trusted), _no_answer, set())).pack([value])


def read(payload):
    """As a catalog's side would read it."""
    task = Task(0, trusted=True, suite=Suite({}, (), permits=None))
    return Unpacker(Ledger(task, _no_answer, set())).unpack(payload)


@st.composite
def near_misses(draw):
    """A good message, with a few of its nodes replaced, dropped or repeated."""
    tree = msgspec.msgpack.decode(written(draw(VALUES | OBJECTS)))
    for _ in range(draw(st.integers(1, 3))):
        lists = [tree]
        for each in lists:
            lists += [node for node in each if type(node) is list and node]
        parent = draw(st.sampled_from(lists))
        if parent:
            at = draw(st.integers(0, len(parent) - 1))
            changes = [[draw(STRAYS)], [draw(STRAYS)], [], [parent[at]] * 2]
            parent[at : at + 1] = draw(st.sampled_from(changes))
    return msgspec.msgpack.encode(tree)
