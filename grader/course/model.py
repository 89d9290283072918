"""A loaded course. It holds its files' bytes, so a later edit on disk cannot change a run."""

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


@dataclass(frozen=True)
class CatalogTest:
    name: str
    description: str
    settings: TestSettings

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
    """The names in the manifest's `functions`, sorted into callables, constants and exceptions."""

    callables: tuple[str, ...] = ()
    constants: tuple[str, ...] = ()
    exceptions: dict[str, str] = field(default_factory=dict)
    """Each exception's base class, which is built in or listed before it."""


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
