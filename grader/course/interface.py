"""What a reference offers and what a catalog tests, as their source tells."""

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
    """Every name that the module may define: by assignment, definition or import."""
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


def tests_in(scope: ast.Module | ast.ClassDef) -> dict[str, str]:
    """Each test by pytest's name for it, with the first line of its docstring."""
    tests: dict[str, str] = {}
    members: dict[str, dict[str, str]] = {}
    cases = {"TestCase"}
    for node in scope.body:
        if isinstance(node, ast.FunctionDef) and node.name.startswith("test"):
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
