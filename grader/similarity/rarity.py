"""How much each fingerprint says, by how few of the class have it."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

LARGEST_RING = 10
"""What this many share is never taken for common, however small the class."""

# A small class is taken to have this many more members, who have nothing in common.
_UNSEEN = 10


def groups_of(count: int, links: Iterable[tuple[int, int]]) -> list[int]:
    """For each of `count` things, the first that it is linked to, directly or not."""
    leaders = list(range(count))

    def leader(index: int) -> int:
        while leaders[index] != index:
            leaders[index] = leaders[leaders[index]]
            index = leaders[index]
        return index

    for one, other in links:
        low, high = sorted((leader(one), leader(other)))
        leaders[high] = low
    return [leader(index) for index in range(count)]


def holders(held: Sequence[Integers], groups: Sequence[int], size: int) -> Integers:
    """For each of `size` fingerprints, how many groups have it."""
    members: dict[int, list[Integers]] = {}
    for group, own in zip(groups, held, strict=True):
        members.setdefault(group, []).append(own)
    counts = np.zeros(size, np.int64)
    for theirs in members.values():
        counts[np.concatenate(theirs)] += 1  # NumPy adds once for an index that is repeated.
    return counts


def rarity(counts: Integers, class_size: int) -> Floats:
    """1 for what only two have, falling to 0 for what half the class has."""
    everyone = class_size + _UNSEEN
    surprise = np.log(everyone / np.maximum(counts - 1, 1)) / np.log(everyone)
    common = max(class_size / 2, 1.5 * LARGEST_RING)
    fading: Floats = np.clip((common - counts) / (common - LARGEST_RING), 0, 1)
    return np.asarray(surprise * fading)
