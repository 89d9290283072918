"""The report: the one record of a grade, of which every format and page is a rendering.

Stored reports must stay readable, so a new field needs a default and none is ever removed.
"""

from collections.abc import Iterable
from dataclasses import astuple, dataclass, field, replace
from enum import StrEnum
from pathlib import PurePosixPath
from typing import Literal, Self

from grader.course.manifests import Visibility
from grader.course.model import PUBLIC_FOLDER
from grader.sandbox.host.outcomes import Verdict
from grader.sandbox.protocol.messages import MatrixRole, Slip
from grader.submission.static_analysis import Violation

Suspicion = Literal["suspected", "unknown", "clear"]


class Status(StrEnum):
    PASS = "PASS"
    FAIL = "FAIL"
    NOT_STARTED = "NOT_STARTED"
    BLOCKED = "BLOCKED"
    INVALID = "INVALID"
    ERROR = "ERROR"

    @property
    def exit_code(self) -> int:
        return _EXIT_CODES[self]


_EXIT_CODES = {
    Status.PASS: 0,
    Status.FAIL: 1,
    Status.NOT_STARTED: 2,
    Status.BLOCKED: 3,
    Status.INVALID: 4,
    Status.ERROR: 5,
}


@dataclass(frozen=True)
class Location:
    """A line of the student's code. `file` is a name without its folders."""

    file: str
    line: int
    cell: int | None = None
    """In a notebook, whose lines count from each cell's start."""


def locations_of(frames: Iterable[tuple[str, int]]) -> list[Location]:
    """These (path, line) pairs, without the ones in the course's public files."""
    return [
        Location(PurePosixPath(path).name, line)
        for path, line in frames
        if not path.startswith(PUBLIC_FOLDER)
    ]


@dataclass(frozen=True)
class Matrix:
    """A small matrix of a failure, for a page to draw."""

    role: MatrixRole
    name: str
    rows: list[list[float | str]]
    """JSON has no numbers that are not finite, so those are "nan", "inf" and "-inf"."""


@dataclass(frozen=True)
class Table:
    """The first rows and columns of a data frame."""

    role: MatrixRole
    name: str
    rows: list[list[str]]
    """The first has the names of the columns, and each begins with its label."""


@dataclass(frozen=True, kw_only=True)
class Failure:
    """What went wrong, and on what."""

    message: str = ""
    description: str = ""
    """The test's."""
    function: str = ""
    """The student's function whose call failed, such as `Account.deposit`."""
    calls: list[str] = field(default_factory=list)
    """The student's functions that `code` calls."""
    uses: list[str] = field(default_factory=list)
    """Those that they call in turn."""
    raised: str = ""
    """The class of the exception that the student's code raised."""
    slip: Slip = ""
    code: str = ""
    expected: str = ""
    actual: str = ""
    diff: str = ""
    """Of long values. A line that begins with - is expected, and one with + is actual."""
    traceback: str = ""
    printed: str = ""
    file: str | None = None
    line: int | None = None
    cell: int | None = None
    locations: list[Location] = field(default_factory=list)
    """Every line that the failure names. `file` and `line` are the first: the innermost frame."""
    matrices: list[Matrix] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    symptoms: list[str] = field(default_factory=list)
    """The catalog's short names for what is wrong, by which failures are grouped."""

    def at(self, locations: list[Location]) -> Self:
        file, line, cell = astuple(locations[0]) if locations else (None, None, None)
        return replace(self, file=file, line=line, cell=cell, locations=locations)


@dataclass(frozen=True)
class CaseResult:
    name: str
    verdict: Verdict


@dataclass(frozen=True, kw_only=True)
class TestResult(Failure):
    name: str
    kinds: list[str]
    verdict: Verdict
    seconds: float
    points: float = 1
    extended: bool = False
    cases: list[CaseResult] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Those of the report's notes that came up in this test."""
    shared: bool = False
    """It ran in the student's container, so its verdict could be forged."""
    partial_points: float = 0
    """What it awards although it did not pass."""
    visibility: Visibility = "visible"
    informs: bool = False
    """It compares with the reference on generated inputs, and counts for nothing."""


@dataclass(frozen=True)
class Figure:
    """One that the student's code drew."""

    test: str
    """Empty if that was at import."""
    png: str
    """In Base64."""
    earlier_tests: tuple[str, ...] = ()
    """Those that drew on it before, and whose inputs it may therefore show."""


@dataclass(frozen=True, kw_only=True)
class Finding(Failure):
    """One thing to mend, with the tests that it accounts for."""

    title: str
    hint: str = ""
    mutant: str | None = None
    tests: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Diagnosis:
    id: str
    verdict: Suspicion
    title: str
    hint: str
    passes: list[str] = field(default_factory=list)
    """Failed tests that a suspected mutant itself passes, which its mistake cannot explain."""


@dataclass(frozen=True)
class Blocker:
    module: str
    reason: Literal["missing", "failing"]


@dataclass(frozen=True)
class Dependency:
    module: str
    file: str
    source: Literal["sent", "stored", "reference", "none"]
    detail: str = ""
    """Which stored submission was used, or why the file that was sent was not."""
    closed: bool = False
    """Its policy lets only a submission to the module itself be judged, and no file sent along."""


@dataclass(frozen=True)
class MutantResult:
    id: str
    verdict: Literal["killed", "survived"]
    killed_by: list[str]
    nudge: str = ""


@dataclass(frozen=True)
class SetAside:
    name: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class MutationScore:
    score: float
    killed: int
    total: int
    mutants: list[MutantResult]
    tests: list[str] = field(default_factory=list)
    """The student's tests that were not set aside."""
    set_aside: list[SetAside] = field(default_factory=list)
    message: str = ""


@dataclass(frozen=True, kw_only=True)
class Report:
    schema: int = 1
    module: str
    status: Status
    score: float = 0.0
    assisted: bool = False
    seed: int
    runtime: str
    course_version: str
    message: str = ""
    file: str | None = None
    line: int | None = None
    """For INVALID, where the cause is. For BLOCKED, where the student's dependency fails."""
    cell: int | None = None
    blocked_on: list[Blocker] = field(default_factory=list)
    dependencies: list[Dependency] = field(default_factory=list)
    violations: list[Violation] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    tests: list[TestResult] = field(default_factory=list)
    skipped: list[SetAside] = field(default_factory=list)
    """The tests that the catalog skips or expects to fail. They carry no points."""
    mutants: list[Diagnosis] = field(default_factory=list)
    mutation: MutationScore | None = None
    notes: list[str] = field(default_factory=list)
    printed_at_import: str = ""
    figures: list[Figure] = field(default_factory=list)
    line_to_look_at: Location | None = None
    """One small edit there makes every visible test pass. It is sought after the verdict."""
    hidden_tests: int = 0
    """How many tests this reader is not shown. Status and score then leave them out."""

    @property
    def locations(self) -> list[Location]:
        return [Location(self.file, self.line, self.cell)] if self.file and self.line else []

    @property
    def counting_tests(self) -> list[TestResult]:
        return [test for test in self.tests if not test.informs]

    def failed_with(self, finding: Finding) -> list[str]:
        """Its tests that count."""
        informing = {test.name for test in self.tests if test.informs}
        return [name for name in finding.tests if name not in informing]

    @property
    def needs(self) -> str:
        return " and ".join(blocker.module for blocker in self.blocked_on)
