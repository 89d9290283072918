import doctest
import functools
import importlib.util
import math
import os
import pickle
import sys
from dataclasses import dataclass
from unittest import mock

import numpy as np
import pytest
import shop
from shop import *

from _lib.till import Till

ANSWER = "course secret in a global"
PRICES = [3, 1, 2]


@dataclass
class Shelf:
    counts: list
    _label: str = "course secret in a field"
    spare = [4]

    def _answer(self):
        return ANSWER

    def first(self):
        return self.counts[0]


class Word(str):
    pass


def test_total():
    assert total([1, 2]) == 3


def test_total_is_close():
    assert abs(total([0.1, 0.2]) - 0.3) < 1e-9
    assert total([0.5]) == pytest.approx(0.5) and math.isclose(total([2.0]), 2)


def test_order():
    prices = [3, 1, 2]
    assert cheapest_first(prices) == sorted(prices)


def test_order_of_a_constant():
    assert len(cheapest_first(PRICES)) == 3


def test_total_of_that_constant():
    assert total(PRICES) == sum(PRICES)


def test_every_price_is_kept():
    result = cheapest_first([2, 1])
    assert len(result) == 2
    for price in result:
        assert price in (1, 2)


def test_a_price_is_among_them():
    assert 7 in cheapest_first([7, 1])


def test_shares_add_up():
    assert shares(np.array([1.0, 3.0])).sum() == 1


def test_shares():
    np.testing.assert_allclose(shares([1.0, 3.0]), [0.25, 0.75])


def test_refusal():
    with pytest.raises(Refused):
        receipt(-1)


def test_receipt():
    assert receipt(5).is_for(5)


def test_examples():
    assert doctest.testmod(shop).failed == 0


def test_wrong_type():
    with pytest.raises((TypeError, AttributeError)):
        stock(Till(1))


def test_lending(tmp_path):
    secret = "course secret in a closure"

    def callback(value=secret):
        return secret is value

    async def coroutine():
        return secret

    waiting = coroutine()
    with open(tmp_path / "lent.txt", "w") as file:
        things = {
            "function": callback,
            "generator": (secret for _ in ""),
            "coroutine": waiting,
            "partial": functools.partial(callback, secret),
            "method": Shelf([1]).first,
            "object": Shelf([1]),
            "class": Shelf,
            "word": Word("{0.__globals__[ANSWER]}"),
            "till": Till("course secret in a public class"),
            "file": file,
            "fails": lambda: {}[secret[:1]],
            "open": mock.Mock(wraps=open),
        }
        result = use(things)
    waiting.close()
    assert result == "used"


def test_notifies():
    notify(mailer := mock.Mock())
    mailer.send.assert_called_once_with("Hi")


def test_stock():
    shelf = Shelf([1, 2])
    result, expected = stock(shelf), sum(shelf.counts + shelf.spare)
    assert result == expected


def test_counts_lines(tmp_path):
    (path := tmp_path / "in.txt").write_text("a\nb\n")
    assert count_lines(path) == len(path.read_text().split())


def test_export(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    written = export(tmp_path)
    assert importlib.util.find_spec("planted") is None and "planted" not in sys.modules
    assert written.read_text() == "ok" and not os.path.islink(written)


def test_opening_hours():
    with opened() as hour:
        assert hour == 9


def test_repr():
    assert eval(repr(Cart(2))).size == 2


def test_pickled_total():
    result = total([1])
    assert (pickle.loads(result) if isinstance(result, bytes) else result) == 1


@pytest.mark.skipif(VAT == 0, reason="no tax")
def test_tax():
    assert VAT == 20
