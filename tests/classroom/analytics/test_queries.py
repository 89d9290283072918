import pytest

from tests.benchmarks.pages import in_own_processes


@pytest.mark.exhaustive
def test_no_page_makes_more_queries_for_a_larger_class(pool):
    small, large = (
        {page: queries for page, (_, queries) in found.items()}
        for found in in_own_processes(4, 16, repeats=1)
    )
    assert small == large and all(small.values())
