"""Ordinary Python of many kinds, for the catalogs beside it."""

import abc
import asyncio
import contextlib
import csv
import dataclasses
import datetime
import decimal
import enum
import functools
import inspect
import json
import logging
import math
import os
import random
import sys
import threading
import time
import typing
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

log = logging.getLogger("solution")
LIMIT = 3
EMPTY = "nothing here"
PRIMES = [2, 3, 5]
SETTINGS = {"unit": "m"}


def echo(value):
    return value


def rebuilt(value):
    """Not the argument itself, so the value is written out again."""
    return [value]


def describe(value):
    return type(value).__name__, repr(value)


def apply(function, *args, **kwargs):
    return function(*args, **kwargs)


def call_method(target, name, *args):
    return getattr(target, name)(*args)


def same(one, other):
    return one is other


def grid(n):
    return [[0] * n] * n


def first_row(array):
    return array[0]


def fail(error):
    raise error


def parse(text):
    return json.loads(text)


def over_limit(n):
    return n > LIMIT


def largest_prime():
    return PRIMES[-1]


def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)


def depth(n):
    return depth(n - 1) + 1 if n else 0


def area(width: float, height: float = 1) -> float:
    """The area of a rectangle.

    >>> area(2, 3)
    6
    """
    return width * height


class Refused(ValueError):
    def __init__(self, amount, reason="too much"):
        super().__init__(f"{amount} is {reason}")
        self.amount = amount


class Overdrawn(Refused):
    def __str__(self):
        return "overdrawn"


def withdraw(amount):
    try:
        return {1: 1}[amount]
    except KeyError as error:
        raise (Overdrawn if amount > 99 else Refused)(amount) from error


class Light(enum.Enum):
    RED = 1
    GREEN = 2

    def following(self):
        return Light(3 - self.value)


class Level(enum.IntEnum):
    LOW = 1


class Point(typing.NamedTuple):
    x: int
    y: int = 0


@dataclasses.dataclass(frozen=True, order=True)
class Book:
    title: str
    tags: tuple = ()


class Row(list):
    def total(self):
        return sum(self)


@functools.total_ordering
class vector:
    """A lower-case class with slots."""

    __slots__ = ("x", "y")
    made = 0

    def __init__(self, x, y):
        self.x, self.y = x, y
        vector.made += 1

    def __repr__(self):
        return f"vector({self.x}, {self.y})"

    def __eq__(self, other):
        return tuple(self) == tuple(other) if isinstance(other, vector) else NotImplemented

    def __lt__(self, other):
        return abs(self) < abs(other)

    def __hash__(self):
        return hash((self.x, self.y))

    def __iter__(self):
        return iter((self.x, self.y))

    def __abs__(self):
        return math.hypot(self.x, self.y)

    def __mul__(self, n):
        return vector(self.x * n, self.y * n)

    __rmul__ = __mul__

    def __format__(self, spec):
        return f"<{self.x:{spec}}>"

    @classmethod
    def zero(cls):
        return cls(0, 0)

    @property
    def length(self):
        return abs(self)


class Bag:
    def __init__(self, items=None):
        self._items = [] if items is None else items

    def __len__(self):
        return len(self._items)

    def __getitem__(self, index):
        return self._items[index]

    def __setitem__(self, index, item):
        self._items[index] = item

    def __contains__(self, item):
        return item in self._items

    def add(self, item):
        self._items.append(item)
        return self

    def items(self):
        return self._items


class Shape(abc.ABC):
    kinds = []

    def __init_subclass__(cls):
        cls.kinds.append(cls.__name__)

    def __init__(self, name):
        self.name = name

    @abc.abstractmethod
    def area(self): ...

    def _unit(self):
        return "m"

    def label(self):
        return f"{self.name}: {self.area()} {self._unit()}"


class Square(Shape):
    def area(self):
        return 4


class Positive:
    def __set_name__(self, owner, name):
        self.name = name

    def __get__(self, instance, owner):
        return instance.__dict__[self.name]

    def __set__(self, instance, value):
        if value <= 0:
            raise ValueError(value)
        instance.__dict__[self.name] = value


def running_total():
    total = 0
    while (n := (yield total)) is not None:
        total += n
    return total


@contextlib.contextmanager
def ignoring(kind, events):
    events.append("in")
    with contextlib.suppress(kind):
        yield events
    events.append("out")


def counted(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        wrapper.calls += 1
        bound = inspect.signature(function).bind(*args, **kwargs)
        bound.apply_defaults()
        return function(*bound.args, **bound.kwargs)

    wrapper.calls = 0
    return wrapper


def fields_of(record):
    return dataclasses.asdict(record)


def reverse(node):
    before = None
    while node:
        node.next, before, node = before, node, node.next
    return before


async def later(value, source=None):
    await asyncio.sleep(0.001)
    return await source(value) if source else value


async def ticks(n):
    for tick in range(n):
        yield await later(tick)


def in_threads(function, items):
    with ThreadPoolExecutor(3) as pool:
        return list(pool.map(function, items))


class Account:
    def __init__(self):
        self.balance, self._lock = 0, threading.Lock()

    def deposit(self, amount):
        with self._lock:
            self.balance += amount


def greet():
    name = input("Name? ")
    print("Hello,", name)
    print("done", file=sys.stderr)


def grumble():
    warnings.warn("old", DeprecationWarning, stacklevel=1)
    log.info("at %s", 3)


def root(x):
    return math.sqrt(x)


def roll():
    return random.randint(1, 10**9), np.random.randint(10**9)


def surroundings():
    return os.environ.get("UNIT"), sys.argv[1:], str(decimal.Decimal(1) / 3), time.time()


def today():
    return datetime.date.today()


def load(name):
    return __import__(name)


def read(path):
    with open(path) as file:
        return file.read()


def write_rows(path, rows):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows(rows)


def remove(path):
    os.remove(path)


def leave(code):
    sys.exit(code)
