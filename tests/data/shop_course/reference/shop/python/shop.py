import contextlib

import numpy as np

from _lib.till import Receipt

VAT = 20


class Refused(ValueError):
    pass


class Cart:
    def __init__(self, size=0):
        self.size = size

    def __repr__(self):
        return f"Cart({self.size})"


def total(prices):
    return sum(prices)


def cheapest_first(prices):
    return sorted(prices)


def shares(prices):
    return np.divide(prices, np.sum(prices))


def receipt(amount):
    if amount < 0:
        raise Refused(amount)
    return Receipt(amount)


def use(thing):
    return "used"


def notify(mailer):
    mailer.send("Hi")


def count_lines(path):
    with open(path) as file:
        return len(file.readlines())


def export(folder):
    (folder / "out.txt").write_text("ok")
    return folder / "out.txt"


def stock(shelf):
    return sum(shelf.counts) + sum(shelf.spare)


@contextlib.contextmanager
def opened():
    yield 9
