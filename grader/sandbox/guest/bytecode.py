"""Compiles a task's sources: to run them, or for later runners that have the same ones."""

import contextlib
import marshal
import sys
from collections.abc import Mapping
from types import CodeType

from ..protocol.messages import Source
from .optional_statements import guarded_tree

# Compiling counts as importing, and a message has a limit.
_MOST_SOURCE_BYTES = 64 * 2**10
_MOST_BYTECODE_BYTES = 512 * 2**10


def compiled(source: Source, explains_asserts: bool = False) -> CodeType:
    if source.bytecode:
        code: CodeType = marshal.loads(source.bytecode)
        return code
    if not (source.optional or source.is_notebook):
        return compile(source.code, source.path, "exec", dont_inherit=True)
    # A tree counts against this limit three times as much as its text does.
    sys.setrecursionlimit(4 * (limit := sys.getrecursionlimit()))
    try:
        tree = guarded_tree(source)
        if source.is_test and explains_asserts:
            from _pytest.assertion.rewrite import rewrite_asserts

            rewrite_asserts(tree, source.code, source.path)
        return compile(tree, source.path, "exec", dont_inherit=True)
    finally:
        sys.setrecursionlimit(limit)


def bytecode_of(sources: Mapping[str, Source]) -> dict[str, bytes]:
    """Of as many as fit."""
    found, left = {}, _MOST_SOURCE_BYTES
    for name, source in sources.items():
        if len(source.code) <= left:
            left -= len(source.code)
            with contextlib.suppress(Exception):  # Its import will say what is wrong.
                found[name] = marshal.dumps(compiled(source))
    return found if sum(map(len, found.values())) <= _MOST_BYTECODE_BYTES else {}
