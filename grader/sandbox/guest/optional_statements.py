"""Runs a file so that a statement which nothing graded needs may fail, at the cost of a note."""

import ast
import contextlib
import os
from collections.abc import Iterator

from ..protocol.messages import Source
from ..protocol.statements import annotation_of, names_bound, top_level
from . import packages
from .bridge.calls import BlockedAtImport
from .captured_output import CapturedOutput
from .notebook_cells import in_their_cells
from .tracebacks import Tracebacks

NAME = "__optional__"
"""The global under which a file finds `OptionalStatements.run`."""


def guarded_tree(source: Source) -> ast.Module:
    """The file with each optional statement inside `with __optional__(...)`."""
    tree = ast.parse(source.code, source.path)
    optional, left_out = set(source.optional), set(source.left_out)
    statements = top_level(tree)
    _quote_annotations(tree, {name for at in optional for name in _from_a_package(statements[at])})
    pairs = [
        (node, _guarded(node, source, index in optional))
        for index, node in enumerate(statements)
        if index not in left_out
    ]
    tree.body = in_their_cells(pairs, source.code) if source.is_notebook else [p[1] for p in pairs]
    return tree


def _from_a_package(node: ast.stmt) -> list[str]:
    match node:
        case ast.Import([ast.alias(module)]) | ast.ImportFrom(str(module)):
            is_there = packages.is_on_both_sides(module.partition(".")[0])
            return [] if is_there else names_bound(node)
    return []


def _quote_annotations(tree: ast.Module, doubtful: set[str]) -> None:
    """So `def f(table: pd.DataFrame)` is defined even if pandas is missing."""
    for node in ast.walk(tree) if doubtful else ():
        hint = annotation_of(node)
        if hint and any(isinstance(n, ast.Name) and n.id in doubtful for n in ast.walk(hint)):
            quoted = ast.copy_location(ast.Constant(ast.unparse(hint)), hint)
            setattr(node, "annotation" if isinstance(node, ast.arg) else "returns", quoted)


def _guarded(node: ast.stmt, source: Source, is_optional: bool) -> ast.stmt:
    is_future = isinstance(node, ast.ImportFrom) and node.module == "__future__"
    if is_future or not (is_optional or source.is_notebook):
        return node
    targets = node.targets if isinstance(node, ast.Assign) else []
    names = [name for each in (node, *targets) for name in names_bound(each)]
    place = f"{os.path.basename(source.path)}, line {node.lineno}"
    call = ast.Call(
        ast.Name(NAME, ast.Load()),
        [ast.Constant(is_optional), *map(ast.Constant, [place, *names])],
        [],
    )
    for part in ast.walk(call):
        ast.copy_location(part, node)
    return ast.copy_location(ast.With([ast.withitem(call)], [node]), node)


class OptionalStatements:
    def __init__(self, output: CapturedOutput, tracebacks: Tracebacks, is_quiet: bool) -> None:
        """What fails in a reference's notebook is noted only for its author."""
        self._is_quiet = is_quiet
        self._output = output
        self._tracebacks = tracebacks
        self._imported: set[str] = set()
        self._is_first_import = False
        self._running = 0
        self.last_error: type[BaseException] | None = None
        """Its class, unless that only followed from an earlier one."""

    @property
    def excuse_calls(self) -> bool:
        """Only a file's first import does: a graded function could run it again, for its result."""
        return self._is_first_import and self._running > 0

    @contextlib.contextmanager
    def importing(self, path: str) -> Iterator[None]:
        outer, self._is_first_import = self._is_first_import, path not in self._imported
        self._imported.add(path)
        try:
            yield
        finally:
            self._is_first_import = outer

    @contextlib.contextmanager
    def run(self, is_optional: bool, place: str, *names: str) -> Iterator[None]:
        """`names` are those that the statement would have defined."""
        self._running += is_optional
        try:
            yield
        except BaseException as error:
            undefined = self._tracebacks.undefined
            if isinstance(error, NameError) and error.name in undefined:
                note = undefined[error.name]
            else:
                self.last_error = type(error)
                blocked = isinstance(error, BlockedAtImport)
                cause = "It calls a module that is missing." if blocked else ""
                note = f"{place} was skipped. {cause or self._tracebacks.summary(error)}"
                self._output.notes.update([] if self._is_quiet else [note])
            undefined.update(dict.fromkeys(names, note))
        finally:
            self._running -= is_optional
