"""What a reference offers, as its source tells."""

import ast
import builtins
from collections.abc import Collection

from grader.course.model import Interface


def assigned(node: ast.stmt) -> str:
    match node:
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            return name
    return ""


def names_in(tree: ast.Module) -> set[str]:
    """Those that it may define, in whatever way."""
    names = set()
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Name(name, ast.Store()):
                names.add(name)
            case ast.alias(name, other_name):
                names.add(other_name or name)
    return names


def read_interface(tree: ast.Module, listed: Collection[str]) -> Interface:
    exceptions: dict[str, str] = {}
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            for base in map(ast.unparse, node.bases):
                built_in = getattr(builtins, base, None)
                if base in exceptions:
                    exceptions[node.name] = base if base in listed else exceptions[base]
                elif isinstance(built_in, type) and issubclass(built_in, Exception):
                    exceptions[node.name] = base
    constants = [name for name in map(assigned, tree.body) if name in listed and name.isupper()]
    return Interface(
        callables=tuple(name for name in listed if name not in (*exceptions, *constants)),
        constants=tuple(constants),
        exceptions={name: base for name, base in exceptions.items() if name in listed},
    )
