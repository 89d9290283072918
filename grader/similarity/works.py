"""What is compared. All of it can be stored with msgspec."""

from dataclasses import dataclass, field
from typing import Literal

from grader.grading.feedback.signatures import failures, signature
from grader.grading.report import Report
from grader.grading.results import exception_of
from grader.sandbox.host.outcomes import Verdict

Origin = Literal["current", "earlier", "known"]
"""This class, an earlier term, or a solution that is in circulation."""

# Work that is not written, or not under its name, fails alike wherever it comes from.
_UNWRITTEN = ("NotImplementedError", "ImportError", "ModuleNotFoundError")


@dataclass(frozen=True)
class Code:
    files: dict[str, str] = field(default_factory=dict)
    """Each file's text. A notebook's is the script of its cells."""
    problem: str = ""
    """Why there are no files, or why some are missing."""


@dataclass(frozen=True)
class Work:
    id: str
    name: str
    """What pages call it."""
    code: Code
    owners: frozenset[str] = frozenset()
    """Works that share an owner are never a pair, and count once towards what is common."""
    origin: Origin = "current"
    """Every pair has a current work."""
    mistakes: dict[str, str] | None = None
    """From `mistakes_in`. None if it was not graded."""


@dataclass(frozen=True)
class Task:
    stubs: dict[str, str]
    """The text of each file that students start from or are given."""
    graded: frozenset[str] = frozenset()
    """The names that a solution must define."""


def mistakes_in(report: Report) -> dict[str, str]:
    """A digest of each wrong answer or exception, by its test's name."""
    return signature(
        test
        for test in (*failures(report), *failures(report, informing=True))
        if test.verdict == Verdict.FAILED and exception_of(test) not in _UNWRITTEN
    )
