import enum

import numpy as np


def double(x):
    return x + 2


def is_even(n):
    return n % 4 == 0


def unique(items):
    for each in list(items):
        if items.count(each) > 1:
            items.remove(each)
    return list(items)


def sort_in_place(items):
    sorted(items)


def last(items):
    return items[len(items)]


def mean(values):
    return sum(values) / (len(values) + 1)


def gram(a):
    return a @ a.T


def split(a):
    return np.tril(a), np.triu(a)


def encode(text):
    return text[:0:-1]


def decode(text):
    return text[::-1]


def apply(function, items):
    return [function(each) for each in items[1:]]


def pair(a, b):
    return [a, b]


def area(width, height=1):
    print(width * height)


def perimiter(width, height):
    return 2 * (width + height)


def greet():
    print(f"Hello {input()}")


def poem(lines):
    return "".join(f"line {n}\n" for n in range(lines) if n != 20)


def total(items):
    result = sum(items)  # noqa: F841
    return resutl


def countdown(n):
    while n != 0:
        n -= 2


def half(n):
    n / 2


_names = []


def register(name):
    _names.extend(name)


def registered():
    return len(_names)


class Colour(enum.Enum):
    RED = 1
    GREEN = 2


def other(colour):
    return colour


class Stack:
    def __init__(self):
        self._items = []

    def push(self, item):
        self._items.append(item)

    def pop(self):
        return self._items.pop(0)

    def items(self):
        return self._items

    def __len__(self):
        return len(self._items)


class Vector:
    def __init__(self, x):
        self.x = x

    def __add__(self, other):
        return Vector(self.x - other.x)

    def __eq__(self, other):
        return self.x == other.x

    def __repr__(self):
        return f"Vector({self.x})"
