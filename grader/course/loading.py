"""Reads a course's files and checks them. A mistake is reported with its file and line."""

import ast
import contextlib
import functools
import graphlib
import hashlib
import importlib.util
import io
import os
import re
import tokenize
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import NoReturn, TypeVar

import msgspec

from grader.bundled import bundled
from grader.course.catalog_source import CatalogSource, is_concurrent, tests_in
from grader.course.interface import names_in, offered_by_default, read_interface
from grader.course.manifests import (
    Collected,
    CourseManifest,
    Equivalents,
    ModuleManifest,
    MutantManifest,
    TestSettings,
)
from grader.course.model import (
    COLLECTED,
    PUBLIC_FOLDER,
    SOURCE_ROOT,
    CatalogNeeds,
    CatalogTest,
    Course,
    Module,
    Mutant,
    is_generated,
)
from grader.errors import CourseError

T = TypeVar("T")


def load_course(folder: Path | None = None) -> Course:
    """The course in `folder`, or the bundled one."""
    course = course_from(read_course(folder), folder or bundled())
    check_brief_encodings(course, folder or bundled())
    return course


def read_course(folder: Path | None) -> dict[str, bytes]:
    root = folder or bundled()
    files = {}
    for part in ("reference", "mutants"):
        for parent, inner, names in os.walk(root / part):
            # Editors and notebooks keep hidden copies.
            inner[:] = [name for name in inner if name[0] != "." and name != "__pycache__"]
            prefix = Path(parent).relative_to(root).as_posix()
            for name in names:
                if name.endswith((".py", ".toml", ".md")) and name[0] != ".":
                    files[f"{prefix}/{name}"] = Path(parent, name).read_bytes()
    return files


def course_from(files: dict[str, bytes], folder: Path = Path(), is_draft: bool = False) -> Course:
    """The course that these files make. `folder` only names them in messages.

    A draft's tests and generated mutants may still have to be found.
    """
    return _Loader(dict(sorted(files.items())), folder, is_draft).course()


def check_brief_encodings(course: Course, folder: Path) -> None:
    """This is no part of `course_from`, since a course that is already stored must still open."""
    for module in course.modules.values():
        content = course.files.get(module.brief_path, b"")
        try:
            # UTF-16 without its mark would pass for UTF-8, but for the zeros.
            content.replace(b"\0", b"\xff").decode()
        except UnicodeDecodeError as error:
            _refuse_encoding(folder / module.brief_path, error)


