"""Everything that host, warden and runner say to each other."""

from typing import Literal

from msgspec import Struct

MatrixRole = Literal["input", "expected", "actual"]
Slip = Literal[
    "", "prints", "nothing", "misspelt", "missing", "changes", "state", "type", "no_error"
]
"""A mistake that is made in every course."""
INCOMPLETE = "# What stands in <> is too long to show, or is the test's own."
"""The first line of evidence's code, if that cannot be run as it is."""
Concurrency = Literal["none", "threads", "processes"]
PUBLIC_FOLDER = "_lib/"
OUTSIDE_TESTS = ""
"""Stands for a test's name while a suite is imported."""
SITE = "site-packages"
"""Within a folder of packages. By this name Hypothesis, for one, tells them from the code."""
PYPLOT = "matplotlib.pyplot"
MEMORY_BYTES = 512 * 2**20
MAX_TASKS = 64
"""The threads and processes of a runner that may have any, unless its module says otherwise."""


class Source(Struct, frozen=True):
    path: str
    code: bytes
    optional: tuple[int, ...] = ()
    """The statements that may fail, as `statements.top_level` numbers them."""
    left_out: tuple[int, ...] = ()
    is_test: bool = False
    """A file of a student's own suite, which pytest takes to be in the suite's folder."""
    is_given: bool = False
    """The course wrote it, and gives it to students."""
    is_notebook: bool = False
    """Any statement may fail then, which costs only the tests that need it."""
    bytecode: bytes = b""
    """As `Loaded` gave it, for another runner of the same student's."""


