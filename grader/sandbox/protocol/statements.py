"""How host and guest number the statements at the top level of a file."""

import ast
import copy


def top_level(tree: ast.Module) -> list[ast.stmt]:
    """An import counts once for each name, since one of them may be needed and another not."""
    statements: list[ast.stmt] = []
    for node in tree.body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                statements.append(single := copy.copy(node))
                single.names = [alias]
        else:
            statements.append(node)
    return statements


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
