"""Finds each work's likely partners with a fixed amount of work, so that time grows in step."""

from collections.abc import Iterator, Sequence

import numpy as np

from grader.similarity.rarity import LARGEST_RING, Floats, Integers

_LOOKUPS = 20_000
_PARTNERS = 2 * LARGEST_RING
_WORKS_OF_A_PARTNER = 3


def candidates(
    held: Sequence[Integers], weights: Floats, owners: Sequence[int]
) -> Iterator[tuple[int, int]]:
    """Each work with those that have most of its rarest fingerprints."""
    everything = np.concatenate(held)
    works = np.repeat(np.arange(len(held)), [len(own) for own in held])
    works = works[np.argsort(everything, kind="stable")]
    counts = np.bincount(everything, minlength=len(weights))
    starts = np.cumsum(counts) - counts
    sizes = np.sqrt([weights[own].sum() + 1 for own in held])
    for index, own in enumerate(held):
        rare = own[(counts[own] > 1) & (weights[own] > 0)]
        rare = rare[np.argsort(counts[rare], kind="stable")]
        rare = rare[np.cumsum(counts[rare]) <= _LOOKUPS]
        lengths = counts[rare]
        offsets = np.repeat(starts[rare] - (np.cumsum(lengths) - lengths), lengths)
        others, which = np.unique(works[offsets + np.arange(len(offsets))], return_inverse=True)
        shared = np.bincount(which, np.repeat(weights[rare], lengths)) / sizes[others]
        taken = {owners[index]: _WORKS_OF_A_PARTNER}
        for other in others[np.argsort(-shared, kind="stable")].tolist():
            if (count := taken.get(owners[other], 0)) < _WORKS_OF_A_PARTNER:
                taken[owners[other]] = count + 1
                yield index, other
            if len(taken) > _PARTNERS:
                break
