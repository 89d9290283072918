from search import search


def test_between_two_items():
    assert search(4, [1, 5, 9]) == 1


def test_after_the_last():
    assert search(40, [1, 5, 9]) == 3
