import solution


def test_neighbours():
    assert solution.remove_extras([1, 1, 1, 2, 3]) == [1, 2, 3]


def test_apart():
    assert solution.remove_extras([1, 5, 1, 1, 3, 2]) == [1, 5, 3, 2]


def test_order():
    """The first occurrence decides the place."""
    result = solution.remove_extras([3, 4, 5, 1, 3, 4])
    assert result == [3, 4, 5, 1]


def test_empty():
    assert solution.remove_extras([]) == []


def test_no_repeats():
    items = ["b", "a"]
    result = solution.remove_extras(items)
    assert result == ["b", "a"]
    assert result is not items


def test_argument_is_kept():
    items = [2, 2, 0, 0]
    solution.remove_extras(items)
    assert items == [2, 2, 0, 0]
