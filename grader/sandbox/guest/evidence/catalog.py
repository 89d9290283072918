"""The catalog's own text, and the values that its expressions had when a test failed."""

import ast
import builtins
import functools
from collections.abc import Iterator, Mapping
from itertools import islice
from types import CodeType, FrameType
from typing import Any

from _pytest.assertion.rewrite import AssertionRewriter

from .steps import Place

UNKNOWN: Any = object()
Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


class Catalog:
    def __init__(self, files: Mapping[str, bytes], folder: str) -> None:
        self._files = files
        self._folder = folder
        self._parents: dict[ast.AST, ast.AST] = {}
        self._ends = functools.cache(self._read)

    def has(self, code: CodeType) -> bool:
        return code.co_filename.removeprefix(self._folder) in self._files

    def node_at(self, place: Place | None) -> ast.expr | ast.stmt | None:
        """The expression or statement that an instruction belongs to."""
        if place is None or not self.has(place.code):
            return None
        positions = islice(place.code.co_positions(), place.offset // 2, None)
        line, last_line, column, last_column = next(positions)
        found = self._ends(place.code.co_filename).get((last_line, last_column), [])
        exact = [node for node in found if (node.lineno, node.col_offset) == (line, column)]
        # A method's call on a later line than its object begins, for Python, at the method's name.
        calls = [node for node in found if isinstance(node, ast.Call | ast.Attribute)]
        return next(reversed(exact or calls or found), None)

    def lambda_of(self, code: CodeType) -> ast.Lambda | None:
        if code.co_name != "<lambda>" or not self.has(code):
            return None
        ends = self._ends(code.co_filename)
        places = {(line, column) for _, line, _, column in code.co_positions()}
        holders = (self._parents.get(node) for place in places for node in ends.get(place, ()))
        found = [node for node in holders if isinstance(node, ast.Lambda)]
        return min(found, key=lambda node: (node.lineno, node.col_offset), default=None)

    def around(self, node: ast.AST | None) -> Iterator[ast.AST]:
        """The node, and then all that holds it."""
        while node is not None:
            yield node
            node = self._parents.get(node)

    def statement(self, node: ast.AST | None) -> ast.stmt | None:
        return next((each for each in self.around(node) if isinstance(each, ast.stmt)), None)

    def assigned_to(self, node: ast.AST | None) -> ast.expr | None:
        match self._parents.get(node) if node else None:
            case ast.Assign([target]) | ast.AnnAssign(target) | ast.NamedExpr(target):
                return target
        return None

    def after(self, statement: ast.stmt) -> list[ast.stmt]:
        """The rest of its block."""
        block = getattr(self._parents[statement], "body", [])
        return block[block.index(statement) + 1 :] if statement in block else []

    def _read(self, path: str) -> dict[tuple[int | None, int | None], list[ast.expr | ast.stmt]]:
        """A file's nodes by where they end, the outermost first."""
        ends: dict[tuple[int | None, int | None], list[ast.expr | ast.stmt]] = {}
        for node in ast.walk(ast.parse(self._files[path.removeprefix(self._folder)])):
            self._parents |= dict.fromkeys(ast.iter_child_nodes(node), node)
            if isinstance(node, ast.expr | ast.stmt):
                ends.setdefault((node.end_lineno, node.end_col_offset), []).append(node)
        return ends


class Scene:
    """A frame of the catalog's, at the statement where it failed."""

    def __init__(self, catalog: Catalog, frame: FrameType, offset: int) -> None:
        self.frame = frame
        self.node = catalog.node_at(Place(frame.f_code, offset))
        self.statement = catalog.statement(self.node)
        self._names = {**vars(builtins), **frame.f_globals, **frame.f_locals}
        self._temporaries: dict[ast.AST, str] = {}

    def read_temporaries(self) -> None:
        """For an `assert` that was evaluated to its end."""
        if isinstance(self.statement, ast.Assert):
            self._temporaries = _Temporaries().of(self.statement)

    def value(self, node: ast.AST | None) -> Any:
        """`UNKNOWN` unless that can be told without running anything."""
        if isinstance(node, ast.Name):
            return self._names.get(node.id, UNKNOWN)
        if node in self._temporaries:
            return self._names.get(self._temporaries[node], UNKNOWN)
        try:
            return ast.literal_eval(node)  # type: ignore[arg-type]
        except (ValueError, TypeError):
            return UNKNOWN


class _Temporaries(AssertionRewriter):
    """pytest keeps each part of an assertion in a variable. Rewriting it again tells which."""

    def __init__(self) -> None:
        super().__init__("", None, b"")
        self._found: dict[ast.AST, str] = {}

    def of(self, statement: ast.Assert) -> dict[ast.AST, str]:
        self.visit(statement)
        return self._found

    def visit(self, node: ast.AST) -> Any:
        result = super().visit(node)
        if isinstance(node, ast.expr) and isinstance(result[0], ast.Name):
            self._found[node] = result[0].id
        return result


def called_name(node: ast.AST | None) -> str:
    """`allclose`, for `np.allclose(a, b)`."""
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name
    return ""
