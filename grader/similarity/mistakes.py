"""The evidence that text cannot give: two works that are wrong in the same rare way."""

import itertools
from collections.abc import Iterator, Sequence

from grader.similarity.rarity import LARGEST_RING
from grader.similarity.results import SharedMistake
from grader.similarity.works import Work

_RARE_SHARE = 0.1


class RareMistakes:
    def __init__(self, works: Sequence[Work], owners: Sequence[int]) -> None:
        self._works = works
        makers: dict[tuple[str, str], dict[int, int]] = {}
        for index, work in enumerate(works):
            for mistake in (work.mistakes or {}).items():
                makers.setdefault(mistake, {})[owners[index]] = index
        graded = {owners[n] for n, work in enumerate(works) if work.mistakes is not None}
        most = min(LARGEST_RING, max(3, _RARE_SHARE * len(graded)))
        self._rare = {key: made for key, made in makers.items() if 1 < len(made) <= most}

    def pairs(self) -> Iterator[tuple[int, int]]:
        for makers in self._rare.values():
            yield from itertools.combinations(makers.values(), 2)

    def shared_by(self, one: int, other: int) -> list[SharedMistake]:
        """Rarest first."""
        ours, theirs = (self._works[index].mistakes or {} for index in (one, other))
        tests: dict[int, list[str]] = {}
        for test, answer in ours.items():
            if theirs.get(test) == answer and (makers := self._rare.get((test, answer))):
                tests.setdefault(len(makers) - 2, []).append(test)
        return [SharedMistake(tests[others], others) for others in sorted(tests)]
