"""Ranks the pairs of a class by how much they share that few others have."""

import contextlib
import functools
import hashlib
import itertools
import math
import statistics
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from grader.errors import InvalidSubmissionError
from grader.similarity.candidates import candidates
from grader.similarity.fingerprints import Fingerprints, Stub, fingerprints, settled, stub_of
from grader.similarity.lines import Lines
from grader.similarity.mistakes import RareMistakes
from grader.similarity.rarity import LARGEST_RING, Floats, Integers, groups_of, holders, rarity
from grader.similarity.regions import Side, others_by_line, regions
from grader.similarity.results import Comparison, Identical, Pair
from grader.similarity.works import Task, Work
from grader.submission.file_names import is_notebook

MAX_PAIRS = 500

_LEAST_SIMILARITY = 0.1
# Weights are in fingerprints that only two works have. A line has about ten fingerprints.
_TELLING_WEIGHT = 30
_WHOLE_WEIGHT = 3
_MISTAKE_WEIGHT = 15
_MISTAKE_POWER = 0.8
_RING_SIMILARITY = 0.45
_SHORT_STATEMENTS = 15
_STANDS_OUT = 0.45
_ABOVE_THE_USUAL = 0.35
_FEWEST_FOR_TYPICAL = 8
_NEARLY_ALL = 0.75
_FEW = 0.25
_TELLING_LINES = 5

Scores = dict[tuple[int, int], float]


def compare(
    task: Task,
    works: Sequence[Work],
    most: int | None = MAX_PAIRS,
    progress: Callable[[int, int], None] = lambda done, total: None,
    about: frozenset[str] = frozenset(),
    shown: int | None = None,
) -> Comparison:
    """The `most` closest pairs. Each id must be unique, and the order of the works is no matter.

    `about` keeps only the pairs of one work or, if it has more ids, the pairs among those.
    Only the first `shown` pairs get their regions and `others`. None stands for all.
    """
    stub = stub_of(task)
    given = np.array(sorted(stub.hashes), np.int64)
    read: list[tuple[Work, Fingerprints]] = []
    not_compared: dict[str, str] = {}
    partly_read: dict[str, str] = {}
    for done, work in enumerate(sorted(works, key=lambda w: (w.origin != "current", w.id)), 1):
        try:
            found = fingerprints(work.code, stub)
        except InvalidSubmissionError as invalid:
            found = Fingerprints(left_out=str(invalid))
        problem = f"{work.code.problem} {found.left_out}".strip()
        if np.isin(found.hashes, given).all():
            not_compared[work.id] = problem or "It has no code beyond the stub."
        else:
            read.append((work, found))
            partly_read |= {work.id: problem} if problem else {}
        progress(done, len(works))
    result = (
        _Class(_settled(read, stub), given).comparison(most, about, shown) if read else Comparison()
    )
    return replace(result, not_compared=not_compared, partly_read=partly_read)


def _settled(read: list[tuple[Work, Fingerprints]], stub: Stub) -> list[tuple[Work, Fingerprints]]:
    """Where a function is renamed and unused ones are added, the class shows which is which."""
    if not any(found.doubt for _, found in read):
        return read
    usual = Counter(each for _, found in read if not found.doubt for each in set(found.hashes))
    for index, (work, found) in enumerate(read):
        if found.doubt and usual:
            with contextlib.suppress(InvalidSubmissionError):
                read[index] = work, settled(work.code, stub, found.doubt, usual)
    return read


