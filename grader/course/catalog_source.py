"""What a catalog tests and needs, as its source tells."""

import ast
import sys
from collections.abc import Collection, Iterator, Mapping
from pathlib import PurePosixPath

from grader.course.interface import imported_names, nodes_of
from grader.course.top_level import at_top_level

_CONCURRENT = {"threading", "_thread", "asyncio", "concurrent", "multiprocessing"}
_CAPTURING = {"capsys", "capfd", "redirect_stdout", "stdout", "sys.stdout", "doctest"}


def tests_in(scope: ast.Module | ast.ClassDef) -> dict[str, str]:
    """Each test by pytest's name for it, with the first line of its docstring."""
    tests: dict[str, str] = {}
    members: dict[str, dict[str, str]] = {}
    cases = {"TestCase", "IsolatedAsyncioTestCase"}
    for node in scope.body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            if node.name.startswith("test"):
                tests[node.name] = (ast.get_docstring(node) or "").partition("\n")[0]
        elif isinstance(node, ast.ClassDef):
            bases = [ast.unparse(base).rpartition(".")[2] for base in node.bases]
            inherited = {name: text for b in bases for name, text in members.get(b, {}).items()}
            members[node.name] = inherited | tests_in(node)
            if cases.intersection(bases):
                cases.add(node.name)
            if node.name in cases or node.name.startswith("Test"):
                tests |= {f"{node.name}::{name}": text for name, text in members[node.name].items()}
    return tests


class CatalogSource:
    def __init__(self, trees: Mapping[str, ast.Module]) -> None:
        """`trees` are the catalog's files."""
        self._trees = trees
        self._nodes = {name: nodes_of(tree) for name, tree in trees.items()}

    def tested_names(self, module: str) -> set[str]:
        """The names that it takes from this module."""
        dotted = {name for nodes in self._nodes.values() for name in _dotted_names(nodes)}
        prefix = f"{module}."
        names = {n.removeprefix(prefix).partition(".")[0] for n in dotted if n.startswith(prefix)}
        for nodes in self._nodes.values():
            for node in nodes:
                match node:
                    case ast.ImportFrom(source, [ast.alias("*")]) if source == module:
                        names |= {each.id for each in nodes if isinstance(each, ast.Name)}
        return names

    def imports_at_once(self, module: str) -> bool:
        statements = [node for tree in self._trees.values() for node in at_top_level(tree)]
        return any(f"{name}.".startswith(f"{module}.") for name in _imports(statements))

    def libraries(self) -> set[str]:
        return libraries_in([node for nodes in self._nodes.values() for node in nodes])

    def reads_prints(self) -> bool:
        """Whether its code names a way to capture them. A comment or a message does not count."""
        for node in (node for nodes in self._nodes.values() for node in nodes):
            match node:
                case (
                    ast.Name(word)
                    | ast.arg(word)
                    | ast.Attribute(attr=word)
                    | ast.alias(word)
                    | ast.ImportFrom(str(word))
                    | ast.Constant(str(word))
                ) if word in _CAPTURING:
                    return True
        return False

    def assigned_attributes(self) -> tuple[str, ...]:
        """As in `time.sleep = ...`, which replaces a library's function all by itself."""
        stores = (_dotted_names(nodes, only_stores=True) for nodes in self._nodes.values())
        return tuple(sorted({name for names in stores for name in names}))

    def with_helpers(self, files: Collection[str]) -> list[str]:
        """These files, with conftest.py and what they import from beside them."""
        folders = dict.fromkeys(folder for name in files for folder in PurePosixPath(name).parents)
        around = [str(each / name) for each in folders for name in ("conftest.py", "__init__.py")]
        found = [name for name in (*files, *around) if name in self._trees]
        for name in found:
            words = {part for each in _imports(self._nodes[name]) for part in each.split(".")}
            found += [
                other
                for other in self._trees
                if other not in found and _may_be_imported(PurePosixPath(other), words, folders)
            ]
        return found


def _may_be_imported(file: PurePosixPath, words: set[str], folders: Collection[object]) -> bool:
    """A package comes whole, unless it holds test files, which must not bring each other along."""
    outermost = next((p for p in reversed(file.parents) if p not in folders), file)
    return outermost.stem in words


def libraries_in(nodes: Collection[ast.AST]) -> set[str]:
    """The dotted names that are imported from outside the standard library."""
    ordinary = {*sys.stdlib_module_names, "", "numpy", "pytest", "_lib"}
    return {name for name in _imports(nodes) if name.partition(".")[0] not in ordinary}


def is_concurrent(tree: ast.Module) -> bool:
    """Whether the code has any use for threads or an event loop."""
    nodes = nodes_of(tree)
    by_name = [
        str(node.args[0].value)
        for node in nodes
        if isinstance(node, ast.Call) and node.args and isinstance(node.args[0], ast.Constant)
        if _last_name(node.func).endswith(("__import__", "import_module"))
    ]
    packages = {name.partition(".")[0] for name in (*_imports(nodes), *by_name)}
    return bool(packages & _CONCURRENT) or any(type(n) is ast.AsyncFunctionDef for n in nodes)


def _last_name(node: ast.expr) -> str:
    return node.attr if isinstance(node, ast.Attribute) else ast.unparse(node)


def _imports(nodes: Collection[ast.AST]) -> Iterator[str]:
    for node in nodes:
        match node:
            case ast.Import(aliases):
                yield from (alias.name for alias in aliases)
            case ast.ImportFrom(module, aliases):
                yield from (f"{module or ''}.{alias.name}" for alias in aliases)


def _dotted_names(nodes: list[ast.AST], only_stores: bool = False) -> Iterator[str]:
    """The full names of what is imported, and of the attributes that are taken from that."""
    imported = imported_names(nodes)
    if not only_stores:
        yield from imported.values()
    for node in nodes:
        if isinstance(node, ast.Attribute) and (not only_stores or type(node.ctx) is not ast.Load):
            path: list[str] = []
            owner: ast.expr = node
            while isinstance(owner, ast.Attribute):
                path, owner = [owner.attr, *path], owner.value
            if isinstance(owner, ast.Name) and owner.id in imported:
                yield ".".join([imported[owner.id], *path])
