"""The TOML files that an author writes. docs/authoring.md describes each key."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Visibility = Literal["visible", "hidden", "after_due_date", "after_published"]
PythonFile = Annotated[str, Meta(pattern=r"^(\w+/)*\w+\.py$")]


class _Strict(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class CourseManifest(_Strict, frozen=True):
    title: str = "Course"
    extended_tests: bool = True
    by_value: dict[str, tuple[str, ...]] = {}
    milestones: dict[str, tuple[str, ...]] = {}
    packages: tuple[str, ...] = ()
    test_packages: tuple[str, ...] = ()
    kit: bool = False


class TestSettings(_Strict, frozen=True):
    kinds: tuple[str, ...] = ()
    points: Annotated[float, Meta(ge=0, le=1e6)] = 1
    extended: bool = False
    copy_back: bool = False
    visibility: Visibility = "visible"


class InputSettings(_Strict, frozen=True):
    strategy: str
    points: Annotated[float, Meta(ge=0, le=1e6)] = 0
    examples: Annotated[int, Meta(ge=1, le=2000)] = 200
    tolerance: Annotated[float, Meta(ge=0, lt=1)] = 1e-6
    visibility: Visibility = "visible"


class MutationSettings(_Strict, frozen=True):
    mutants: tuple[str, ...] | None = None
    bar: Annotated[float, Meta(ge=0, le=1)] = 0
    required: tuple[str, ...] = ()

    @property
    def is_set(self) -> bool:
        """Whether a pass depends on the student's tests."""
        return bool(self.bar or self.required)


class ModuleManifest(_Strict, frozen=True):
    title: str
    file: PythonFile
    functions: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    forbidden: tuple[str, ...] = ()
    cpu_seconds: Annotated[float, Meta(gt=0, le=600)] | None = None
    memory_mib: Annotated[int, Meta(ge=256, le=2**20)] | None = None
    threads: bool | Annotated[int, Meta(ge=1, le=4096)] = False
    more_files: tuple[PythonFile, ...] = ()
    given: tuple[str, ...] = ()
    with_solution: tuple[str, ...] = ()
    catalog: tuple[str, ...] = ()
    private: tuple[str, ...] = ()
    shared: tuple[str, ...] = ()
    tests: dict[str, TestSettings] = {}
    inputs: dict[str, str | InputSettings] = {}
    mutation: MutationSettings = MutationSettings()
    draft: bool = False


class Marks(_Strict, frozen=True):
    """What the decorators of gradescope-utils say of a test."""

    weight: Annotated[float, Meta(ge=0, le=1e6)] | None = None
    visibility: Visibility | None = None
    number: str | None = None
    tags: tuple[str, ...] = ()


class Collected(_Strict, frozen=True):
    """Where what pytest finds differs from what the catalog's source shows."""

    more: tuple[str, ...] = ()
    fewer: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()
    marks: dict[str, Marks] = {}


class Edit(_Strict, frozen=True):
    old: str
    new: str


class KnownFailure(_Strict, frozen=True):
    test: str
    code: str = ""
    gives: str = ""


class Witness(_Strict, frozen=True):
    check: str = ""
    control: str | None = None
    shows: frozenset[str] = frozenset()
    lacks: frozenset[str] = frozenset()
    explains: tuple[str, ...] = ()
    copy_back: bool = False
    failures: tuple[KnownFailure, ...] = ()

    def __post_init__(self) -> None:
        if bool(self.check) == bool(self.failures):
            raise ValueError("a witness has either `check` or `failures`")


class MutantManifest(_Strict, frozen=True):
    title: str
    hint: str
    killed_by: Annotated[tuple[str, ...], Meta(min_length=1)]
    edits: Annotated[tuple[Edit, ...], Meta(min_length=1)]
    witnesses: tuple[Witness, ...] = ()
    file: str | None = None
    side_effects: tuple[str, ...] = ()
    slight: bool = False
    untrusted: bool = False
    nudge: str = "Which promise of the contract does none of your tests check?"


class Equivalent(_Strict, frozen=True):
    function: str
    old: str
    new: str
    reason: Annotated[str, Meta(min_length=1)]


class Equivalents(_Strict, frozen=True):
    exception_text_is_free: bool = False
    equivalent: tuple[Equivalent, ...] = ()
