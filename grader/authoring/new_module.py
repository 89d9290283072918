"""A module made from a solution and ordinary pytest files, all taken as they are."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import tomli_w

from grader.authoring.assignment import Assignment
from grader.authoring.data_files import is_data
from grader.authoring.own_files import OwnFile, files_under
from grader.course.catalog_source import CatalogSource
from grader.course.data import pointer_to
from grader.course.files import is_pointer
from grader.course.interface import offered_by_default
from grader.course.model import SOURCE_ROOT, import_name_of
from grader.course.notebooks import read_cells
from grader.errors import UsageError


@dataclass(frozen=True)
class NewModule:
    id: str
    solution: Path
    tests: Path
    title: str = ""
    needs: tuple[str, ...] = ()
    shared: bool = False
    packages: tuple[str, ...] = ()
    given: tuple[Path, ...] = ()
    private: tuple[Path, ...] = ()
    memory_mib: int | None = None
    draft: bool = False

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[^\W_][\w.-]{0,60}", self.id):
            raise UsageError(f"{self.id!r} is no id. Use letters, digits, dots and dashes.")

    def add_named_files(self, assignment: Assignment) -> None:
        """Those of `--given` and `--private`."""
        for named in (*self.given, *self.private):
            if not named.exists():
                raise UsageError(f"Cannot read {named}: No such file or directory.")
            for path in map(Path.absolute, files_under(named) if named.is_dir() else [named]):
                if is_data(path):
                    assignment.data[name := _name_of(path, assignment)] = path
                    if named in self.given:
                        assignment.public.add(name)
                    else:
                        assignment.public.discard(name)
                elif named in self.given and path.suffix == ".py":
                    _give(path, assignment)

    def files(self, assignment: Assignment) -> tuple[dict[str, bytes], dict[str, Path]]:
        """The module's files by their paths in a course, and where its data files are now."""
        main = assignment.theirs[0]
        usual = f"test_{PurePosixPath(main.name).name}"
        tests = {file.name: file.content for file in assignment.tests}
        if len(tests) == 1 and "/" not in assignment.tests[0].name:
            tests = {usual: assignment.tests[0].content}
        public = assignment.public
        about = (ast.get_docstring(main.tree) or "").strip()
        title = self.title or about.partition("\n")[0].rstrip(".") or _heading(main) or self.id
        optional = {
            "draft": self.draft,
            "memory_mib": self.memory_mib,
            "more_files": [file.name for file in assignment.theirs[1:]],
            "given": [*(file.name for file in assignment.given), *_in_short(public)],
            "with_solution": assignment.with_solution,
            "catalog": [] if list(tests) == [usual] else list(tests),
            "private": _in_short(assignment.data.keys() - public),
            "shared": list(tests) if self.shared else [],
        }
        manifest: dict[str, object] = {"title": title, "file": main.name, "needs": self.needs}
        manifest |= {key: listed for key, listed in optional.items() if listed}
        paragraphs = [f"# {title}", about.partition("\n")[2].strip(), *_tasks(assignment)]
        files = {
            **{f"{SOURCE_ROOT}/{f.stored_name}": f.content for f in assignment.solution},
            **tests,
            **{helper.name: helper.content for helper in assignment.helpers},
        }
        folder, origins = f"reference/{self.id}/", {}
        files = {folder + name: content for name, content in files.items()}
        for name, path in assignment.data.items():
            if name in ("module.toml", "brief.md") or name.startswith(f"{SOURCE_ROOT}/"):
                raise UsageError(f"{path} has a name that a module needs for itself. Rename it.")
            origins[place := folder + (f"{SOURCE_ROOT}/{name}" if name in public else name)] = path
            files[place] = pointer_to(path) if is_pointer(place) else path.read_bytes()
        files[f"{folder}brief.md"] = "\n\n".join(filter(None, paragraphs)).encode() + b"\n"
        files[f"{folder}module.toml"] = tomli_w.dumps(manifest).encode()
        return files | _lib(assignment), origins


def _heading(file: OwnFile) -> str:
    cells = read_cells(file.content)[:3] if file.is_notebook else []
    lines = (line for c in cells if c.cell_type == "markdown" for line in c.source.splitlines())
    return next((line[2:].strip() for line in lines if line.startswith("# ")), "")


def _name_of(path: Path, assignment: Assignment) -> str:
    roots = (root for root in (assignment.root, assignment.test_root) if path.is_relative_to(root))
    return path.relative_to(next(roots, path.parent)).as_posix()


def _give(path: Path, assignment: Assignment) -> None:
    for files in (assignment.theirs, assignment.given, assignment.helpers):
        files[:] = [file for file in files if not file.path.samefile(path)]
    if not assignment.theirs:
        raise UsageError(f"With {path.name} given, nothing is left for students to write.")
    assignment.given.append(OwnFile.read(path, _name_of(path, assignment)))


def _in_short(names: set[str]) -> list[str]:
    """A folder stands for many files. Public and private ones lie apart in a course."""
    counts = Counter(name.partition("/")[0] for name in names)
    return sorted({f"{top}/" if counts[top := n.partition("/")[0]] > 3 else n for n in names})


def _tasks(assignment: Assignment) -> Iterator[str]:
    catalog = CatalogSource({file.name: file.tree for file in assignment.catalog})
    for file in assignment.theirs:
        names = offered_by_default(file.tree, catalog.tested_names(import_name_of(file.name)))
        listed = ", ".join(f"`{name}`" for name in names) or "the program"
        yield f"In `{file.stored_name}`, write {listed}."


def _lib(assignment: Assignment) -> dict[str, bytes]:
    """A folder `_lib` beside the tests, if anything imports from it."""
    if not any("_lib" in file.imports() for file in assignment.solution + assignment.catalog):
        return {}
    root = assignment.test_root
    paths = sorted((root / "_lib").rglob("*.py"))
    return {f"reference/{path.relative_to(root).as_posix()}": path.read_bytes() for path in paths}
