"""Walks over syntax trees. They are several times as quick as `ast.walk`, by visiting less."""

import ast
from collections.abc import Iterable

_MARKERS = {"ctx", "op", "ops"}
_BLOCKS = ("body", "handlers", "orelse", "finalbody", "cases")


def children(node: ast.AST) -> list[ast.AST]:
    """Without contexts and operators, which hold nothing."""
    found: list[ast.AST] = []
    for name in node._fields:
        if name not in _MARKERS:
            value = getattr(node, name, None)
            if isinstance(value, ast.AST):
                found.append(value)
            elif isinstance(value, list):
                found += [each for each in value if isinstance(each, ast.AST)]
    return found


def walk(root: ast.AST) -> list[ast.AST]:
    """In the order of `ast.walk`."""
    for node in (found := [root]):
        found += children(node)
    return found


def statements_in(roots: Iterable[ast.stmt]) -> list[ast.AST]:
    """These and all statements inside them, with the `except` and `case` clauses between."""
    found: list[ast.AST] = list(roots)
    for node in found:
        for name in _BLOCKS:
            found += getattr(node, name, ())
    return found
