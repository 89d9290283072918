"""How host and guest number the statements at the top level of a file."""

import ast
import copy


def top_level(tree: ast.Module) -> list[ast.stmt]:
    """An import counts once for each name, since one of them may be needed and another not."""
    statements: list[ast.stmt] = []
    for node in (each for statement in tree.body for each in _without_idle_try(statement)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                statements.append(single := copy.copy(node))
                single.names = [alias]
        else:
            statements.append(node)
    return statements


def annotation_of(node: ast.AST) -> ast.expr | None:
    """That of a function's argument or result."""
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        return node.returns
    return node.annotation if isinstance(node, ast.arg) else None


def names_bound(node: ast.AST) -> list[str]:
    """The names that this node itself, and none inside it, gives a value or deletes."""
    match node:
        case ast.Name(name, ast.Store() | ast.Del()) | ast.arg(name):
            return [name]
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return [name]
        case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)):
            return [name]
        case ast.Import(aliases) | ast.ImportFrom(names=aliases):
            return [alias.asname or alias.name.partition(".")[0] for alias in aliases]
    return []


def _without_idle_try(node: ast.stmt) -> list[ast.stmt]:
    """A `try` around imports that only gives up when one fails is the same as those imports."""
    match node:
        case ast.Try(body, handlers, [], []) if all(
            isinstance(each, ast.Import | ast.ImportFrom) for each in body
        ) and all(_gives_up(handler.body[-1]) for handler in handlers):
            return body
    return [node]


def _gives_up(node: ast.stmt) -> bool:
    match node:
        case ast.Expr(ast.Call(ast.Name("exit" | "quit") | ast.Attribute(attr="exit"))):
            return True
    return isinstance(node, ast.Raise)
