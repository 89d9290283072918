"""The documents in a comparison's rows. None has an id, a name or the name of a student's file."""

from dataclasses import dataclass, field, replace
from typing import Self

import msgspec

from grader.grading.cache import digest
from grader.similarity import results
from grader.similarity.results import Pair, Region
from grader.similarity.works import Code, Work

REFERENCE = "reference"


@dataclass(frozen=True)
class Totals:
    found: results.Comparison = field(default_factory=results.Comparison)
    """Without its pairs, and without the ids of works."""
    students: int = 0
    without_work: int = 0
    unsigned: int = 0
    has_reference: bool = True
    """False if it had no code that could be compared."""
    known: list[int] = field(default_factory=list)
    known_not_compared: list[int] = field(default_factory=list)
    known_in_part: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Match:
    pair: Pair
    """A region's file is its place among the work's files."""
    code: str
    """A digest of the text that the regions' lines are in."""

    @classmethod
    def of(cls, pair: Pair, first: Code, second: Code) -> Self:
        def numbered(regions: list[Region], code: Code) -> list[Region]:
            return [replace(each, file=str(list(code.files).index(each.file))) for each in regions]

        regions = numbered(pair.first_regions, first), numbered(pair.second_regions, second)
        bare = replace(
            pair, first="", second="", first_regions=regions[0], second_regions=regions[1]
        )
        return cls(bare, _digest(first, second))

    def fits(self, first: Code, second: Code) -> bool:
        """A new version of the course may have another reference, or take other files."""
        return self.code == _digest(first, second)

    def between(self, first: Work, second: Work) -> Pair:
        def named(regions: list[Region], work: Work) -> list[Region]:
            return [replace(each, file=list(work.code.files)[int(each.file)]) for each in regions]

        return replace(
            self.pair,
            first=first.id,
            second=second.id,
            first_regions=named(self.pair.first_regions, first),
            second_regions=named(self.pair.second_regions, second),
        )


def as_text(document: Totals | Match | Code) -> str:
    return msgspec.json.encode(document).decode()


def _digest(*codes: Code) -> str:
    return digest([list(code.files.values()) for code in codes])
