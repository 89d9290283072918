"""Loads one module of a course."""

import ast
import functools
import hashlib
import importlib.util
import re
from collections.abc import Collection
from pathlib import PurePosixPath
from typing import Any

import msgspec

from grader.course.catalog_source import CatalogSource, is_concurrent, libraries_in, tests_in
from grader.course.data import MAX_DATA_BYTES, MAX_DATA_FILES, DataFile
from grader.course.files import CourseFiles, encoding_of, is_pointer
from grader.course.inputs import tests_on_inputs
from grader.course.interface import names_in, offered_by_default, read_interface
from grader.course.locks import LOCKS
from grader.course.manifests import (
    Collected,
    CourseManifest,
    Equivalents,
    Marks,
    ModuleManifest,
    MutantManifest,
    TestSettings,
)
from grader.course.model import (
    COLLECTED,
    SOURCE_ROOT,
    CatalogNeeds,
    CatalogTest,
    Module,
    Mutant,
    SolutionFile,
    import_name_of,
    is_generated,
)
from grader.course.notebooks import Script, read_cells, script_of
from grader.course.solution_markers import without_solutions
from grader.course.top_level import at_top_level
from grader.errors import CourseError, NotebookError
from grader.parsing import syntax_tree

_PYPLOT = "matplotlib.pyplot"
_OF_THE_GRADER = ("module.toml", "brief.md", COLLECTED)