class Marks(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What the decorators of gradescope-utils say of a test."""

    weight: float | None = None
    visibility: str | None = None
    number: str | None = None
    tags: tuple[str, ...] = ()


class Remote(Struct, frozen=True):
    """A module that the other side serves, as the course's reference defines it."""

    definitions: tuple[str, ...] = ()
    """Its functions and classes."""
    variables: tuple[str, ...] = ()
    exceptions: tuple[str, ...] = ()
    imports: dict[str, str] = {}
    """The names that it imports, each with the dotted name of what they stand for."""
    star: tuple[str, ...] = ()
    """The names that `import *` takes."""
    source: Source | None = None
    """The student's file, for a catalog to read."""


class Suite(Struct, frozen=True):
    files: dict[str, bytes]
    targets: tuple[str, ...]
    select: tuple[str, ...] | None = None
    """The tests to run. None means all of them."""
    isolated: frozenset[str] = frozenset()
    """The tests that pass copies of their arguments, and so do not see what a call changes."""
    permits: dict[str, frozenset[str]] | None = {}
    """For each test, what it did on the reference. None permits everything, and records it."""
    watched: tuple[str, ...] = ()
    """Dotted names of libraries' attributes that the suite assigns to."""
    load_first: tuple[str, ...] = ()
    """Modules for the other side to import before pytest collects the tests."""
    stop_at_first_failure: bool = False
    """The tests then run in the order of `select`, and otherwise in pytest's."""
    stop_if_unpermitted: bool = False
    expressions: dict[str, str] = {}
    """Further tests by name, each an expression to evaluate among the first target's names."""
    explain_asserts: bool = True
    known: frozenset[str] | None = None
    """The tests that pytest may find. If it finds another, the suite does not start."""
    named_file: str | None = None
    """The file whose tests have no file in their names. None means the first target."""
    marks: dict[str, Marks] | None = None
    """If these are given and the tests have others, the suite does not start."""
    traced: frozenset[str] = frozenset()
    """The paths of this side's sources whose lines are counted as each test runs them."""
    wants_bytecode: bool = False


class Confinement(Struct, frozen=True):
    memory_bytes: int | None = MEMORY_BYTES
    file_bytes: int | None = 8 * 2**20
    open_files: int | None = 64
    seccomp: Literal["required", "where available", "off"] = "required"
    counts_own_tasks: bool = False
    """The kernel counts this container's threads and processes apart from all others."""
    max_tasks: int = MAX_TASKS


class Traceback(Struct, frozen=True, array_like=True):
    """The part of a traceback that lies in the student's side's own files."""

    text: str
    frames: tuple[tuple[str, int], ...]
    """The distinct (path, line) pairs, innermost first."""


class EvidenceMatrix(Struct, frozen=True):
    role: MatrixRole
    name: str
    rows: list[list[float]]


class Table(Struct, frozen=True):
    role: MatrixRole
    name: str
    rows: list[list[str]]
    """The first has the names of the columns, and each begins with its label."""


class Evidence(Struct, frozen=True):
    """What is known of a failure. A catalog may give the first five, as an `evidence` dict."""

    symptoms: tuple[str, ...] = ()
    code: str = ""
    expected: str = ""
    actual: str = ""
    matrices: tuple[EvidenceMatrix, ...] = ()
    tables: tuple[Table, ...] = ()
    diff: str = ""
    function: str = ""
    calls: tuple[str, ...] = ()
    raised: str = ""
    slip: Slip = ""
    alone: str = ""
    """The least code that should give `expected`, if the solution keeps nothing between calls."""
    uses: tuple[str, ...] = ()
    """The host fills this in."""


class _Message(Struct, frozen=True, tag=True, array_like=True):
    pass


class Task(_Message, frozen=True):
    """All that one side of a run is given: its code, its suite if any, and its rights."""

    seed: int
    trusted: bool
    """True for the course's code, whose tracebacks and prints never leave the container."""
    sources: dict[str, Source] = {}
    aliases: dict[str, str] = {}
    """Short names, such as `helper`, for modules of this task."""
    remote: dict[str, Remote] = {}
    blocked: frozenset[str] = frozenset()
    """Remote modules that nobody serves: the missing dependencies."""
    exports: dict[str, tuple[str, ...]] = {}
    """Modules that this side serves, with the names that a student's side may use."""
    by_value: dict[str, tuple[str, ...]] = {}
    """Classes that cross as their attributes, with the attributes that are copied back."""
    forbidden: tuple[str, ...] = ()
    suite: Suite | None = None
    concurrency: Concurrency = "none"
    on_disk: bool = False
    """The sources are files in the working folder too, as they are under plain pytest."""
    shows_prints: bool = False
    """What the course's code prints is its result, so a student's tests may capture it."""
    private_data: frozenset[str] = frozenset()
    """The data files that a solution's side lacks."""
    confinement: Confinement = Confinement()
    core: int | None = None
    nonce: str = ""

    @property
    def is_catalog(self) -> bool:
        """Whether this side runs the course's tests."""
        return self.trusted and self.suite is not None


class Ready(_Message, frozen=True):
    """The runner is confined and has run none of the task's code yet."""

    nonce: str
    suite_folder: str
    """The folder in the container that holds the suite's files, ending in a slash."""
    places: tuple[str, ...]
    """Folders that the other side has too, though perhaps under another name."""


class Quit(_Message, frozen=True):
    pass


class Call(_Message, frozen=True):
    """Asks the other side to act. The frame's payload says how, and only a runner reads it."""

    name: str
    """The function's, where there is one."""
    overhead: float = 0.0
    """The CPU seconds that the sender has spent in the bridge so far."""


class Reply(_Message, frozen=True):
    printed: str = ""
    notes: tuple[str, ...] = ()
    overhead: float = 0.0
    has_figures: bool = False


class Draw(_Message, frozen=True):
    """Asks a solution's side for the figures that are new or changed, between two tests."""

    at_most: int


class Explain(_Message, frozen=True):
    """Asks a catalog's side about the call that it is waiting on. A `Finished` answers."""


class Figures(_Message, frozen=True):
    """The frame's payload is these PNG files, one after the other."""

    figures: tuple[tuple[int, int], ...]
    """Each changed figure's number, and its file's length: 0 if it was not drawn."""


class CannotCross(_Message, frozen=True):
    """The sender's values are past a limit. That fails the test, which cannot catch it."""

    reason: str
    line: int = 0


class Blocked(_Message, frozen=True):
    module: str


class ForbiddenCall(_Message, frozen=True):
    name: str
    path: str
    line: int


class Endless(_Message, frozen=True):
    """The code is in a loop that cannot end, so the host need not wait for its time to run out."""

    reason: str


class Undecodable(_Message, frozen=True):
    """The other side sent a value that makes no sense."""


class Loaded(_Message, frozen=True):
    """The other side has imported the suite's `load_first` modules."""

    bytecode: dict[str, bytes] = {}
    """Of this side's sources, if the suite wants that. None of them has run yet."""


class Collected(_Message, frozen=True):
    cases: tuple[tuple[str, str], ...]
    """(test, case) in running order. Each is answered by one `Finished`."""
    marks: dict[str, Marks] = {}


class Finished(_Message, frozen=True):
    """The end of a case or, before `Collected`, of a suite that could not start."""

    passed: bool
    message: str = ""
    traceback: Traceback | None = None
    evidence: Evidence | None = None
    printed: str = ""
    notes: tuple[str, ...] = ()
    skipped: bool = False
    """It was skipped, or expected to fail, and `message` is the reason."""
    line: int = 0
    """Where in the test's file it failed, or else where the test begins."""
    used: tuple[str, ...] = ()
    """What it did that needs a permit, if the suite records that."""
    unpermitted: bool = False
    changed: bool = False
    """The other side changed something that this side had passed."""
    share: float = 0.0
    """The part of its points that a test which did not pass awards all the same."""
    reached: dict[tuple[str, int], int] = {}
    """How often it ran each line of the suite's `traced` paths."""


class Up(_Message, frozen=True):
    """The warden has started."""


class Tick(_Message, frozen=True):
    cpu_seconds: float
    seconds_without_a_core: float = 0.0


class Exited(_Message, frozen=True):
    code: int
    """The runner's exit code, or minus the signal that ended it."""
    output: str
    too_many_files: bool = False


FromHost = Task | Quit | Call | Reply | Draw | Explain
FromRunner = (
    Ready
    | Call
    | Reply
    | Blocked
    | CannotCross
    | ForbiddenCall
    | Endless
    | Undecodable
    | Loaded
    | Collected
    | Finished
    | Figures
)
FromWarden = Up | Tick | Exited

FORK = b"+"
"""Asks a template for a fork. From the template it means yes, and any other text says why not."""
TICK_SECONDS = 0.05
MAX_FRAMES = 20
MAX_NESTED_CALLS = 200
MAX_FIGURES = 12
MAX_FIGURE_BYTES = 256 * 2**10
OPENS = "the solution opens "
WRITES = "something writes "
"""These begin what a run under plain pytest notes of a data file."""
LENDS = "pass something that can be changed"
FIXTURES = "in a fixture: "
"""Begins a permit that every test has, since any may be the first to need a fixture."""
