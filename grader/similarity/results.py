"""What a comparison finds. Works are named by their ids. All of it can be stored with msgspec."""

from dataclasses import dataclass, field
from typing import Literal

Identical = Literal["", "files", "code cells"]


@dataclass(frozen=True)
class Region:
    file: str
    first_line: int
    last_line: int
    match: int
    """From 1. Regions of the two works that correspond have the same number."""
    rare_lines: list[int] = field(default_factory=list)
    """The matching lines that few others have."""
    common_lines: list[int] = field(default_factory=list)
    """The rest of them. A region's other lines are comments, the stub's and the like."""


@dataclass(frozen=True)
class SharedMistake:
    """Tests that both works fail with the same wrong answer or exception."""

    tests: list[str]
    others: int
    """How many other works do so too."""


@dataclass(frozen=True)
class Pair:
    first: str
    """Always a current work."""
    second: str
    similarity: float
    """From 0 to 1. High only if much of both works matches, and the match is rare in the class."""
    stands_out: bool = False
    """It is far above what is typical of the class."""
    others: int = 0
    """No rare line is in more other works than this."""
    first_regions: list[Region] = field(default_factory=list)
    second_regions: list[Region] = field(default_factory=list)
    mistakes: list[SharedMistake] = field(default_factory=list)
    identical: Identical = ""
    """What has the same text in both, with its names and comments."""
    has_the_one_solution: bool = False
    """Both are mostly the solution that nearly all of the class has."""


@dataclass(frozen=True)
class Comparison:
    pairs: list[Pair] = field(default_factory=list)
    """Closest first."""
    more_pairs: int = 0
    """How many were cut from the end of the list."""
    compared: int = 0
    graded: int = 0
    """How many of those came with their mistakes."""
    typical: float | None = None
    """The median similarity of a work to its closest match. None in a very small class."""
    too_short: bool = False
    """Honest solutions to this task are alike."""
    not_compared: dict[str, str] = field(default_factory=dict)
    """Each with the reason."""
    partly_read: dict[str, str] = field(default_factory=dict)
    """Each with what was left out of it."""
    all_common: list[str] = field(default_factory=list)
    """Works with hardly any code but what much of the class has, so no pair can show a copy."""
    with_one_solution: int = 0
    """If nearly all of the class has one solution, how many current works are mostly that."""
