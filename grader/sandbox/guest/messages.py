"""Everything that host, warden and worker say to each other."""

from typing import Literal

from msgspec import Struct

Action = Literal["load", "call", "each", "read"]


class Source(Struct, frozen=True):
    path: str
    code: bytes
    demo_imports: tuple[int, ...] = ()
    """Lines whose import may fail, because only a demo needs it."""


class Suite(Struct, frozen=True):
    files: dict[str, bytes]
    targets: tuple[str, ...]
    select: tuple[str, ...] | None = None
    """The tests to run, in order. None is all of them."""
    copy_back: tuple[str, ...] | None = None
    """The tests that see what a call did to their arrays. None is all of them."""
    load_first: tuple[str, ...] = ()
    stop_at_first_failure: bool = False
    probes: dict[str, str] = {}
    """Further tests, by name: expressions to evaluate among the first target's names."""
    explain_asserts: bool = True
    known: frozenset[str] | None = None
    """If pytest finds any other test, the suite does not start."""


class Confinement(Struct, frozen=True):
    memory_bytes: int | None = 512 * 2**20
    file_bytes: int | None = 8 * 2**20
    open_files: int | None = 64
    seccomp: Literal["required", "where available", "off"] = "required"


class Evidence(Struct, frozen=True):
    """What a catalog attaches to a failure, as the exception's `evidence` dict."""

    symptoms: tuple[str, ...] = ()
    code: str = ""
    expected: str = ""
    actual: str = ""


class _Message(Struct, frozen=True, tag=True, array_like=True):
    pass


class Job(_Message, frozen=True):
    seed: int
    trusted: bool
    """Course code, whose tracebacks and prints stay inside."""
    sources: dict[str, Source] = {}
    aliases: dict[str, str] = {}
    """Short names, such as `helper`, for modules of this job."""
    remote: dict[str, tuple[str, ...]] = {}
    """Modules that the other side serves, with their functions."""
    constants: dict[str, tuple[str, ...]] = {}
    """Of remote modules. They are read each time that they are asked for."""
    exceptions: dict[str, dict[str, str]] = {}
    """Remote modules' own exception classes, each with its base."""
    blocked: frozenset[str] = frozenset()
    """Those remote modules that nobody serves."""
    exports: dict[str, tuple[str, ...]] = {}
    by_value: dict[str, tuple[str, ...]] = {}
    """Classes that cross as their attributes, with the attributes that are copied back."""
    forbidden: tuple[str, ...] = ()
    suite: Suite | None = None
    stays: bool = False
    """Its worker takes the next job too. Only for the course's suites, with no other side."""
    confinement: Confinement = Confinement()
    core: int | None = None
    nonce: str = ""


class Ready(_Message, frozen=True):
    """The worker is confined and has run none of the job's code yet."""

    nonce: str


class Quit(_Message, frozen=True):
    pass


class Call(_Message, frozen=True):
    action: Action
    target: str | int
    """A module's name, or a handle's number."""
    name: str
    arguments: bytes
    copy_back: bool
    epoch: int
    """Counts tests. Handles expire when it changes."""


class Raised(Struct, frozen=True, array_like=True):
    builtin: str
    message: str
    traceback: str
    listed: tuple[str, str] | None = None
    """The module and name of its nearest class that a manifest lists."""


class Reply(_Message, frozen=True):
    result: bytes
    raised: Raised | None = None
    printed: str = ""
    notes: tuple[str, ...] = ()


class Blocked(_Message, frozen=True):
    module: str


class Tripped(_Message, frozen=True):
    name: str
    path: str
    line: int


class Undecodable(_Message, frozen=True):
    """The other side sent a value that makes no sense."""


class Loaded(_Message, frozen=True):
    pass


class Collected(_Message, frozen=True):
    cases: tuple[tuple[str, str], ...]
    """(test, case) in running order. Each is answered by one `Finished`."""


class Finished(_Message, frozen=True):
    """The end of a case or, before `Collected`, of a suite that could not start."""

    passed: bool
    message: str = ""
    traceback: str = ""
    evidence: Evidence | None = None
    printed: str = ""
    notes: tuple[str, ...] = ()


class Up(_Message, frozen=True):
    pass


class Tick(_Message, frozen=True):
    cpu_seconds: float


class Exited(_Message, frozen=True):
    code: int
    """Negative for a signal."""
    output: str
    too_many_files: bool = False


FromHost = Job | Quit | Call | Reply
FromWorker = Ready | Call | Reply | Blocked | Tripped | Undecodable | Loaded | Collected | Finished
FromWarden = Up | Tick | Exited

TICK_SECONDS = 0.05
