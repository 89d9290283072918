from cart import total


def test_empty():
    assert total([]) == 0


def test_two_kinds():
    assert total([(100, 2), (50, 1)]) == 300
