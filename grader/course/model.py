"""A loaded course. It holds its files' bytes, so a later edit on disk cannot change a run."""

import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from grader.course.manifests import (
    CourseManifest,
    Equivalents,
    ModuleManifest,
    MutantManifest,
    TestSettings,
)
from grader.errors import UnknownModuleError

SOURCE_ROOT = "python"
PUBLIC_FOLDER = "_lib/"
COLLECTED = "collected.toml"


def is_generated(mutant_id: str) -> bool:
    """Whether a mutant has an id that `grader new` gives."""
    return bool(re.fullmatch(r"g\d\d", mutant_id))


@dataclass(frozen=True)
class CatalogTest:
    name: str
    description: str
    settings: TestSettings
    shared: bool = False
    skipped: bool = False
    """As it was on the reference when the module was made or renewed."""

    @property
    def kinds(self) -> list[str]:
        return [*self.settings.kinds, *(["extended"] if self.settings.extended else [])]


@dataclass(frozen=True)
class Mutant:
    id: str
    manifest: MutantManifest
    source: bytes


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
class CatalogNeeds:
    imports_solution_at_once: bool = True
    assigned_attributes: tuple[str, ...] = ()
    shared_files: tuple[str, ...] = ()
    """The shared test files, with their helpers."""
    reads_prints: bool = False
    threads: bool = False


@dataclass(frozen=True)
class Module:
    id: str
    manifest: ModuleManifest
    brief: str = ""
    reference: bytes = b""
    interface: Interface = field(default_factory=Interface)
    catalog_files: dict[str, bytes] = field(default_factory=dict)
    tests: tuple[CatalogTest, ...] = ()
    """The catalog's tests that count, in running order."""
    mutants: tuple[Mutant, ...] = ()
    equivalents: Equivalents = field(default_factory=Equivalents)
    catalog: CatalogNeeds = field(default_factory=CatalogNeeds)
    stale_mutants: tuple[str, ...] = ()
    """Generated mutants that no longer fit the reference or the catalog, and are left out."""

    @property
    def judged_tests(self) -> list[CatalogTest]:
        """Those that give a verdict, since the catalog does not skip them."""
        return [test for test in self.tests if not test.skipped]

    @property
    def import_name(self) -> str:
        return self.manifest.file.removesuffix(".py").replace("/", ".")

    @property
    def path(self) -> str:
        """Where the file lives in a student's folder."""
        return f"{SOURCE_ROOT}/{self.manifest.file}"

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
    """Every file that the course was loaded from."""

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