class ModuleLoader:
    def __init__(
        self, source: CourseFiles, module_id: str, course: CourseManifest, is_draft: bool
    ) -> None:
        self._source = source
        self._id = module_id
        self._course = course
        self._is_draft = is_draft
        self._folder = f"reference/{module_id}"
        self._code_folder = f"{self._folder}/{SOURCE_ROOT}"
        self._path = f"{self._folder}/module.toml"
        self._manifest = source.toml(self._path, ModuleManifest)
        self._main = f"test_{PurePosixPath(self._manifest.file).name}"
        self._collected = source.toml(f"{self._folder}/{COLLECTED}", Collected, optional=True)
        self._trees: dict[str, ast.Module] = {}
        """Of the solution's files."""

    def module(self, lib: Collection[ast.Module]) -> Module:
        source, manifest = self._source, self._manifest
        beside = {
            name: content
            for name, content in source.under(self._folder).items()
            if not name.startswith(f"{SOURCE_ROOT}/") and name not in _OF_THE_GRADER
        }
        catalog_files = {name: code for name, code in beside.items() if name.endswith(".py")}
        source.check_known(self._path, [*manifest.shared, *manifest.catalog], catalog_files)
        usual = [] if self._course.kit else [self._main]
        targets = [*dict.fromkeys([*(manifest.catalog or usual), *manifest.shared])]
        scripts = {file: self._script(file) for file in (manifest.file, *manifest.more_files)}
        if not self._course.kit:
            source.check_known(self._path, manifest.functions, names_in(self._trees[manifest.file]))
        trees = {name: source.parse(f"{self._folder}/{name}") for name in targets}
        trees |= source.parsable(self._folder, catalog_files.keys() - trees.keys())
        catalog = CatalogSource(trees)

        given, public = self._given(scripts.keys())
        given_trees = {name: source.parse(f"{self._code_folder}/{name}") for name in given}
        users = [catalog, CatalogSource(given_trees)]
        parts = tuple(self._part(file, script, users) for file, script in scripts.items())
        source.check_known(self._path, manifest.with_solution, given)
        served = tuple(_served(n, given[n], given_trees[n]) for n in manifest.with_solution)
        tests = self._tests(trees, targets)
        written = [test.name for test in tests]
        tests += tests_on_inputs(source, self._path, manifest, parts, self._trees, written)
        counted = tuple(t for t in tests if self._course.extended_tests or not t.settings.extended)
        mutants, stale = self._mutants(parts, [test.name for test in tests if not test.informs])
        if not (self._is_draft or self._course.kit):
            source.check_known(self._path, manifest.tests, written)
            self._check_counted(counted, f"{self._folder}/{targets[0]}")
            self._check_scored([mutant.id for mutant in mutants], stale)
        private = self._private(beside)
        self._check_data(public, private)
        return Module(
            id=self._id,
            manifest=msgspec.structs.replace(manifest, functions=parts[0].functions),
            parts=parts,
            brief=source.files.get(f"{self._folder}/brief.md", b"").decode("utf-8-sig", "replace"),
            given=given,
            with_solution=served,
            public_data=public,
            private_data=private,
            is_in_a_kit=self._course.kit,
            catalog_files=catalog_files,
            tests=counted,
            mutants=mutants,
            equivalents=source.toml(f"mutants/{self._id}/equivalent.toml", Equivalents, True),
            catalog=self._needs(catalog, [*given_trees.values()], [*trees.values(), *lib]),
            stale_mutants=stale,
        )

    def _script(self, file: str) -> Script | None:
        """None unless the reference is a notebook."""
        source, path = self._source, f"{self._code_folder}/{file}"
        if path in source.files:
            self._trees[file] = source.parse(path)
            return None
        if (notebook := path.removesuffix(".py") + ".ipynb") not in source.files:
            source.refuse(self._path, f"{source.folder / path} is missing", near=file)
        try:
            script = _checked_script(source.files[notebook])
        except NotebookError as error:
            raise CourseError(f"{source.folder / notebook} {error}") from error
        self._trees[file] = syntax_tree(script.code)
        return script

    def _part(self, file: str, script: Script | None, users: list[CatalogSource]) -> SolutionFile:
        tree, path = self._trees[file], f"{self._code_folder}/{file}"
        tested = {name for user in users for name in user.tested_names(import_name_of(file))}
        listed = self._manifest.functions if file == self._manifest.file else ()
        functions = listed or offered_by_default(tree, tested)
        interface = read_interface(tree, functions, tested)
        if script is None:
            return SolutionFile(file, functions, self._source.files[path], interface)
        notebook = self._source.files[path.removesuffix(".py") + ".ipynb"]
        return SolutionFile(file, functions, script.code, interface, notebook, script.cells)

    def _given(self, theirs: Collection[str]) -> tuple[dict[str, bytes], dict[str, DataFile]]:
        """The code, and the public data. A reference is never among them."""
        files = self._source.under(self._code_folder)
        stems = {file.removesuffix(".py") for file in theirs}
        others = [n for n in files if n.removesuffix(".py").removesuffix(".ipynb") not in stems]
        names = self._listed(self._manifest.given, others)
        code = {name: files[name] for name in names if name.endswith(".py")}
        return code, {n: self._data(f"{self._code_folder}/{n}") for n in names if n not in code}

    def _private(self, beside: Collection[str]) -> dict[str, DataFile]:
        names = self._listed(self._manifest.private, [n for n in beside if not n.endswith(".py")])
        return {name: self._data(f"{self._folder}/{name}") for name in names}

    def _listed(self, entries: Collection[str], names: Collection[str]) -> list[str]:
        """The files that these entries name, each of which may be a folder."""
        wanted = {entry.removesuffix("/"): entry for entry in entries}
        around = {name: {name, *map(str, PurePosixPath(name).parents[:-1])} for name in names}
        known = {wanted[each] for places in around.values() for each in places & wanted.keys()}
        self._source.check_known(self._path, entries, known)
        return [name for name in names if not around[name].isdisjoint(wanted)]

    def _data(self, path: str) -> DataFile:
        content = self._source.files[path]
        if is_pointer(path):
            return DataFile.from_pointer(path, content)
        return DataFile(path, hashlib.sha256(content).hexdigest(), len(content), is_apart=False)

    def _check_data(self, public: dict[str, DataFile], private: dict[str, DataFile]) -> None:
        files = [*public.values(), *private.values()]
        if len(files) > MAX_DATA_FILES or sum(file.size for file in files) > MAX_DATA_BYTES:
            largest = self._source.folder / max(files, key=lambda file: file.size).path
            limit = f"{MAX_DATA_BYTES >> 20} MiB or {MAX_DATA_FILES:,} files"
            self._source.refuse(self._path, f"its data is past {limit}. The largest is {largest}")
        for name in sorted(public.keys() & private.keys()):
            self._source.refuse(self._path, f"{name} is both given and private", near=name)

    def _needs(
        self, catalog: CatalogSource, given: list[ast.Module], others: list[ast.Module]
    ) -> CatalogNeeds:
        own, shared = [*self._trees.values(), *given], self._manifest.shared
        has_packages = bool(self._course.packages or self._course.test_packages)
        # Without packages there is nothing to import ahead, and the search would only take time.
        at_once = libraries_in([n for tree in own if has_packages for n in at_top_level(tree)])
        anywhere = libraries_in([n for tree in own if has_packages for n in ast.walk(tree)])
        anywhere |= catalog.libraries() if has_packages else set()
        draws = any(name.partition(".")[0] == "matplotlib" for name in anywhere)
        has_decorators = any(
            b"gradescope-utils==" in self._source.files.get(lock, b"") for lock in LOCKS.values()
        )
        is_marked = has_decorators or self._collected.marks
        return CatalogNeeds(
            tuple(filter(catalog.imports_at_once, map(import_name_of, self._trees))),
            catalog.assigned_attributes(),
            tuple(catalog.with_helpers(shared)) if shared else (),
            catalog.reads_prints(),
            # Many packages start a thread of their own.
            bool(self._manifest.threads or has_packages or any(map(is_concurrent, own + others))),
            self._collected.marks if is_marked and not self._course.kit else None,
            tuple(sorted(anywhere)),
            tuple(sorted(at_once | ({_PYPLOT} if draws else set()))),
        )

    def _tests(self, trees: dict[str, ast.Module], targets: list[str]) -> list[CatalogTest]:
        collected = self._collected
        written: dict[str, str] = {}
        for file in targets:
            prefix = "" if file == self._main else f"{file}::"
            written |= {prefix + name: text for name, text in tests_in(trees[file]).items()}
        tests = []
        for name in dict.fromkeys([*([] if self._course.kit else written), *collected.more]):
            if name not in collected.fewer:
                file = name.partition("::")[0]
                is_shared = (file if file in trees else self._main) in self._manifest.shared
                about, is_skipped = written.get(name, ""), name in collected.skipped
                tests.append(CatalogTest(name, about, self._settings(name), is_shared, is_skipped))
        return sorted(tests, key=lambda test: _order(collected.marks.get(test.name, Marks())))

    def _settings(self, test: str) -> TestSettings:
        """What the manifest says goes before the test's decorators."""
        if not self._collected.marks:
            return self._manifest.tests.get(test, TestSettings())
        marks = self._collected.marks.get(test, Marks())
        # On Gradescope, a test without a weight has no points.
        points = marks.weight or 0 if self._has_weights else 1
        marked = {
            "points": points,
            "kinds": marks.tags,
            "visibility": marks.visibility or "visible",
        }
        return msgspec.convert(marked | self._written_settings.get(test, {}), TestSettings)

    @functools.cached_property
    def _has_weights(self) -> bool:
        return any(each.weight is not None for each in self._collected.marks.values())

    @functools.cached_property
    def _written_settings(self) -> dict[str, dict[str, Any]]:
        return dict(self._source.toml(self._path, dict[str, Any]).get("tests", {}))

    def _check_counted(self, tests: Collection[CatalogTest], path: str) -> None:
        if not any(test.settings.points for test in tests):
            self._source.refuse(path, "it has no test that is worth points")
        if all(test.settings.visibility != "visible" for test in tests if not test.informs):
            self._source.refuse(path, "at least one test must be visible", near="visibility(")

    def _check_scored(self, ids: list[str], stale: tuple[str, ...]) -> None:
        settings = self._manifest.mutation
        scored = settings.mutants or [*ids, *stale]
        self._source.check_known(self._path, scored, [*ids, *stale])
        self._source.check_known(self._path, settings.required, scored)
        # Leaving one out would change who passes.
        if settings.is_set and (lost := sorted(set(stale).intersection(scored))):
            problem = f"a pass depends on {lost[0]}, which no longer fits. Run `grader renew`"
            self._source.refuse(self._path, problem, near="mutation")

    def _mutants(
        self, parts: Collection[SolutionFile], tests: list[str]
    ) -> tuple[tuple[Mutant, ...], tuple[str, ...]]:
        """The mutants, and the ids of the generated ones that no longer fit."""
        source, references = self._source, {part.file: part.reference for part in parts}
        files = source.under(f"mutants/{self._id}").keys() - {"equivalent.toml"}
        ids = sorted(name.removesuffix(".toml") for name in files if name.endswith(".toml"))
        mutants, stale = [], []
        for mutant_id in ids:
            path = f"mutants/{self._id}/{mutant_id}.toml"
            manifest = source.toml(path, MutantManifest)
            source.check_known(path, (m for w in manifest.witnesses for m in w.explains), ids)
            if manifest.untrusted and (self._manifest.needs or self._manifest.more_files):
                problem = "a student's program would run beside the references of other files"
                source.refuse(path, problem, near="untrusted")
            try:
                source.check_known(path, () if self._is_draft else manifest.killed_by, tests)
                source.check_known(path, [file := manifest.file or self._manifest.file], references)
                edited = self._edited(path, manifest, references[file])
                mutants.append(Mutant(mutant_id, manifest, edited, file))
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
                self._source.refuse(path, problem, near=edit.old.strip().partition("\n")[0])
            source = source.replace(edit.old, edit.new)
        return source.encode(encoding_of(reference), "backslashreplace")


def _served(file: str, code: bytes, tree: ast.Module) -> SolutionFile:
    return SolutionFile(file, (), code, read_interface(tree, (), ()))


@functools.lru_cache(16)
def _checked_script(notebook: bytes) -> Script:
    without_solutions(cells := read_cells(notebook))
    return script_of(cells)


def _order(marks: Marks) -> tuple[bool, list[tuple[int, int | str]]]:
    """1.2 comes before 1.10, and a test without a number comes last."""
    words = re.findall(r"\d+|[^\W\d]+", marks.number or "")
    return not words, [(0, int(word)) if word.isdecimal() else (1, word) for word in words]
