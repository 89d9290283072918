import pytest
from roots import bisect, root_of_two


def test_bisect():
    assert bisect(lambda x: x**3 - 8, 0, 5) == pytest.approx(2)


def test_root_of_two():
    assert root_of_two == pytest.approx(2**0.5)