class _Loader:
    def __init__(self, files: dict[str, bytes], folder: Path, is_draft: bool) -> None:
        self._files = files
        self._is_draft = is_draft
        self._folder = folder

    def course(self) -> Course:
        manifest = self._toml("reference/course.toml", CourseManifest, optional=True)
        ids = [
            name.removesuffix("/module.toml")
            for name in self._under("reference")
            if name.endswith("/module.toml")
        ]
        if not ids:
            raise CourseError(f"{self._folder} is no course: it has no reference/*/module.toml.")
        modules = {module_id: self._module(module_id, manifest) for module_id in sorted(ids)}
        owners: dict[str, str] = {}
        for module in modules.values():
            if (owner := owners.setdefault(module.file_name.casefold(), module.id)) != module.id:
                problem = f"{owner} has a {module.file_name} too, and uploads go by that name"
                self._refuse(f"reference/{module.id}/module.toml", problem, near="file")
        for required in manifest.milestones.values():
            self._check_known("reference/course.toml", required, modules)
        public = {
            PUBLIC_FOLDER + name: code for name, code in self._under("reference/_lib").items()
        }
        version = hashlib.sha256(msgspec.msgpack.encode(self._files)).hexdigest()[:8]
        return Course(manifest, version, self._in_order(modules), public, self._files)

    def _in_order(self, modules: dict[str, Module]) -> dict[str, Module]:
        needs = {module.id: module.manifest.needs for module in modules.values()}
        for module_id in modules:
            self._check_known(f"reference/{module_id}/module.toml", needs[module_id], modules)
        try:
            return {key: modules[key] for key in graphlib.TopologicalSorter(needs).static_order()}
        except graphlib.CycleError as error:
            cycle = error.args[1][::-1]
            path = f"reference/{cycle[0]}/module.toml"
            self._refuse(path, f"modules need each other: {' needs '.join(cycle)}", near="needs")

    def _module(self, module_id: str, course: CourseManifest) -> Module:
        folder = f"reference/{module_id}"
        path = f"{folder}/module.toml"
        manifest = self._toml(path, ModuleManifest)
        solution = f"{folder}/{SOURCE_ROOT}/{manifest.file}"
        if solution not in self._files:
            self._refuse(path, f"{self._folder / solution} is missing", near=manifest.file)
        reference, tree = self._files[solution], self._parse(solution)
        self._check_known(path, manifest.functions, names_in(tree))
        main = f"test_{Path(manifest.file).name}"
        catalog_files = {
            name: code
            for name, code in self._under(folder).items()
            if name.endswith(".py") and not name.startswith(f"{SOURCE_ROOT}/")
        }
        self._check_known(path, manifest.shared, catalog_files)
        trees = {name: self._parse(f"{folder}/{name}") for name in (main, *manifest.shared)}
        trees |= self._parsable(folder, catalog_files.keys() - trees.keys())
        source = CatalogSource(trees, manifest.file.removesuffix(".py").replace("/", "."))
        tested = source.tested_names()
        if not manifest.functions:
            manifest = msgspec.structs.replace(manifest, functions=offered_by_default(tree, tested))

        tests = self._tests(folder, manifest, trees, main)
        names = [test.name for test in tests]
        counted = tuple(t for t in tests if course.extended_tests or not t.settings.extended)
        mutants, stale = self._mutants(module_id, reference, names)
        if not self._is_draft:
            self._check_known(path, manifest.tests, names)
            if not any(test.settings.points for test in counted):
                self._refuse(f"{folder}/{main}", "it has no test that is worth points")
            self._check_scored(path, manifest, [mutant.id for mutant in mutants], stale)
        equivalents = self._toml(f"mutants/{module_id}/equivalent.toml", Equivalents, optional=True)
        return Module(
            id=module_id,
            manifest=manifest,
            brief=self._files.get(f"{folder}/brief.md", b"").decode("utf-8-sig", "replace"),
            reference=reference,
            interface=read_interface(tree, manifest.functions, tested),
            catalog_files=catalog_files,
            tests=counted,
            mutants=mutants,
            equivalents=equivalents,
            catalog=CatalogNeeds(
                source.imports_solution_at_once(),
                source.assigned_attributes(),
                tuple(source.with_helpers(manifest.shared)) if manifest.shared else (),
                source.reads_prints(),
                manifest.threads
                or any(map(is_concurrent, (tree, *trees.values(), *self._public_trees))),
            ),
            stale_mutants=stale,
        )

    @functools.cached_property
    def _public_trees(self) -> list[ast.Module]:
        files = self._under("reference/_lib")
        mention = [
            n
            for n in files
            if n.endswith(".py") and re.search(rb"thread|async|concurrent", files[n])
        ]
        return list(self._parsable("reference/_lib", mention).values())

    def _parsable(self, folder: str, names: Iterable[str]) -> dict[str, ast.Module]:
        """A helper that nothing imports may be broken."""
        trees = {}
        for name in sorted(names):
            with contextlib.suppress(CourseError):
                trees[name] = self._parse(f"{folder}/{name}")
        return trees

    def _tests(
        self, folder: str, manifest: ModuleManifest, trees: dict[str, ast.Module], main: str
    ) -> list[CatalogTest]:
        written = tests_in(trees[main])
        for file in (name for name in manifest.shared if name != main):
            written |= {f"{file}::{name}": text for name, text in tests_in(trees[file]).items()}
        collected = self._toml(f"{folder}/{COLLECTED}", Collected, optional=True)
        tests = []
        for name in dict.fromkeys([*written, *collected.more]):
            if name not in collected.fewer:
                file = name.partition("::")[0]
                is_shared = (file if file in trees else main) in manifest.shared
                settings = manifest.tests.get(name, TestSettings())
                is_skipped = name in collected.skipped
                tests.append(
                    CatalogTest(name, written.get(name, ""), settings, is_shared, is_skipped)
                )
        return tests

    def _check_scored(
        self, path: str, manifest: ModuleManifest, ids: list[str], stale: tuple[str, ...]
    ) -> None:
        scored = manifest.mutation.mutants or [*ids, *stale]
        self._check_known(path, scored, [*ids, *stale])
        self._check_known(path, manifest.mutation.required, scored)
        # Leaving one out would change who passes.
        if manifest.mutation.is_set and (lost := sorted(set(stale).intersection(scored))):
            problem = f"a pass depends on {lost[0]}, which no longer fits. Run `grader renew`"
            self._refuse(path, problem, near="mutation")

    def _mutants(
        self, module_id: str, reference: bytes, tests: list[str]
    ) -> tuple[tuple[Mutant, ...], tuple[str, ...]]:
        """The mutants, and the ids of the generated ones that no longer fit."""
        files = self._under(f"mutants/{module_id}").keys() - {"equivalent.toml"}
        ids = sorted(name.removesuffix(".toml") for name in files if name.endswith(".toml"))
        mutants, stale = [], []
        for mutant_id in ids:
            path = f"mutants/{module_id}/{mutant_id}.toml"
            manifest = self._toml(path, MutantManifest)
            self._check_known(path, (m for w in manifest.witnesses for m in w.explains), ids)
            try:
                self._check_known(path, () if self._is_draft else manifest.killed_by, tests)
                mutants.append(Mutant(mutant_id, manifest, self._edited(path, manifest, reference)))
            except CourseError:
                if manifest.witnesses or not is_generated(mutant_id):
                    raise
                stale.append(mutant_id)
        return tuple(mutants), tuple(stale)

    def _edited(self, path: str, manifest: MutantManifest, reference: bytes) -> bytes:
        source = importlib.util.decode_source(reference)
        for edit in manifest.edits:
            if (count := source.count(edit.old)) != 1:
                problem = f"its old text is in the reference {count} times, and must be once"
                self._refuse(path, problem, near=edit.old.strip().partition("\n")[0])
            source = source.replace(edit.old, edit.new)
        return source.encode(_encoding(reference), "backslashreplace")

    def _under(self, folder: str) -> dict[str, bytes]:
        prefix = f"{folder}/"
        return {p.removeprefix(prefix): b for p, b in self._files.items() if p.startswith(prefix)}

    def _read(self, path: str) -> bytes:
        if path not in self._files:
            raise CourseError(f"{self._folder / path} is missing.")
        return self._files[path]

    def _parse(self, path: str) -> ast.Module:
        try:
            self._read(path).decode(_encoding(self._read(path)))
            return ast.parse(self._read(path))
        except UnicodeDecodeError as error:
            _refuse_encoding(self._folder / path, error)
        except SyntaxError as error:
            raise CourseError(f"{self._folder / path}:{error.lineno or 1}: {error.msg}") from error
        except ValueError as error:
            self._refuse(path, f"{error}. Save it as UTF-8")

    def _toml(self, path: str, kind: type[T], optional: bool = False) -> T:
        content = self._files.get(path, b"") if optional else self._read(path)
        try:
            return msgspec.convert(tomllib.loads(content.decode("utf-8-sig")), kind)
        except msgspec.ValidationError as error:
            # msgspec's message names the key last, as `key` or as `$.table.key`.
            quoted = str(error).split("`")[1::2]
            key = quoted[0] if "unknown field" in str(error) else quoted[-1].rpartition(".")[2]
            self._refuse(path, str(error), near=key.partition("[")[0])
        except UnicodeDecodeError as error:
            _refuse_encoding(self._folder / path, error)
        except ValueError as error:
            line = (
                int(at[1])
                if (at := re.search(r"at line (\d+)", str(error)))
                else content.count(b"\n")
            )
            raise CourseError(f"{self._folder / path}:{line}: {error}") from error

    def _check_known(self, path: str, names: Iterable[str], known: Iterable[str]) -> None:
        for name in sorted(set(names) - set(known)):
            quoted = f'"{name}"'
            near = quoted if quoted.encode() in self._files[path] else name
            self._refuse(path, f"there is no {name}", near=near)

    def _refuse(self, path: str, problem: str, near: str = "") -> NoReturn:
        lines = self._files[path].splitlines()
        line = next((n for n, text in enumerate(lines, 1) if near.encode() in text), 1)
        raise CourseError(f"{self._folder / path}:{line}: {problem}")


def _refuse_encoding(path: Path, error: UnicodeDecodeError) -> NoReturn:
    line = error.object.count(b"\n", 0, error.start) + 1
    raise CourseError(f"{path}:{line}: save it as UTF-8") from error


def _encoding(source: bytes) -> str:
    return tokenize.detect_encoding(io.BytesIO(source).readline)[0]
