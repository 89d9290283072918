"""Everything that host, warden and runner say to each other."""

from typing import Literal

from msgspec import Struct

Action = Literal["load", "call", "each", "read"]
MatrixRole = Literal["input", "expected", "actual"]
PUBLIC_FOLDER = "_lib/"


class Source(Struct, frozen=True):
    path: str
    code: bytes
    optional: tuple[int, ...] = ()
    """The statements that may fail, as `statements.top_level` numbers them."""
    left_out: tuple[int, ...] = ()
    is_test: bool = False
    """A file of a student's own suite, which pytest takes to be in the suite's folder."""


class Suite(Struct, frozen=True):
    files: dict[str, bytes]
    targets: tuple[str, ...]
    select: tuple[str, ...] | None = None
    """The tests to run, in order. None means all of them."""
    copy_back: tuple[str, ...] | None = None
    """The tests that see what a call did to their arrays. None means all of them."""
    load_first: tuple[str, ...] = ()
    """Modules for the other side to import before pytest collects the tests."""
    stop_at_first_failure: bool = False
    expressions: dict[str, str] = {}
    """Further tests by name, each an expression to evaluate among the first target's names."""
    explain_asserts: bool = True
    known: frozenset[str] | None = None
    """The tests that pytest may find. If it finds another, the suite does not start."""


class Confinement(Struct, frozen=True):
    memory_bytes: int | None = 512 * 2**20
    file_bytes: int | None = 8 * 2**20
    open_files: int | None = 64
    seccomp: Literal["required", "where available", "off"] = "required"


class Traceback(Struct, frozen=True, array_like=True):
    """The part of a traceback that lies in the student's side's own files."""

    text: str
    frames: tuple[tuple[str, int], ...]
    """The distinct (path, line) pairs, innermost first."""


class EvidenceMatrix(Struct, frozen=True):
    role: MatrixRole
    name: str
    rows: list[list[float]]


class Evidence(Struct, frozen=True):
    """What a catalog attaches to a failure, as the exception's `evidence` dict."""

    symptoms: tuple[str, ...] = ()
    code: str = ""
    expected: str = ""
    actual: str = ""
    matrices: tuple[EvidenceMatrix, ...] = ()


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
    remote: dict[str, tuple[str, ...]] = {}
    """Modules that the other side serves, with their functions."""
    constants: dict[str, tuple[str, ...]] = {}
    """Remote modules' constants, which are fetched each time that they are read."""
    exceptions: dict[str, dict[str, str]] = {}
    """Remote modules' own exception classes, each with its base."""
    blocked: frozenset[str] = frozenset()
    """Remote modules that nobody serves: the missing dependencies."""
    exports: dict[str, tuple[str, ...]] = {}
    """Modules that this side serves, with the names that the other side may use."""
    by_value: dict[str, tuple[str, ...]] = {}
    """Classes that cross as their attributes, with the attributes that are copied back."""
    forbidden: tuple[str, ...] = ()
    suite: Suite | None = None
    keeps_runner: bool = False
    """The next task gets the same runner. Only for a course's suite that has no other side."""
    confinement: Confinement = Confinement()
    core: int | None = None
    nonce: str = ""


class Ready(_Message, frozen=True):
    """The runner is confined and has run none of the task's code yet."""

    nonce: str
    suite_folder: str
    """The folder in the container that holds the suite's files, ending in a slash."""


class Quit(_Message, frozen=True):
    pass


class Call(_Message, frozen=True):
    action: Action
    target: str | int
    """A module's name, or a handle's number."""
    name: str
    arguments: bytes
    copy_back: bool
    test_number: int
    """Handles expire when this changes."""


class Raised(Struct, frozen=True, array_like=True):
    builtin: str
    message: str
    traceback: Traceback | None
    listed: tuple[str, str] | None = None
    """The module and name of the exception's nearest class that a manifest lists."""


class Reply(_Message, frozen=True):
    result: bytes
    raised: Raised | None = None
    printed: str = ""
    notes: tuple[str, ...] = ()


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


class Collected(_Message, frozen=True):
    cases: tuple[tuple[str, str], ...]
    """(test, case) in running order. Each is answered by one `Finished`."""


class Finished(_Message, frozen=True):
    """The end of a case or, before `Collected`, of a suite that could not start."""

    passed: bool
    message: str = ""
    traceback: Traceback | None = None
    evidence: Evidence | None = None
    printed: str = ""
    notes: tuple[str, ...] = ()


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


FromHost = Task | Quit | Call | Reply
FromRunner = (
    Ready
    | Call
    | Reply
    | Blocked
    | ForbiddenCall
    | Endless
    | Undecodable
    | Loaded
    | Collected
    | Finished
)
FromWarden = Up | Tick | Exited

TICK_SECONDS = 0.05
MAX_FRAMES = 20
