from rv_contract import IMPORTS, check_normal, check_refuses, check_zero_uniform, draws

from _lib.checks import run_seed
from _lib.pcg32 import PCG32


def test_first_draws_of_seed_zero():
    """Seed 0 gives the numbers in the brief."""
    check_normal(0, 4)


def test_matches_box_muller():
    """Even counts agree with Box-Muller, draw by draw."""
    check_normal(run_seed(), 2, 6, 100)


def test_odd_count_keeps_no_spare():
    """An odd count drops its last sine, and the next call starts a new pair."""
    check_normal(run_seed(), 1, 1, 3, 2, 7)


def test_uniform_may_be_zero():
    """A generator with nothing but uniform() is enough, and it may give 0."""
    check_zero_uniform()


def test_no_draws_and_negative_counts():
    """n = 0 gives an empty array; a negative n raises ValueError."""
    check_normal(run_seed(), 0)
    check_refuses(-1)
    check_refuses(-4)


def test_mean_and_variance():
    """2,000 draws have a mean near 0 and a variance near 1."""
    x = draws(PCG32(1), 2000, f"{IMPORTS}x = normal(PCG32(1), 2000)")
    mean, variance = float(x.mean()), float(x.var())
    assert abs(mean) < 0.1, f"The mean of 2,000 draws is {mean:.3g} (allowed -0.1 to 0.1)."
    assert abs(variance - 1) < 0.15, f"Their variance is {variance:.3g} (allowed 0.85 to 1.15)."
