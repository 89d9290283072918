"""A module made from a solution and an ordinary pytest file, both taken as they are."""

import ast
import re
from dataclasses import dataclass
from pathlib import Path

import tomli_w

from grader.authoring.doctests import catalog_of_examples, holds_examples
from grader.course.catalog_source import CatalogSource
from grader.course.interface import offered_by_default
from grader.course.model import SOURCE_ROOT
from grader.errors import InvalidSubmissionError, UsageError
from grader.submission import static_analysis
from grader.submission.folders import read_file
from grader.submission.syntax import parse
from grader.submission.uploads import File


@dataclass(frozen=True)
class NewModule:
    id: str
    solution: Path
    tests: Path
    title: str = ""
    needs: tuple[str, ...] = ()
    shared: bool = False

    def files(self) -> dict[str, bytes]:
        """The module's files, by their paths in a course."""
        if not re.fullmatch(r"[^\W_][\w.-]{0,60}", self.id):
            raise UsageError(f"{self.id!r} is no id. Use letters, digits, dots and dashes.")
        solution, tests = read_file(self.solution), read_file(self.tests)
        tree = _parse(solution)
        if holds_examples(tests, solution):
            tests = catalog_of_examples(tests, self.solution.stem, tree)
        helpers = self._helpers(tests)
        module = self._import_name([tests, *helpers])
        file = module.replace(".", "/") + ".py"
        catalog = f"test_{Path(file).name}"
        about = (ast.get_docstring(tree) or "").strip()
        title = self.title or about.partition("\n")[0].rstrip(".") or self.id
        trees = {each.name: _parse(each) for each in (tests, *helpers)}
        names = offered_by_default(tree, CatalogSource(trees, module).tested_names())

        manifest: dict[str, object] = {"title": title, "file": file, "needs": self.needs}
        manifest |= {"shared": [catalog]} if self.shared else {}
        listed = ", ".join(f"`{name}`" for name in names) or "the program"
        paragraphs = [f"# {title}", about.partition("\n")[2].strip()]
        paragraphs.append(f"In `{SOURCE_ROOT}/{file}`, write {listed}.")
        files = {
            "module.toml": tomli_w.dumps(manifest).encode(),
            "brief.md": "\n\n".join(filter(None, paragraphs)).encode() + b"\n",
            f"{SOURCE_ROOT}/{file}": solution.content,
            catalog: tests.content,
            **{helper.name: helper.content for helper in helpers},
        }
        files = {f"reference/{self.id}/{name}": content for name, content in files.items()}
        return files | self._public_files([solution, tests, *helpers])

    def _public_files(self, files: list[File]) -> dict[str, bytes]:
        """A folder `_lib` beside the tests, if anything imports from it."""
        if not any(name.partition(".")[0] == "_lib" for file in files for name in _imports(file)):
            return {}
        root = self.tests.parent
        paths = sorted((root / "_lib").rglob("*.py"))
        return {
            f"reference/{path.relative_to(root).as_posix()}": path.read_bytes() for path in paths
        }

    def _helpers(self, tests: File) -> list[File]:
        """conftest.py, and what the tests import from beside them."""
        beside = {path.stem: path for path in self.tests.parent.glob("*.py")}
        for own in (self.solution, self.tests):
            beside.pop(own.stem, None)
        found = [tests]
        for file in found:
            names = sorted((_imports(file) | {"conftest"}) & beside.keys())
            found += [read_file(beside.pop(name)) for name in names]
        return found[1:]

    def _import_name(self, files: list[File]) -> str:
        stem, imports = self.solution.stem, {name for file in files for name in _imports(file)}
        # In `from stats import stats`, the module is the shorter of the two.
        if names := sorted((n for n in imports if n.rpartition(".")[2] == stem), key=len):
            return names[0]
        # A test may import it by a name in quotes, or run it as a program.
        quoted = re.compile(rb"[/'\"]%b(\.py)?['\"]" % re.escape(stem.encode()))
        if any(quoted.search(file.content) for file in files):
            return stem
        raise UsageError(f"{self.tests} does not import {stem}. Name the file that it tests.")


def _imports(file: File) -> set[str]:
    nodes = ast.walk(_parse(file))
    return static_analysis.imports(n for n in nodes if isinstance(n, ast.Import | ast.ImportFrom))


def _parse(file: File) -> ast.Module:
    try:
        return parse(file)
    except InvalidSubmissionError as error:
        raise UsageError(str(error)) from error
