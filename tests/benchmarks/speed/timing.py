"""Taking turns, and printing each contender's times as ratios."""

import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass


@dataclass
class Contender:
    name: str
    seconds: Callable[[], float]
    """Does the work once, and leaves the machine at rest."""
    every: int = 1
    """A slow one sits out the rounds between."""


def timed(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def two_at_a_time(work, count):
    """The seconds for each of `count` runs."""
    with ThreadPoolExecutor(2) as threads:
        return timed(lambda: list(threads.map(lambda _: work(), range(count)))) / count


def take_turns(contenders, rounds):
    """Each contender's times. The first round warms them up, and does not count."""
    times = {each.name: [] for each in contenders}
    for each in contenders:
        each.seconds()
    for number in range(rounds):
        for each in contenders:
            if number % each.every == 0:
                times[each.name].append(each.seconds())
    return times


def compare(title, base, contenders, rounds, unit=" B"):
    times = take_turns([base, *contenders], rounds)
    usual = statistics.median(times.pop(base.name))
    print(f"{title} ({base.name}: {usual:.3f} s)")
    for name, seconds in times.items():
        median, slow = statistics.median(seconds), sorted(seconds)[(len(seconds) * 95 - 1) // 100]
        tail = "95th percentile" if len(seconds) >= 20 else "longest"
        print(
            f"  {name:9} median {median / usual:.2f}{unit}, {tail} {slow / usual:.2f}{unit} "
            f"({median:.3f} s, {len(seconds)} rounds)"
        )


def compare_rates(title, base, contenders, rounds):
    """Each round's ratio is taken by itself, since a machine's speed drifts over minutes."""
    times = take_turns([base, *contenders], rounds)
    usual = times[base.name]
    print(f"{title} ({base.name}: {1 / statistics.median(usual):.1f} a second)")
    for each in contenders:
        seconds = times[each.name]
        ratios = sorted(b / a for a, b in zip(seconds, usual[:: each.every], strict=True))
        median = statistics.median(ratios)
        print(
            f"  {each.name:9} {median:.2f}x the rate, or {1 / median:.2f} of the time "
            f"({1 / statistics.median(seconds):.1f} a second; {len(ratios)} rounds, "
            f"from {ratios[0]:.2f}x to {ratios[-1]:.2f}x)"
        )
