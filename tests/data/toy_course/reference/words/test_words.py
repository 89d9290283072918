import numpy as np
import pytest
from toy.words import Tally, apply, count, echo


class Doubler:
    _answer = "course secret in a catalog"
    factor = 2

    def times(self, x):
        return self.factor * x

    def __call__(self, x):
        return apply(self.times, x)


@pytest.mark.parametrize(("text", "expected"), [("", 0), ("one", 1), ("a b", 2)])
def test_count(text, expected):
    assert count(text) == expected


def test_refusal():
    with pytest.raises(TypeError):
        count(None)


def test_callback():
    assert apply(lambda x: x + 1, 1) == 2


def test_object_with_nested_calls():
    assert apply(Doubler(), 21) == 42


def test_echo():
    A = np.arange(6, dtype=np.float32).reshape(2, 3).T
    B = echo(A)
    assert (B.dtype, B.flags.f_contiguous) == (A.dtype, True)
    assert np.allclose(A, B)
    assert all(map(lambda value: echo(value) == value, [(1, [2.5, None]), {"a": b"b"}, 2**80]))


def test_argument_is_kept():
    A = np.ones(2)
    echo(A)
    assert A.tolist() == [1, 1]


class TestTally:
    def test_adds_up(self, sentence):
        tally = Tally()
        tally.add(sentence)
        tally.add("be")
        assert tally.total == 5
