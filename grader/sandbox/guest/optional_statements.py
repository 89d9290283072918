"""Runs a file so that a statement which nothing graded needs may fail, at the cost of a note."""

import ast
import contextlib
import os
from collections.abc import Iterator

from ..protocol.messages import Source
from ..protocol.statements import names_bound, top_level
from .bridge.calls import BlockedAtImport
from .captured_output import CapturedOutput
from .tracebacks import Tracebacks

NAME = "__optional__"
"""The global under which a file finds `OptionalStatements.run`."""


def guarded_tree(source: Source) -> ast.Module:
    """The file with each optional statement inside `with __optional__(...)`."""
    tree = ast.parse(source.code, source.path)
    optional, left_out = set(source.optional), set(source.left_out)
    tree.body = [
        _guarded(node, source) if index in optional else node
        for index, node in enumerate(top_level(tree))
        if index not in left_out
    ]
    return tree


def _guarded(node: ast.stmt, source: Source) -> ast.stmt:
    targets = node.targets if isinstance(node, ast.Assign) else []
    names = [name for each in (node, *targets) for name in names_bound(each)]
    place = f"{os.path.basename(source.path)}, line {node.lineno}"
    call = ast.Call(ast.Name(NAME, ast.Load()), list(map(ast.Constant, [place, *names])), [])
    for part in ast.walk(call):
        ast.copy_location(part, node)
    return ast.copy_location(ast.With([ast.withitem(call)], [node]), node)


class OptionalStatements:
    def __init__(self, output: CapturedOutput, tracebacks: Tracebacks) -> None:
        self._output = output
        self._tracebacks = tracebacks
        self.running = 0

    @contextlib.contextmanager
    def run(self, place: str, *names: str) -> Iterator[None]:
        """`names` are those that the statement would have defined."""
        self.running += 1
        try:
            yield
        except BaseException as error:
            undefined = self._tracebacks.undefined
            if isinstance(error, NameError) and error.name in undefined:
                note = undefined[error.name]
            else:
                blocked = isinstance(error, BlockedAtImport)
                cause = "It calls a module that is missing." if blocked else ""
                note = f"{place} was skipped. {cause or self._tracebacks.summary(error)}"
                self._output.notes.add(note)
            undefined.update(dict.fromkeys(names, note))
        finally:
            self.running -= 1
