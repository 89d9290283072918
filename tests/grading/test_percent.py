from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from grader.grading.percent import percent, rounded_percent
from grader.grading.report import MutationScore
from grader.grading.scoring import missed_bar
from tests.support.toy import WORDS


@pytest.mark.parametrize(
    ("share", "text"),
    [
        (0, "0%"),
        (1e-9, "0.01%"),
        (0.29, "29%"),
        (22 / 24, "91.67%"),
        (0.99999, "99.99%"),
        (1, "100%"),
    ],
)
def test_a_share_is_written_to_the_hundredth(share, text):
    assert percent(share) == text


@given(st.floats(0, 1), st.floats(0.001, 1))
def test_rounding_never_crosses_a_bar(share, bar):
    assert (rounded_percent(share, bar) < rounded_percent(bar)) >= (share < bar)
    assert (rounded_percent(share, bar) >= rounded_percent(bar)) >= (share >= bar)


def test_a_missed_bar_looks_missed():
    mutation = structs.replace(WORDS.manifest.mutation, bar=0.67, required=())
    module = replace(WORDS, manifest=structs.replace(WORDS.manifest, mutation=mutation))
    score = MutationScore(score=2 / 3, killed=2, total=3, mutants=[])
    assert missed_bar(module, score) == "Your tests kill 66.67% of the mutants. The bar is 67%."
