from solution import search


def test_middle():
    assert search(7, [1, 5, 10]) == 2
    assert search(3, (1, 5, 10)) == 1


def test_before_all():
    assert search(-5, (1, 5, 10)) == 0


def test_after_all():
    assert search(42, (-5, 1, 3, 5, 7, 10)) == 6


def test_equal_item():
    """An equal item is not passed."""
    assert search(5, (1, 5, 10)) == 1
    assert search(10, [1, 5, 10]) == 2
    assert search(1, [1, 5, 10]) == 0


def test_repeats():
    assert search(2, [1, 2, 2, 2, 3]) == 1


def test_empty():
    assert search(100, []) == 0
    assert search(-100, ()) == 0


def test_one_item():
    assert search(0.5, [1]) == 0
    assert search(1.5, [1]) == 1


def test_keeps_the_list():
    seq = [1, 5, 10]
    search(7, seq)
    assert seq == [1, 5, 10]