class _Class:
    def __init__(self, read: list[tuple[Work, Fingerprints]], given: Integers) -> None:
        self._works = [work for work, _ in read]
        hashes = [np.frombuffer(found.hashes, np.int64) for _, found in read]
        every = np.setdiff1d(np.concatenate(hashes), given)
        self._sides = []
        for (_, found), own in zip(read, hashes, strict=True):
            is_own = ~np.isin(own, given)
            places = np.array(found.owners, np.int64)[is_own]
            self._sides.append(Side(found, np.searchsorted(every, own[is_own]), places))
        self._held = [np.unique(side.numbers) for side in self._sides]
        firsts: dict[str, int] = {}
        self._links = [
            (firsts.setdefault(owner, index), index)
            for index, work in enumerate(self._works)
            for owner in work.owners
        ]
        # By the very set: Bo's teammates in two teams are not each other's.
        sets: dict[object, int] = {}
        self._owners = [sets.setdefault(w.owners or w.id, n) for n, w in enumerate(self._works)]
        self._voters = groups_of(len(read), self._links)
        self._counts = holders(self._held, self._voters, len(every))
        self._weights = rarity(self._counts, len(set(self._voters)))
        self._wholes = [hashlib.sha256(own.tobytes()).digest() for own in self._held]
        self._twins = Counter(whole for whole, _ in {*zip(self._wholes, self._voters, strict=True)})
        self._mistakes = RareMistakes(self._works, self._voters)
        self._current = [n for n, work in enumerate(self._works) if work.origin == "current"]
        self._of_one_solution = self._with_one_solution()
        self._few = max(1, int(_FEW * (len(set(self._voters)) - 2)))

    @functools.cached_property
    def _lines(self) -> Lines:
        return Lines(self._works, self._voters)

    def comparison(self, most: int | None, about: frozenset[str], shown: int | None) -> Comparison:
        found = [*candidates(self._held, self._weights, self._owners), *self._mistakes.pairs()]
        chosen = {index for index, work in enumerate(self._works) if work.id in about}
        found += itertools.combinations(chosen, 2)
        pairs = sorted({(min(pair), max(pair)) for pair in found if self._may_pair(*pair)})
        scores = self._scores(pairs, self._weights)
        if (weights := self._with_rings_as_one(scores)) is not None:
            scores = self._scores(pairs, weights)
        best: dict[frozenset[int], tuple[int, int]] = {}
        for pair in sorted(scores, key=lambda pair: -scores[pair]):
            is_alike = scores[pair] >= _LEAST_SIMILARITY or self._mistakes.shared_by(*pair)
            if chosen.issuperset(pair) or (is_alike and len(chosen & {*pair}) == len(about)):
                best.setdefault(frozenset(self._owners[index] for index in pair), pair)
        current = self._current
        lengths = [len(np.unique(self._sides[index].places)) for index in current]
        common = [self._works[index].id for index in current if self._is_common(index)]
        closest = self._closest(scores, current)
        # The lower quartile is honest work's even where half of the class has copied.
        usual = statistics.quantiles(closest)[0] if closest else 0
        # Up to twice the length, a task is short if it leaves most students no choices.
        are_alike = 2 * len(common) > len(current) or usual >= _STANDS_OUT
        enough = _SHORT_STATEMENTS * (2 if are_alike else 1)
        too_short = bool(current) and statistics.median(lengths) < enough
        bar = math.inf if too_short else max(_STANDS_OUT, usual + _ABOVE_THE_USUAL * (1 - usual))
        kept = list(best.values())[:most]
        listed = [self._pair(*pair, scores[pair], bar) for pair in kept]
        for index, pair in enumerate(kept[:shown]):
            listed[index] = self._explained(listed[index], *pair)
        return Comparison(
            listed,
            more_pairs=len(best) - len(kept),
            compared=len(self._works),
            graded=sum(work.mistakes is not None for work in self._works),
            typical=round(statistics.median(closest), 2) if closest else None,
            too_short=too_short,
            all_common=common,
            with_one_solution=len(self._of_one_solution.intersection(current)),
        )

    def _may_pair(self, one: int, other: int) -> bool:
        first, second = self._works[one], self._works[other]
        return "current" in (first.origin, second.origin) and not first.owners & second.owners

    def _shared(self, one: int, other: int) -> Integers:
        return np.intersect1d(self._held[one], self._held[other], assume_unique=True)

    def _scores(self, pairs: list[tuple[int, int]], weights: Floats) -> Scores:
        """The share of their weight that two works have in common, less if that is little."""
        totals = [weights[own].sum() for own in self._held]
        scores = {}
        for one, other in pairs:
            shared = self._shared(one, other)
            share = weights[shared].sum() / (math.sqrt(totals[one] * totals[other]) or 1)
            evidence = self._weights[shared].sum()
            if self._wholes[one] == self._wholes[other]:
                # Each line may be common where the whole program is rare.
                evidence *= 1 + _WHOLE_WEIGHT / max(1, self._twins[self._wholes[one]] - 1)
            if self._mistakes.shared_by(one, other):
                share, evidence = share**_MISTAKE_POWER, evidence + _MISTAKE_WEIGHT
            scores[one, other] = float(share * (1 - math.exp(-evidence / _TELLING_WEIGHT)))
        return scores

    def _with_rings_as_one(self, scores: Scores) -> Floats | None:
        """Or what a ring shares would weigh little beside each member's own disguise."""
        close = [pair for pair, score in scores.items() if score >= _RING_SIMILARITY]
        rings = groups_of(len(self._works), self._links + close)
        sizes = Counter(ring for ring, _ in set(zip(rings, self._voters, strict=True)))
        largest = min(LARGEST_RING, len(set(self._voters)) / 2)
        voters = [
            ring if sizes[ring] <= largest else voter
            for ring, voter in zip(rings, self._voters, strict=True)
        ]
        if voters == self._voters:
            return None
        return rarity(holders(self._held, voters, len(self._counts)), len(set(voters)))

    def _closest(self, scores: Scores, current: list[int]) -> list[float]:
        """Each work's highest similarity. Nothing if they are too few to say what is usual."""
        closest = dict.fromkeys(current, 0.0)
        for pair, score in scores.items():
            for index in filter(closest.__contains__, pair):
                closest[index] = max(closest[index], score)
        is_enough = len({self._voters[index] for index in current}) >= _FEWEST_FOR_TYPICAL
        return list(closest.values()) if is_enough else []

    def _is_common(self, index: int) -> bool:
        weights = self._weights[self._held[index]]
        return bool(weights.sum() < _TELLING_WEIGHT / 2 and np.median(weights) < 0.25)

    def _with_one_solution(self) -> set[int]:
        """The works that are mostly one solution, if nearly all of the class has it."""
        voters = [self._voters[index] for index in self._current]
        if (size := len(set(voters))) < _FEWEST_FOR_TYPICAL:
            return set()
        held = [self._held[index] for index in self._current]
        is_usual = holders(held, voters, len(self._counts)) > size / 2
        length = is_usual.sum()
        found = {
            index
            for index, own in enumerate(self._held)
            if is_usual[own].sum() >= _NEARLY_ALL * max(len(own), length)
        }
        having = {self._voters[index] for index in found.intersection(self._current)}
        return found if len(having) >= _NEARLY_ALL * size else set()

    def _pair(self, one: int, other: int, score: float, bar: float) -> Pair:
        first, second = self._works[one], self._works[other]
        pair = Pair(
            first.id,
            second.id,
            round(score, 3),
            score >= bar,
            mistakes=self._mistakes.shared_by(one, other),
            identical=_identical(first, second),
            has_the_one_solution=self._of_one_solution >= {one, other},
        )
        if pair.stands_out and pair.has_the_one_solution:
            # Where little else has weight, one shared line is enough for a high similarity.
            rare = sum(len(r.rare_lines) for r in self._explained(pair, one, other).first_regions)
            return replace(pair, stands_out=rare >= _TELLING_LINES)
        return pair

    def _explained(self, pair: Pair, one: int, other: int) -> Pair:
        shared = self._shared(one, other)
        others = self._counts[shared] - len({self._voters[one], self._voters[other]})
        both = regions(self._sides[one], self._sides[other], self._weights)
        most = 0
        for found, (work, partner) in zip(both, ((one, other), (other, one)), strict=True):
            by_text = functools.partial(self._lines.others, work, partner)
            counted = others_by_line(self._sides[work], found, shared, others, by_text)
            for index, lines in enumerate(counted):
                rare = [number for number, count in lines.items() if count <= self._few]
                common = [number for number, count in lines.items() if count > self._few]
                found[index] = replace(found[index], rare_lines=rare, common_lines=common)
                most = max([most, *(lines[number] for number in rare)])
        return replace(pair, others=most, first_regions=both[0], second_regions=both[1])


def _identical(first: Work, second: Work) -> Identical:
    ours, theirs = first.code, second.code
    if (
        ours.problem
        or theirs.problem
        or sorted(ours.files.values()) != sorted(theirs.files.values())
    ):
        return ""
    return "code cells" if any(map(is_notebook, [*ours.files, *theirs.files])) else "files"
