"""Reads a course's files and checks them. A mistake is reported with its file and line."""

import ast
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
from grader.course.interface import names_in, read_interface, tests_in
from grader.course.manifests import (
    CourseManifest,
    Equivalents,
    ModuleManifest,
    MutantManifest,
    TestSettings,
)
from grader.course.model import PUBLIC_FOLDER, SOURCE_ROOT, CatalogTest, Course, Module, Mutant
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


def course_from(files: dict[str, bytes], folder: Path = Path()) -> Course:
    """The course that these files make. `folder` only names them in messages."""
    return _Loader(dict(sorted(files.items())), folder).course()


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
    def __init__(self, files: dict[str, bytes], folder: Path) -> None:
        self._files = files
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
        catalog = f"{folder}/test_{Path(manifest.file).name}"
        tests = [
            CatalogTest(name, description, manifest.tests.get(name, TestSettings()))
            for name, description in tests_in(self._parse(catalog)).items()
        ]
        names = [test.name for test in tests]
        self._check_known(path, manifest.tests, names)
        counted = tuple(t for t in tests if course.extended_tests or not t.settings.extended)
        if not any(test.settings.points for test in counted):
            self._refuse(catalog, "it has no test that is worth points")

        mutants = self._mutants(module_id, reference, names)
        scored = manifest.mutation.mutants or [mutant.id for mutant in mutants]
        self._check_known(path, scored, [mutant.id for mutant in mutants])
        self._check_known(path, manifest.mutation.required, scored)
        equivalents = self._toml(f"mutants/{module_id}/equivalent.toml", Equivalents, optional=True)
        return Module(
            id=module_id,
            manifest=manifest,
            brief=self._files.get(f"{folder}/brief.md", b"").decode("utf-8-sig", "replace"),
            reference=reference,
            interface=read_interface(tree, manifest.functions),
            catalog_files={
                name: code
                for name, code in self._under(folder).items()
                if name.endswith(".py") and not name.startswith(f"{SOURCE_ROOT}/")
            },
            tests=counted,
            mutants=mutants,
            equivalents=equivalents,
        )

    def _mutants(self, module_id: str, reference: bytes, tests: list[str]) -> tuple[Mutant, ...]:
        files = self._under(f"mutants/{module_id}").keys() - {"equivalent.toml"}
        ids = sorted(name.removesuffix(".toml") for name in files if name.endswith(".toml"))
        encoding = _encoding(reference)
        mutants = []
        for mutant_id in ids:
            path = f"mutants/{module_id}/{mutant_id}.toml"
            manifest = self._toml(path, MutantManifest)
            self._check_known(path, manifest.killed_by, tests)
            self._check_known(path, (m for w in manifest.witnesses for m in w.explains), ids)
            source = importlib.util.decode_source(reference)
            for edit in manifest.edits:
                if (count := source.count(edit.old)) != 1:
                    problem = f"its old text is in the reference {count} times, and must be once"
                    self._refuse(path, problem, near=edit.old.strip().partition("\n")[0])
                source = source.replace(edit.old, edit.new)
            mutants.append(Mutant(mutant_id, manifest, source.encode(encoding, "backslashreplace")))
        return tuple(mutants)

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
