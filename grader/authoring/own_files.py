"""An instructor's Python files, and what they import from beside them."""

import ast
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Self

from grader.course.model import import_name_of
from grader.course.notebooks import as_notebook, read_cells, script_of
from grader.errors import InvalidSubmissionError, NotebookError, UsageError
from grader.parsing import syntax_tree
from grader.submission import static_analysis
from grader.submission.folders import read_file
from grader.submission.syntax import parse
from grader.submission.uploads import File, is_litter


@dataclass(frozen=True)
class OwnFile:
    path: Path
    name: str
    """Its path from the folder that imports start from. A notebook's ends in `.py` too."""
    content: bytes
    tree: ast.Module

    @classmethod
    def read(cls, path: Path, name: str) -> Self:
        """A notebook loses its outputs, which can be large and hold answers."""
        if path.suffix != ".ipynb":
            return cls.of(path, name, read_file(path).content)
        try:
            cells = read_cells(path.read_bytes())
        except NotebookError as error:
            raise UsageError(f"{path} {error}") from error
        return cls(path, name, as_notebook(cells), syntax_tree(script_of(cells).code))

    @classmethod
    def of(cls, path: Path, name: str, content: bytes) -> Self:
        try:
            return cls(path, name, content, parse(File(path.name, content)))
        except InvalidSubmissionError as error:
            raise UsageError(str(error)) from error

    @property
    def is_notebook(self) -> bool:
        return self.path.suffix == ".ipynb"

    @property
    def stored_name(self) -> str:
        return self.name.removesuffix(".py") + (".ipynb" if self.is_notebook else ".py")

    def imports(self) -> set[str]:
        """With the packages that those are in."""
        nodes = (n for n in ast.walk(self.tree) if isinstance(n, ast.Import | ast.ImportFrom))
        package = ".".join(PurePosixPath(self.name).parent.parts)
        return with_packages(static_analysis.imports(nodes, package))


def with_packages(names: Iterable[str]) -> set[str]:
    return {name.rsplit(".", up)[0] for name in names if name for up in range(name.count(".") + 1)}


def located(root: Path, module: str, suffixes: Collection[str] = (".py",)) -> Path | None:
    stem = root / module.replace(".", "/")
    paths = (stem / "__init__.py", *(stem.with_name(stem.name + each) for each in suffixes))
    return next(filter(Path.is_file, paths), None)


def imported(
    names: Iterable[str], root: Path, known: Collection[str], suffixes: Collection[str] = (".py",)
) -> list[OwnFile]:
    """The files under `root` that these names stand for, and those that they import in turn."""
    found: list[OwnFile] = []
    seen = {"_lib", *known}
    for module in (waiting := sorted(with_packages(names))):
        is_new = module not in seen and not module.startswith("_lib.")
        seen.add(module)
        if is_new and (path := located(root, module, suffixes)):
            found.append(OwnFile.read(path, path.with_suffix(".py").relative_to(root).as_posix()))
            waiting += sorted(found[-1].imports())
    return found


def names_of(files: Iterable[OwnFile]) -> set[str]:
    return {import_name_of(file.name) for file in files}


def files_under(folder: Path) -> Iterator[Path]:
    """But for what tools leave there, and for any course."""
    for path in sorted(folder.iterdir()):
        if path.is_file() and not is_litter(path.name):
            yield path
        elif is_own_folder(path):
            yield from files_under(path)


def is_own_folder(path: Path) -> bool:
    if is_litter(path.name) or not path.is_dir():
        return False
    leads_back = path.is_symlink() and path.parent.resolve().is_relative_to(path.resolve())
    signs = ("pyvenv.cfg", "*/module.toml", "reference/*/module.toml")
    return not (leads_back or any(any(path.glob(sign)) for sign in signs))
