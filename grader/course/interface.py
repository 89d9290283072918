"""What a reference offers, as its source tells."""

import ast
import builtins
import weakref
from collections.abc import Collection

from grader.course.model import Interface
from grader.course.top_level import Definition, at_top_level

_nodes: weakref.WeakKeyDictionary[ast.Module, list[ast.AST]] = weakref.WeakKeyDictionary()


def nodes_of(tree: ast.Module) -> list[ast.AST]:
    """As `ast.walk` gives them, less the root and contexts. That would double the time to load."""
    if tree not in _nodes:
        nodes: list[ast.AST] = list(tree.body)
        for node in nodes:
            for value in vars(node).values():
                if type(value) is list:
                    nodes += [each for each in value if isinstance(each, ast.AST)]
                elif isinstance(value, ast.AST) and not isinstance(value, ast.expr_context):
                    nodes.append(value)
        _nodes[tree] = nodes
    return _nodes[tree]


def assigned(node: ast.stmt) -> list[str]:
    """The names that an assignment binds."""
    match node:
        case ast.Assign(targets):
            parts = (part for target in targets for part in ast.walk(target))
            return [p.id for p in parts if isinstance(p, ast.Name) and type(p.ctx) is ast.Store]
        case ast.AnnAssign(ast.Name(name)):
            return [name]
    return []


def names_in(tree: ast.Module) -> set[str]:
    """Every name that the module may define: by assignment, definition or import."""
    names = set()
    for node in nodes_of(tree):
        match node:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                names.add(name)
            case ast.Name(name, ast.Store()):
                names.add(name)
            case ast.alias(name, other_name):
                names.add(other_name or name)
    return names


def imported_names(statements: Collection[ast.AST]) -> dict[str, str]:
    """Each name that these statements import, with the dotted name of what it stands for."""
    found = {}
    for node in statements:
        match node:
            case ast.Import(aliases):
                for alias in aliases:
                    first = alias.name.partition(".")[0]
                    found[alias.asname or first] = alias.name if alias.asname else first
            case ast.ImportFrom(str(module), aliases, 0):
                found |= {each.asname or each.name: f"{module}.{each.name}" for each in aliases}
    found.pop("*", None)
    return found


def offered_by_default(tree: ast.Module, tested: Collection[str]) -> tuple[str, ...]:
    """Public functions and classes, and whatever else the catalog takes from the module."""
    names = []
    for node in at_top_level(tree):
        if isinstance(node, Definition) and (node.name[0] != "_" or node.name in tested):
            names.append(node.name)
        names += [name for name in assigned(node) if name in tested and name[:2] != "__"]
    return tuple(dict.fromkeys(names))


def read_interface(tree: ast.Module, listed: Collection[str], tested: Collection[str]) -> Interface:
    statements = list(at_top_level(tree))
    definitions = [node.name for node in statements if isinstance(node, Definition)]
    variables = [name for node in statements for name in assigned(node)]
    exceptions: list[str] = []
    for node in statements:
        for base in map(ast.unparse, node.bases) if isinstance(node, ast.ClassDef) else ():
            built_in = getattr(builtins, base, None)
            if base in exceptions or (
                isinstance(built_in, type) and issubclass(built_in, Exception)
            ):
                exceptions.append(node.name)  # type: ignore[attr-defined]
    imports = {
        n: dotted for n, dotted in imported_names(statements).items() if n not in definitions
    }
    public = [name for name in (*definitions, *variables, *imports) if name[0] != "_"]
    return Interface(
        definitions=tuple(name for name in listed if name in definitions or name not in variables),
        variables=tuple(name for name in listed if name not in definitions and name in variables),
        exceptions=tuple(name for name in exceptions if name in listed),
        imports=imports,
        star=tuple(dict.fromkeys(_all(statements) or public)),
        graded=tuple(
            dict.fromkeys([*listed, *(n for n in definitions + variables if n in tested)])
        ),
    )


def _all(statements: list[ast.stmt]) -> list[str]:
    """`__all__`, if it is written out and never added to."""
    naming = [
        node
        for node in statements
        if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr)
        if any(isinstance(part, ast.Name) and part.id == "__all__" for part in ast.walk(node))
    ]
    match naming:
        case [ast.Assign(value=ast.List(items) | ast.Tuple(items))]:
            return [str(item.value) for item in items if isinstance(item, ast.Constant)]
    return []
