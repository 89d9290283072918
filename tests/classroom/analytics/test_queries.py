import pytest

from tests.benchmarks.pages import measure


@pytest.mark.exhaustive
def test_no_page_makes_more_queries_for_a_larger_class(pool):
    counts = {page: [n for _, n in both] for page, both in measure(4, 16, repeats=1).items()}
    assert {page: both for page, both in counts.items() if not 0 < both[0] == both[1]} == {}
