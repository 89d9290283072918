"""A loaded course. It holds its files' bytes, so a later edit on disk cannot change a run."""

import functools
import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

import msgspec

from grader.course.data import DataFile, ReadData
from grader.course.locks import INPUTS_LOCK, LOCKS, canonical, pins_in
from grader.course.manifests import (
    CourseManifest,
    Equivalents,
    InputSettings,
    Marks,
    ModuleManifest,
    MutantManifest,
    TestSettings,
    Visibility,
)
from grader.course.notebooks import Cells
from grader.errors import UnknownModuleError

SOURCE_ROOT = "python"
PUBLIC_FOLDER = "_lib/"
COLLECTED = "collected.toml"
TEXT_SUFFIXES = (".py", ".toml", ".md")


def is_generated(mutant_id: str) -> bool:
    """Whether a mutant has an id that `grader new` gives."""
    return bool(re.fullmatch(r"g\d\d", mutant_id))


def import_name_of(file: str) -> str:
    return file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


@dataclass(frozen=True)
class GeneratedInputs:
    """A function that is compared with the reference's."""

    module: str
    """The name by which its file is imported."""
    function: str
    settings: InputSettings


@dataclass(frozen=True)
class CatalogTest:
    name: str
    description: str
    settings: TestSettings
    shared: bool = False
    skipped: bool = False
    """As it was on the reference when the module was made or renewed."""
    informs: bool = False
    """It compares with the reference on generated inputs, and counts for nothing."""
    inputs: GeneratedInputs | None = None
    """It is in no file, but is made from an entry of the manifest's `inputs`."""

    @property
    def kinds(self) -> list[str]:
        return [*self.settings.kinds, *(["extended"] if self.settings.extended else [])]


@dataclass(frozen=True)
class Mutant:
    id: str
    manifest: MutantManifest
    source: bytes
    file: str
    """The one file of the solution that it changes."""


@dataclass(frozen=True)
class Interface:
    """What a reference offers. The first three are the names in the manifest's `functions`."""

    definitions: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()
    exceptions: tuple[str, ...] = ()
    imports: dict[str, str] = field(default_factory=dict)
    star: tuple[str, ...] = ()
    """The names that `import *` takes."""
    graded: tuple[str, ...] = ()
    """Those that are listed, and any others that the catalog takes."""


@dataclass(frozen=True)
class SolutionFile:
    """One of the files that a student writes."""

    file: str
    functions: tuple[str, ...] = ()
    reference: bytes = b""
    interface: Interface = field(default_factory=Interface)
    notebook: bytes = b""
    """If the reference is one. `reference` is then its code."""
    cells: Cells | None = None

    @property
    def import_name(self) -> str:
        return import_name_of(self.file)

    @property
    def name(self) -> str:
        return PurePosixPath(self.file).name

    @property
    def own_file(self) -> str:
        """With a notebook's suffix, if it is one."""
        return self.file.removesuffix(".py") + (".ipynb" if self.cells else ".py")


@dataclass(frozen=True)
class CatalogNeeds:
    imported_at_once: tuple[str, ...] = ()
    """Of the solution's files. A test imports any other, perhaps to see what that prints."""
    assigned_attributes: tuple[str, ...] = ()
    shared_files: tuple[str, ...] = ()
    """The shared test files, with their helpers."""
    reads_prints: bool = False
    threads: bool = False
    marks: dict[str, Marks] | None = None
    """None if nothing says that the tests could have any."""
    libraries: tuple[str, ...] = ()
    """The dotted names that the catalog and the reference import."""
    libraries_of_solution: tuple[str, ...] = ()


