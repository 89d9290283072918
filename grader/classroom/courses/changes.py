"""How one version of a course differs from another."""

import ast
from dataclasses import dataclass
from typing import Literal

from grader.course.files import is_pointer
from grader.course.loading import MANIFEST
from grader.course.model import Course, Module
from grader.parsing import syntax_tree
from grader.submission import display
from grader.submission.uploads import File

MAX_DIFFS = 30
MAX_FILES_LISTED = 500
_MAX_COMPARED_BYTES = 2**20

Change = Literal["added", "removed", "changed"]


@dataclass(frozen=True)
class ModuleChange:
    module: str
    title: str
    change: Change | Literal["affected"]
    """An affected module has the same files, but something that it runs with has changed."""
    tests_added: list[str]
    tests_removed: list[str]
    tests_changed: list[str]
    """In their own code, or in their settings."""
    points_before: float
    points_after: float


@dataclass(frozen=True)
class FileChange:
    path: str
    change: Change
    diff: str
    why_no_diff: str


def changed_paths(before: Course, after: Course) -> list[str]:
    paths = before.files.keys() | after.files.keys()
    return sorted(path for path in paths if before.files.get(path) != after.files.get(path))


def changed_modules(before: Course, after: Course) -> dict[str, Change | Literal["affected"]]:
    ids = [*after.modules, *(key for key in before.modules if key not in after.modules)]
    owners = {path: _owner(path, ids) for path in changed_paths(before, after)}
    # None stands for what all modules share.
    running = {key for path, key in owners.items() if _may_be_run(path, before, after)}
    found: dict[str, Change | Literal["affected"]] = {}
    for key in ids:
        if key in owners.values():
            found[key] = _change(key in before.modules, key in after.modules)
        elif running & {None, *(each.id for each in after.dependencies(after.modules[key]))}:
            found[key] = "affected"
    return found


def module_changes(before: Course, after: Course) -> list[ModuleChange]:
    changes = []
    for key, change in changed_modules(before, after).items():
        old, new = before.modules.get(key), after.modules.get(key)
        had, has = _tests(old), _tests(new)
        changes.append(
            ModuleChange(
                module=key,
                title=(new or before.modules[key]).manifest.title,
                change=change,
                tests_added=[name for name in has if name not in had],
                tests_removed=[name for name in had if name not in has],
                tests_changed=[name for name in has if name in had and has[name] != had[name]],
                points_before=_points(old),
                points_after=_points(new),
            )
        )
    return changes


def file_changes(before: Course, after: Course) -> list[FileChange]:
    """The first few. Files that both versions have come first, and so get the diffs."""
    paths = changed_paths(before, after)
    paths.sort(key=lambda path: not (path in before.files and path in after.files))
    changes, diffs_left = [], MAX_DIFFS
    for path in paths[:MAX_FILES_LISTED]:
        old, new = before.files.get(path, b""), after.files.get(path, b"")
        diff = ""
        if is_pointer(path):
            why = "It is a data file."
        elif max(len(old), len(new)) > _MAX_COMPARED_BYTES:
            why = "It is too large to compare here."
        elif not diffs_left:
            why = f"Only {MAX_DIFFS} files are compared."
        else:
            diffs_left -= 1
            texts = display.texts([display.code_of(File(path, each)) for each in (old, new)])
            diff = display.diff(texts[0], texts[1], "in use", "uploaded")
            why = "" if diff else "No line differs in the part that can be shown."
        change = _change(path in before.files, path in after.files)
        changes.append(FileChange(path, change, diff, why))
    return changes


def _change(was_there: bool, is_there: bool) -> Change:
    return "changed" if was_there and is_there else "removed" if was_there else "added"


def _owner(path: str, ids: list[str]) -> str | None:
    inner = path.partition("/")[2]
    return max((key for key in ids if inner.startswith(f"{key}/")), key=len, default=None)


def _may_be_run(path: str, before: Course, after: Course) -> bool:
    if path == MANIFEST:
        old, new = before.manifest, after.manifest
        return (old.extended_tests, old.by_value) != (new.extended_tests, new.by_value)
    return not (path.startswith("mutants/") or path.endswith("/brief.md"))


def _points(module: Module | None) -> float:
    return sum(test.settings.points for test in module.judged_tests) if module else 0


def _tests(module: Module | None) -> dict[str, object]:
    if module is None:
        return {}
    written = {file: _definitions(code) for file, code in module.catalog_files.items()}
    found: dict[str, object] = {}
    for test in module.tests:
        file = module.file_of(test.name)
        found[test.name] = test, written.get(file, {}).get(test.name.removeprefix(f"{file}::"))
    return found


def _definitions(code: bytes) -> dict[str, str]:
    """Each function and method, by pytest's name for it, without its comments and layout."""
    try:
        body = syntax_tree(code).body
    except (SyntaxError, ValueError):  # A helper that nothing imports may be broken.
        return {}
    functions = (ast.FunctionDef, ast.AsyncFunctionDef)
    named = {node.name: node for node in body if isinstance(node, functions)}
    for outer in (node for node in body if isinstance(node, ast.ClassDef)):
        named |= {f"{outer.name}::{n.name}": n for n in outer.body if isinstance(n, functions)}
    return {name: ast.dump(node) for name, node in named.items()}
