"""What a source file uses, read without running it."""

import ast
import fnmatch
from collections import ChainMap
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Violation:
    """A use of a name that the module forbids."""

    name: str
    line: int
    file: str = ""


class Analysis:
    """Splits a file into its demo and the rest.

    The demo is the main guard and the functions that only it reaches.
    """

    def __init__(self, tree: ast.Module, entry_points: Collection[str] | None) -> None:
        """`entry_points` are the functions that others call. None means all of them."""
        self._tree = tree
        guards = [node for node in tree.body if isinstance(node, ast.If) and _is_main_guard(node)]
        demo = [statement for guard in guards for statement in guard.body]
        rest = list(set(tree.body) - set(guards))
        rest += [statement for guard in guards for statement in guard.orelse]
        functions = {node.name: node for node in rest if isinstance(node, ast.FunctionDef)}
        roots = [
            node
            for node in rest
            if not isinstance(node, ast.FunctionDef)
            or entry_points is None
            or node.name in entry_points
        ]
        if demo:
            demo += set(_reached(demo, functions)) - set(_reached(roots, functions))
        self._demo_names = _names(demo)
        self._code = sorted(set(rest) - set(demo), key=lambda node: node.lineno)
        self._nodes = [node for statement in self._code for node in ast.walk(statement)]

    def imports(self, package: str) -> set[str]:
        """Each name that an import may mean as a module, with relative ones resolved."""
        found: set[str] = set()
        for node in self._nodes:
            if isinstance(node, ast.Import):
                found.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                parents = package.split(".")
                base = parents[: len(parents) + 1 - node.level] if node.level else []
                module = ".".join(filter(None, [*base, node.module]))
                found.update([module, *(f"{module}.{alias.name}" for alias in node.names)])
        return found

    def demo_imports(self) -> tuple[int, ...]:
        used = {node.id for node in self._nodes if isinstance(node, ast.Name)}
        return tuple(
            node.lineno
            for node in self._tree.body
            if (bound := dict(_bindings(node)).keys())
            and bound & self._demo_names
            and not bound & used
        )

    def violations(self, forbidden: Collection[str], file: str) -> list[Violation]:
        """Uses of forbidden names, through imports and plain aliases."""
        meanings: dict[str, str] = {}
        for node in self._nodes:
            meanings.update(_bindings(node))
            if isinstance(node, ast.FunctionDef):
                meanings.pop(node.name, None)
            if isinstance(node, ast.Assign) and (meaning := _resolve(node.value, meanings)):
                meanings.update((t.id, meaning) for t in node.targets if isinstance(t, ast.Name))

        found = set()
        # Most files name nothing that is forbidden, and need no closer look.
        suspicious = any(
            _matches(name, pattern)
            for name in {_resolve(n, meanings) for n in self._nodes if isinstance(n, ast.expr)}
            for pattern in forbidden
            if name
        )
        for statement in self._code if suspicious else ():
            visible = ChainMap[str, str](
                dict.fromkeys(_local_names(statement, meanings), ""), meanings
            )
            inner = {id(n.value) for n in ast.walk(statement) if isinstance(n, ast.Attribute)}
            for node in ast.walk(statement):
                if not isinstance(node, ast.Name | ast.Attribute) or id(node) in inner:
                    continue
                name = isinstance(node.ctx, ast.Load) and _resolve(node, visible)
                if name and any(_matches(name, pattern) for pattern in forbidden):
                    found.add(Violation(name, node.lineno, file))
        return list(found)


def _is_main_guard(node: ast.If) -> bool:
    return ast.unparse(node.test) in ("__name__ == '__main__'", "'__main__' == __name__")


def _names(statements: Iterable[ast.stmt]) -> set[str]:
    return {node.id for s in statements for node in ast.walk(s) if isinstance(node, ast.Name)}


def _reached(start: list[ast.stmt], functions: dict[str, ast.FunctionDef]) -> list[ast.stmt]:
    reached = list(start)
    left = dict(functions)
    for statement in reached:
        reached += [left.pop(name) for name in _names([statement]) if name in left]
    return reached


def _bindings(node: ast.AST) -> Iterator[tuple[str, str]]:
    """The names that an import binds, each with its full meaning."""
    if isinstance(node, ast.Import):
        for alias in node.names:
            top = alias.name.partition(".")[0]
            yield (alias.asname, alias.name) if alias.asname else (top, top)
    elif isinstance(node, ast.ImportFrom) and not node.level:
        for alias in node.names:
            yield alias.asname or alias.name, f"{node.module}.{alias.name}"


def _local_names(statement: ast.stmt, meanings: Mapping[str, str]) -> set[str]:
    """Names that a statement gives a meaning of its own, such as a variable called `qr`."""
    aliased = {
        id(target)
        for node in ast.walk(statement)
        if isinstance(node, ast.Assign) and _resolve(node.value, meanings)
        for target in node.targets
    }
    names = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.update([] if id(node) in aliased else [node.id])
    return names


def _resolve(node: ast.expr, meanings: Mapping[str, str]) -> str | None:
    if isinstance(node, ast.Name):
        return meanings.get(node.id)
    if isinstance(node, ast.Attribute) and (base := _resolve(node.value, meanings)):
        return f"{base}.{node.attr}"[:200]
    return None


def _matches(name: str, pattern: str) -> bool:
    return fnmatch.fnmatchcase(name, pattern) or fnmatch.fnmatchcase(name, f"{pattern}.*")
