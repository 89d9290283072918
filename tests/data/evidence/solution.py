import enum

import numpy as np


def double(x):
    return 2 * x


def is_even(n):
    return n % 2 == 0


def unique(items):
    return list(dict.fromkeys(items))


def sort_in_place(items):
    items.sort()


def last(items):
    return items[-1] if items else None


def mean(values):
    if not values:
        raise ValueError("no values")
    return sum(values) / len(values)


def gram(a):
    return a.T @ a


def split(a):
    return np.tril(a), np.triu(a, 1)


def encode(text):
    return text[::-1]


def decode(text):
    return text[::-1]


def apply(function, items):
    return [function(each) for each in items]


def pair(a, b):
    return a, b


def area(width, height=1):
    return width * height


def perimeter(width, height):
    return 2 * (width + height)


def volume(side):
    return side**3


def greet():
    print(f"Hello, {input()}!")


def poem(lines):
    return "".join(f"line {n}\n" for n in range(lines))


def total(items):
    return sum(items)


def countdown(n):
    return list(range(n, 0, -1))


def half(n):
    return n / 2


_names = []


def register(name):
    _names.append(name)


def registered():
    return len(_names)


class Colour(enum.Enum):
    RED = 1
    GREEN = 2


def other(colour):
    return Colour.GREEN if colour is Colour.RED else Colour.RED


class Stack:
    def __init__(self):
        self._items = []

    def push(self, item):
        self._items.append(item)

    def pop(self):
        return self._items.pop()

    def items(self):
        return list(self._items)

    def __len__(self):
        return len(self._items)


class Vector:
    def __init__(self, x):
        self.x = x

    def __add__(self, other):
        return Vector(self.x + other.x)

    def __eq__(self, other):
        return self.x == other.x

    def __repr__(self):
        return f"Vector({self.x})"
