"""The one way in which a share is written as a percentage, or as points."""

import math


def percent(share: float, bar: float = 1) -> str:
    return f"{rounded_percent(share, bar):g}%"


def rounded_percent(share: float, bar: float = 1) -> float:
    """To the nearest hundredth, but never up to a `bar` that is missed, nor down to nothing."""
    hundredths = round(10_000 * share)
    if share < bar:
        hundredths = min(hundredths, round(10_000 * bar) - 1)
    return max(hundredths, 1 if share > 0 else 0) / 100


def signed_percent(share: float) -> float:
    """For a running total, which deductions may take below 0."""
    return math.copysign(rounded_percent(abs(share)), share)


def points(share: float, out_of: float) -> str:
    return f"{rounded_points(share, out_of):.10g} of {out_of:.10g} point{'s' * (out_of != 1)}"


def rounded_points(share: float, out_of: float) -> float:
    """To the nearest hundredth, but never up to full points that are missed."""
    earned = round(share * out_of, 2)
    if share < 1 and earned >= out_of:
        earned = max(0, round(out_of - 0.01, 2))
    return earned