@dataclass(frozen=True)
class Module:
    id: str
    manifest: ModuleManifest
    parts: tuple[SolutionFile, ...]
    """The main file comes first."""
    brief: str = ""
    given: dict[str, bytes] = field(default_factory=dict)
    """The code that students get with their stubs."""
    with_solution: tuple[SolutionFile, ...] = ()
    """The given files that a catalog reaches on the solution's side, and has no copy of."""
    public_data: dict[str, DataFile] = field(default_factory=dict)
    private_data: dict[str, DataFile] = field(default_factory=dict)
    home: str = SOURCE_ROOT
    """Where its files live in a student's folder."""
    is_in_a_kit: bool = False
    """Its references are only stubs."""
    catalog_files: dict[str, bytes] = field(default_factory=dict)
    tests: tuple[CatalogTest, ...] = ()
    """In the order in which they are shown. Extended ones that are turned off are left out."""
    mutants: tuple[Mutant, ...] = ()
    equivalents: Equivalents = field(default_factory=Equivalents)
    catalog: CatalogNeeds = field(default_factory=CatalogNeeds)
    stale_mutants: tuple[str, ...] = ()
    """Generated mutants that no longer fit the reference or the catalog, and are left out."""

    @property
    def judged_tests(self) -> list[CatalogTest]:
        """Those whose verdicts count."""
        return [test for test in self.tests if not (test.skipped or test.informs)]

    @property
    def written_tests(self) -> list[CatalogTest]:
        """Those that pytest finds in the catalog's files."""
        return [test for test in self.tests if not test.inputs]

    @property
    def tests_on_inputs(self) -> list[CatalogTest]:
        return [test for test in self.tests if test.inputs]

    @property
    def hidden_tests(self) -> dict[str, Visibility]:
        """Those that the course itself hides. A policy may hide more."""
        shown = {test.name: test.settings.visibility for test in self.tests}
        return {name: when for name, when in shown.items() if when != "visible"}

    @property
    def data_files(self) -> list[DataFile]:
        return [*self.public_data.values(), *self.private_data.values()]

    @property
    def reference(self) -> bytes:
        return self.parts[0].reference

    @property
    def references(self) -> dict[str, bytes]:
        return {part.file: part.reference for part in self.parts}

    def with_file(self, file: str, code: bytes) -> dict[str, bytes]:
        """The references, with this in place of one."""
        return self.references | {file: code}

    def file_of(self, test: str) -> str:
        file = test.partition("::")[0]
        return file if file in self.catalog_files else self.test_file_name

    def part(self, file: str) -> SolutionFile:
        return next(part for part in self.parts if part.file == file)

    @property
    def import_name(self) -> str:
        return self.parts[0].import_name

    @property
    def test_files(self) -> tuple[str, ...]:
        """Those of the catalog."""
        return self.manifest.catalog or (self.test_file_name,)

    @property
    def path(self) -> str:
        """Where the main file lives in a student's folder."""
        return f"{self.home}/{self.manifest.file}"

    @property
    def brief_path(self) -> str:
        return f"reference/{self.id}/brief.md"

    @property
    def file_name(self) -> str:
        return PurePosixPath(self.manifest.file).name

    @property
    def test_file_name(self) -> str:
        return f"test_{self.file_name}"


@dataclass(frozen=True)
class Course:
    manifest: CourseManifest
    version: str
    modules: dict[str, Module]
    """Each module comes after those that it needs."""
    public_files: dict[str, bytes]
    files: dict[str, bytes] = field(default_factory=dict)
    """Every file that the course was loaded from. A data file has only its pointer here."""
    read_data: ReadData = field(default=lambda file: iter(()), compare=False)

    @functools.cached_property
    def digest(self) -> str:
        """For caches that courses share. `version` is so short that an author could match one."""
        return hashlib.sha256(msgspec.msgpack.encode(self.files)).hexdigest()

    @functools.cached_property
    def pins(self) -> list[str]:
        """Those of the packages for solutions."""
        return pins_in(self.files.get(LOCKS["packages"], b""))

    @functools.cached_property
    def test_pins(self) -> list[str]:
        return pins_in(self.files.get(LOCKS["test_packages"], b""))

    @functools.cached_property
    def input_pins(self) -> list[str]:
        """What generating inputs needs, beyond the packages of solutions and tests."""
        return pins_in(self.files.get(INPUTS_LOCK, b""))

    @functools.cached_property
    def package_names(self) -> set[str]:
        """All that a solution has, with what those that are named need."""
        return set(map(canonical, self.pins))

    @property
    def has_packages(self) -> bool:
        return bool(self.pins or self.test_pins)

    def with_dependencies(self, modules: Iterable[Module]) -> dict[str, Module]:
        return {each.id: each for m in modules for each in (*self.dependencies(m), m)}

    def pieces(self, file: DataFile) -> Iterator[bytes]:
        return self.read_data(file) if file.is_apart else iter([self.files[file.path]])

    def module(self, module_id: str) -> Module:
        for module in self.modules.values():
            if module.id.casefold() == module_id.casefold():
                return module
        known = ", ".join(self.modules)
        raise UnknownModuleError(f"There is no module {module_id[:80]!r}. This course has {known}.")

    def dependencies(self, module: Module) -> list[Module]:
        """All that a module needs, directly or not, each after its own dependencies."""
        needed = set(module.manifest.needs)
        for other in reversed(self.modules.values()):
            if other.id in needed:
                needed.update(other.manifest.needs)
        return [other for other in self.modules.values() if other.id in needed]
