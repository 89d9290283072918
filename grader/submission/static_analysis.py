"""The modules and the forbidden names that statements use, read without running them."""

import ast
import builtins
import fnmatch
from collections import ChainMap
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from grader.sandbox.protocol.statements import names_bound
from grader.submission.trees import children, statements_in, walk

_Dotted = ast.Name | ast.Attribute


@dataclass(frozen=True)
class Violation:
    """A use of a name that the module forbids."""

    name: str
    line: int
    file: str = ""
    tests: tuple[str, ...] = ()
    """The tests in which it was called, if nothing else shows it."""
    cell: int | None = None


def imports(statements: Iterable[ast.stmt], package: str = "") -> set[str]:
    """Each name that an import may mean as a module, with relative ones resolved."""
    found: set[str] = set()
    for node in statements_in(statements):
        if isinstance(node, ast.Import):
            found.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parents = package.split(".")
            base = parents[: len(parents) + 1 - node.level] if node.level else []
            module = ".".join(filter(None, [*base, node.module]))
            found.update([module, *(f"{module}.{alias.name}" for alias in node.names)])
    return found


def violations(
    statements: list[ast.stmt],
    forbidden: Collection[str],
    file: str,
    left_out: Collection[ast.AST] = (),
) -> set[Violation]:
    """Uses of forbidden names, through imports and plain aliases."""
    nodes = list(_nodes(statements)) if forbidden else []
    meanings = {
        name: name for name in {p.partition(".")[0] for p in forbidden} & set(dir(builtins))
    }
    for name in [name for node in nodes for name in _file_wide_names(node)] if meanings else ():
        meanings.pop(name, None)
    for node in nodes:
        meanings.update(_bindings(node))
        if isinstance(node, ast.FunctionDef):
            meanings.pop(node.name, None)
        if isinstance(node, ast.Assign) and (meaning := _resolve(node.value, meanings)):
            meanings.update((t.id, meaning) for t in node.targets if isinstance(t, ast.Name))
    # Most files name nothing that is forbidden, and need no closer look.
    names = {_resolve(node, meanings) for node in nodes if isinstance(node, _Dotted)}
    if not (banned := {name for name in names if name and _matches(name, forbidden)}):
        return set()
    found = set()
    for statement in statements:
        visible = ChainMap[str, str](dict.fromkeys(_local_names(statement, meanings), ""), meanings)
        ignored = set(_not_uses(statement))
        ignored.update(_nodes(node for node in children(statement) if node in left_out))
        for node in walk(statement):
            if isinstance(node, _Dotted) and node not in ignored:
                used = isinstance(node.ctx, ast.Load) and _resolve(node, visible)
                if used and used in banned:
                    found.add(Violation(used, node.lineno, file))
    return found


def _nodes(statements: Iterable[ast.AST]) -> Iterator[ast.AST]:
    return (node for statement in statements for node in walk(statement))


def _file_wide_names(node: ast.AST) -> list[str]:
    return names_bound(node) if getattr(node, "col_offset", None) == 0 else []


def _not_uses(statement: ast.stmt) -> Iterator[ast.AST]:
    """Annotations, and the first parts of dotted names."""
    for node in walk(statement):
        match node:
            case ast.Attribute(value):
                yield value
            case ast.arg(annotation=hint) | ast.AnnAssign(annotation=hint) if hint:
                yield from walk(hint)
            case ast.FunctionDef(returns=hint) if hint:
                yield from walk(hint)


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
        for node in walk(statement)
        if isinstance(node, ast.Assign) and _resolve(node.value, meanings)
        for target in node.targets
    }
    names = set()
    for node in walk(statement):
        if isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.update([] if id(node) in aliased else [node.id])
    return names


def _resolve(node: ast.expr, meanings: Mapping[str, str]) -> str | None:
    attributes: list[str] = []
    while isinstance(node, ast.Attribute) and len(attributes) < 20:
        attributes.insert(0, node.attr)
        node = node.value
    base = isinstance(node, ast.Name) and meanings.get(node.id)
    return ".".join([base, *attributes])[:200] if base else None


def _matches(name: str, patterns: Iterable[str]) -> bool:
    return any(
        fnmatch.fnmatchcase(name, p) or fnmatch.fnmatchcase(name, f"{p}.*") for p in patterns
    )
