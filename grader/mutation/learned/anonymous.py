"""A student's code without what may name its author."""

import ast

from grader.sandbox.protocol.statements import top_level
from grader.submission.limited import Limit, limited
from grader.submission.syntax import parse
from grader.submission.uploads import File

_LIMIT = Limit(cpu_seconds=3, mebibytes=512)


def anonymous(code: bytes, demo: tuple[int, ...]) -> str:
    """It loses its comments, its docstrings and the `demo` statements, which nothing needs."""
    return limited(_LIMIT, _stripped, code, demo)


def _stripped(code: bytes, demo: tuple[int, ...]) -> str:
    statements = top_level(parse(File("mutant.py", code)))
    left_out = set(demo)
    tree = ast.Module([each for i, each in enumerate(statements) if i not in left_out], [])
    for node in ast.walk(tree):
        for name in ("body", "orelse", "finalbody"):
            if isinstance(block := getattr(node, name, None), list) and block:
                block[:] = [each for each in block if not _is_prose(each)] or [ast.Pass()]
    return ast.unparse(tree) + "\n"


def _is_prose(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
