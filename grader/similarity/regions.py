"""Finds the lines of two works that match, and which of them correspond."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from grader.similarity.fingerprints import Fingerprints
from grader.similarity.rarity import Floats, Integers, groups_of
from grader.similarity.results import Region

_MATCHED_SHARE = 0.5
_LEAST_WEIGHT = 3
_LEAST_COMMON_PIECES = 10


@dataclass(frozen=True)
class Side:
    found: Fingerprints
    numbers: Integers
    """The fingerprints that are not the stub's, as the comparison numbers them."""
    places: Integers
    """The index of each one's place."""


def regions(one: Side, other: Side, weights: Floats) -> tuple[list[Region], list[Region]]:
    """A match is a function with the function that is closest to it."""
    sides = one, other
    keys = [[(s, p.file, p.function) for p in side.found.places] for s, side in enumerate(sides)]
    functions = {key: n for n, key in enumerate(dict.fromkeys(keys[0] + keys[1]))}
    of_place = [np.array([functions[key] for key in each]) for each in keys]
    shared, here, there = np.intersect1d(one.numbers, other.numbers, return_indices=True)
    ends = of_place[0][one.places[here]] * len(functions) + of_place[1][other.places[there]]
    links, which = np.unique(ends, return_inverse=True)
    strengths = np.bincount(which, weights[shared])
    linked: set[int] = set()
    chosen = []
    sizes = np.bincount(which)
    for link in np.lexsort((-sizes, -strengths * (strengths >= _LEAST_WEIGHT))):
        both = divmod(int(links[link]), len(functions))
        if (strengths[link] >= _LEAST_WEIGHT and not linked.issuperset(both)) or (
            sizes[link] >= _LEAST_COMMON_PIECES and linked.isdisjoint(both)
        ):
            linked.update(both)
            chosen.append(both)
    matches = np.array(groups_of(len(functions), chosen))
    runs = [_runs(side, shared, matches[of_place[s]]) for s, side in enumerate(sides)]
    theirs = {region.match for region in runs[1]}
    order = dict.fromkeys(region.match for region in runs[0] if region.match in theirs)
    numbers = {match: number for number, match in enumerate(order, 1)}
    first, second = (
        [replace(region, match=numbers[region.match]) for region in each if region.match in numbers]
        for each in runs
    )
    return first, second


def others_by_line(
    side: Side,
    found: list[Region],
    shared: Integers,
    others: Integers,
    by_text: Callable[[str, int], int | None],
) -> list[dict[int, int]]:
    """For each region's matching lines, how many others have the text, or what matches in it.

    `others` says how many have each of the `shared` fingerprints.
    """
    is_shared = np.isin(side.numbers, shared)
    counts = others[np.searchsorted(shared, side.numbers[is_shared])]
    fewest: dict[int, int] = {}
    for index, count in zip(side.places[is_shared].tolist(), counts.tolist(), strict=True):
        fewest[index] = min(count, fewest.get(index, count))
    lines: dict[tuple[str, int], int] = {}
    for index, count in fewest.items():
        place = side.found.places[index]
        for number in range(place.first_line, place.last_line + 1):
            if (written := by_text(place.file, number)) is not None:
                lines[place.file, number] = max(count, written)
    return [
        {n: lines[r.file, n] for n in range(r.first_line, r.last_line + 1) if (r.file, n) in lines}
        for r in found
    ]


def _runs(side: Side, shared: Integers, matches: Integers) -> list[Region]:
    size = len(side.found.places)
    is_shared = np.isin(side.numbers, shared)
    own = np.bincount(side.places, minlength=size)
    matched = np.bincount(side.places, is_shared, size)
    runs: list[list[int]] = []
    for index in np.flatnonzero(matched >= _MATCHED_SHARE * own).tolist():
        if runs and runs[-1][-1] == index - 1 and side.found.adjoins[index]:
            runs[-1].append(index)
        else:
            runs.append([index])
    found = []
    for run in runs:
        # Lines of the stub may join a region, but do not begin or end one.
        if places := [side.found.places[index] for index in run if own[index]]:
            last = max(place.last_line for place in places)
            found.append(Region(places[0].file, places[0].first_line, last, int(matches[run[0]])))
    return found
