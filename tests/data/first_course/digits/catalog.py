from solution import *


def test_digit_sum():
    for n, expected in [(123, 6), (9875, 29), (1000, 1), (10, 1)]:
        assert digit_sum(n) == expected


def test_one_digit():
    assert digit_sum(0) == 0
    assert digit_sum(7) == 7


def test_primes():
    assert all(is_prime(n) for n in (2, 3, 5, 13, 97))


def test_squares():
    assert not is_prime(4)
    assert not is_prime(9)
    assert not is_prime(49)


def test_below_two():
    for n in (1, 0, -7):
        assert is_prime(n) is False


def test_primes_below_30():
    assert [n for n in range(2, 30) if is_prime(n)] == [2, 3, 5, 7, 11, 13, 17, 19, 23, 29]


def test_binary():
    assert to_binary(5) == "101"
    assert to_binary(6) == "110"
    assert to_binary(64) == "1000000"


def test_binary_of_zero_and_one():
    assert to_binary(0) == "0"
    assert to_binary(1) == "1"
