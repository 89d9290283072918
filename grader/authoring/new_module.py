"""A module made from a solution and an ordinary pytest file, both taken as they are."""

import ast
import importlib.util
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import tomli_w

from grader.course.interface import assigned
from grader.course.model import SOURCE_ROOT
from grader.errors import InvalidSubmissionError, UsageError
from grader.mutation.audit import Audit
from grader.mutation.generator import Generated, changed_range
from grader.mutation.kill_search import Fate
from grader.submission import static_analysis
from grader.submission.folders import read_file
from grader.submission.reach import statements_of
from grader.submission.syntax import parse
from grader.submission.uploads import File

MUTANTS_KEPT = 8


@dataclass(frozen=True)
class NewModule:
    id: str
    solution: Path
    tests: Path
    title: str = ""
    needs: tuple[str, ...] = ()

    def files(self) -> dict[str, bytes]:
        """The module's files, by their paths in a course."""
        if not re.fullmatch(r"[^\W_][\w.-]{0,60}", self.id):
            raise UsageError(f"{self.id!r} is no id. Use letters, digits, dots and dashes.")
        solution, tests = read_file(self.solution), read_file(self.tests)
        tree, helpers = _parse(solution), self._helpers(tests)
        imports = {name for file in (tests, *helpers) for name in _imports(file)}
        file = self._import_name(imports).replace(".", "/") + ".py"
        about = (ast.get_docstring(tree) or "").strip()
        title = self.title or about.partition("\n")[0].rstrip(".") or self.id
        names = _offered(tree, {name.rpartition(".")[2] for name in imports})
        if not names:
            raise UsageError(f"{self.solution} defines no public function or class.")

        manifest = {"title": title, "file": file, "functions": names, "needs": self.needs}
        listed = ", ".join(f"`{name}`" for name in names)
        paragraphs = [f"# {title}", about.partition("\n")[2].strip()]
        paragraphs.append(f"In `{SOURCE_ROOT}/{file}`, write {listed}.")
        files = {
            "module.toml": tomli_w.dumps(manifest).encode(),
            "brief.md": "\n\n".join(filter(None, paragraphs)).encode() + b"\n",
            f"{SOURCE_ROOT}/{file}": solution.content,
            f"test_{Path(file).name}": tests.content,
            **{helper.name: helper.content for helper in helpers},
        }
        return {f"reference/{self.id}/{name}": content for name, content in files.items()}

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

    def _import_name(self, imports: set[str]) -> str:
        stem = self.solution.stem
        # In `from stats import stats`, the module is the shorter of the two.
        if names := sorted((n for n in imports if n.rpartition(".")[2] == stem), key=len):
            return names[0]
        raise UsageError(f"{self.tests} does not import {stem}. Name the file that it tests.")


def first_mutants(audit: Audit) -> dict[str, bytes]:
    """A few of the generated mutants that the tests kill, spread over tests and lines."""
    module = audit.module
    killed = [(m, j.killed_by) for m, j in audit.generated if j.fate == Fate.KILLED]
    used: Counter[object] = Counter()
    files = {}
    for number in range(1, min(MUTANTS_KEPT, len(killed)) + 1):
        mutant, killer = min(
            killed,
            # A mutant that only puts in a None comes last, since any test notices that.
            key=lambda pair: (
                "None" in pair[0].new,
                used[pair[0].line] + used[pair[0].function] + used[pair[1]],
            ),
        )
        killed.remove((mutant, killer))
        used.update([mutant.line, mutant.function, killer])
        manifest = {
            "title": f"A small mistake in {mutant.function}",
            "hint": f"Compare {mutant.function} with the brief, case by case.",
            "nudge": f"Is all that {mutant.function} promises checked?",
            "killed_by": [killer],
            "edits": [_edit(module.reference, mutant)],
        }
        files[f"mutants/{module.id}/g{number:02}.toml"] = tomli_w.dumps(manifest).encode()
    return files


def _edit(reference: bytes, mutant: Generated) -> dict[str, str]:
    """The changed lines, with as many before them as make the place unique."""
    text = importlib.util.decode_source(reference)
    before, after = (
        text.splitlines(True),
        importlib.util.decode_source(mutant.source).splitlines(True),
    )
    start, end, new_end = changed_range(before, after)
    while start and text.count("".join(before[start:end])) != 1:
        start -= 1
    return {"old": "".join(before[start:end]), "new": "".join(after[start:new_end])}


def _offered(tree: ast.Module, imported: set[str]) -> list[str]:
    """Public functions and classes, and whatever else the tests import by name."""
    names = []
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            if node.name[0] != "_" or node.name in imported:
                names.append(node.name)
        elif assigned(node) in imported - {""}:
            names.append(assigned(node))
    return list(dict.fromkeys(names))


def _imports(file: File) -> set[str]:
    return static_analysis.imports(each.node for each in statements_of(_parse(file)))


def _parse(file: File) -> ast.Module:
    try:
        return parse(file)
    except InvalidSubmissionError as error:
        raise UsageError(str(error)) from error
