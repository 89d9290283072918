"""Finds the lines of two works that match, and which of them correspond."""

from dataclasses import dataclass, replace

import numpy as np

from grader.similarity.fingerprints import Fingerprints
from grader.similarity.rarity import Floats, Integers, groups_of
from grader.similarity.results import Region

_MATCHED_SHARE = 0.5
_LEAST_WEIGHT = 3


@dataclass(frozen=True)
class Side:
    found: Fingerprints
    numbers: Integers
    """The fingerprints that are not the stub's, as the comparison numbers them."""
    places: Integers
    """The index of each one's place."""


def regions(one: Side, other: Side, weights: Floats) -> tuple[list[Region], list[Region]]:
    """A match is a function with the function that is likest it."""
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
    for link in np.argsort(-strengths, kind="stable"):
        both = divmod(int(links[link]), len(functions))
        if strengths[link] >= _LEAST_WEIGHT and not linked.issuperset(both):
            linked.update(both)
            chosen.append(both)
    matches = np.array(groups_of(len(functions), chosen))
    runs = [_runs(side, shared, weights, matches[of_place[s]]) for s, side in enumerate(sides)]
    theirs = {region.match for region in runs[1]}
    order = dict.fromkeys(region.match for region in runs[0] if region.match in theirs)
    numbers = {match: number for number, match in enumerate(order, 1)}
    first, second = (
        [replace(region, match=numbers[region.match]) for region in each if region.match in numbers]
        for each in runs
    )
    return first, second


def _runs(side: Side, shared: Integers, weights: Floats, matches: Integers) -> list[Region]:
    size = len(side.found.places)
    is_shared = np.isin(side.numbers, shared)
    own = np.bincount(side.places, minlength=size)
    matched = np.bincount(side.places, is_shared, size)
    weight = np.bincount(side.places, is_shared * weights[side.numbers], size)
    runs: list[list[int]] = []
    for index in np.flatnonzero(matched >= _MATCHED_SHARE * own).tolist():
        if runs and runs[-1][-1] == index - 1 and side.found.adjoins[index]:
            runs[-1].append(index)
        else:
            runs.append([index])
    found = []
    for run in runs:
        # Lines of the stub may join a region, but do not begin or end one.
        if weight[run].sum() > 0:
            places = [side.found.places[index] for index in run if own[index]]
            last = max(place.last_line for place in places)
            found.append(Region(places[0].file, places[0].first_line, last, int(matches[run[0]])))
    return found
