"""Cuts a catalog down to some of its tests, with nothing left that only the others use."""

import ast
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from grader.course.interface import assigned
from grader.course.top_level import Definition, is_main_guard
from grader.sandbox.protocol.statements import names_bound, top_level
from grader.submission.reach import owner

# pytest and unittest use these without anything naming them.
_IMPLICIT = re.compile(
    r"(?i)pytest|set_?up|tear_?down|async(setup|teardown)|__|maxDiff|longMessage"
)


def with_only(
    trees: Mapping[str, ast.Module], tests: Collection[tuple[str, str]]
) -> Mapping[str, ast.Module]:
    """Each test is a file and a name in it. The trees are changed."""
    names = {part for _, name in tests for part in name.split("::")}
    for file, tree in trees.items():
        tree.body = top_level(tree)  # One import may name what is needed and what is not.
        own = [name.split("::") for where, name in tests if where == file]
        for path, scope in _scopes(tree, []):
            # A test may be inherited from a class, in any file, that no chosen test is named by.
            is_a_base = bool(path) and _is_a_base(path[-1], trees)
            scope.body = [
                node
                for node in scope.body
                if not is_main_guard(node)
                if not _is_a_test(node)
                or any(
                    [*path, name] in own or (is_a_base and name in names) for name in _names(node)
                )
            ]
    scopes = [scope for tree in trees.values() for _, scope in _scopes(tree, [])]
    while _drop_unused(trees, scopes, names):
        pass
    for scope in scopes:
        scope.body = scope.body or [ast.Pass()]
    return trees


def _scopes(
    scope: ast.Module | ast.ClassDef, path: list[str]
) -> Iterator[tuple[list[str], ast.Module | ast.ClassDef]]:
    yield path, scope
    for node in scope.body:
        if isinstance(node, ast.ClassDef):
            yield from _scopes(node, [*path, node.name])


def _is_a_base(name: str, trees: Mapping[str, ast.Module]) -> bool:
    classes = (n for tree in trees.values() for n in ast.walk(tree) if isinstance(n, ast.ClassDef))
    return any(ast.unparse(b).rpartition(".")[2] == name for each in classes for b in each.bases)


def _is_a_test(node: ast.stmt) -> bool:
    if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        return False
    return node.name.startswith("test") and "fixture" not in str(
        [*map(ast.unparse, node.decorator_list)]
    )


def _names(node: ast.stmt) -> list[str]:
    """Those that it defines, or adds to."""
    match node:
        case ast.AugAssign(target) | ast.Assign([ast.Subscript(target)]):
            return list(owner(target))
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "extend" | "update"))):
            return [name]
    return assigned(node) or names_bound(node)


def _drop_unused(
    trees: Mapping[str, ast.Module], scopes: list[ast.Module | ast.ClassDef], kept: set[str]
) -> bool:
    uses = Counter(word for tree in trees.values() for word in _words(tree))
    dropped = False
    for scope in scopes:
        for node in list(scope.body):
            names = _names(node)
            own = Counter(_words(node))
            is_used = any(n in kept or _IMPLICIT.match(n) or uses[n] > own[n] for n in names)
            decorators = node.decorator_list if isinstance(node, Definition) else []
            is_automatic = "autouse" in str([*map(ast.unparse, decorators)]) or {
                "*",
                "annotations",
            } & {*names}
            if names and not (is_used or is_automatic):
                scope.body.remove(node)
                dropped = True
    return dropped


def _words(tree: ast.AST) -> Iterator[str]:
    """The names that code may refer to. A fixture is asked for by an argument or a text."""
    for node in ast.walk(tree):
        match node:
            case ast.Name(word, ast.Load()) | ast.Attribute(attr=word) | ast.arg(word):
                yield word
            case ast.Constant(str(word)):
                yield word
            case ast.ImportFrom(names=aliases):
                yield from (alias.name for alias in aliases)
