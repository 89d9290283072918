"""Generates mutants. Only this file uses mutmut, whose generator is not a public interface."""

import ast
import contextlib
import functools
import hashlib
import importlib.util
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, fields
from itertools import takewhile
from pathlib import Path
from typing import Any

from grader.errors import UsageError


@dataclass(frozen=True)
class Generated:
    id: str
    """A hash of the change itself, so that edits elsewhere in the file leave it alone."""
    function: str
    line: int
    old: str
    new: str
    """`old` and `new` are the whole lines that differ, without their indentation."""
    source: bytes


def generate(source: bytes) -> list[Generated]:
    import libcst
    from mutmut.mutation.file_mutation import create_mutations

    _configure()
    text = importlib.util.decode_source(source)
    try:
        module, mutations, *_ = create_mutations("solution.py", text)
    except (libcst.ParserSyntaxError, RecursionError) as error:
        raise UsageError(f"mutmut cannot read this file: {error}") from error

    encoding = libcst.parse_module(source).encoding
    wrapper = libcst.MetadataWrapper(module, unsafe_skip_copy=True)
    parents = wrapper.resolve(libcst.metadata.ParentNodeProvider)
    before = text.splitlines()
    found: dict[str, Generated] = {}
    for mutation in mutations:
        function = mutation.contained_by_top_level_function
        if not isinstance(function, libcst.FunctionDef):
            continue
        code = _applied(mutation, module, parents, text)
        if code == text or code in found:
            continue
        line, old, new = _difference(before, code.splitlines())
        twins = sum(
            (m.function, m.old, m.new) == (function.name.value, old, new) for m in found.values()
        )
        identity = repr((function.name.value, old, new, twins))
        found[code] = Generated(
            id=hashlib.sha256(identity.encode()).hexdigest()[:8],
            function=function.name.value,
            line=line,
            old=old,
            new=new,
            source=code.encode(encoding),
        )
    return list(found.values())


def _applied(mutation: Any, module: Any, parents: Mapping[Any, Any], text: str) -> str:
    """The mutated source. Only the changed node is written out, as the whole tree takes long."""
    import libcst

    old, new = mutation.original_node, mutation.mutated_node
    while parent := parents.get(old):
        if isinstance(old, libcst.BaseExpression | libcst.BaseSmallStatement):
            before, after = module.code_for_node(old), module.code_for_node(new)
            if "\n" not in before + after and text.find(before) == text.rfind(before) >= 0:
                return text.replace(before, after)
        old, new = parent, _with_child(parent, old, new)
    return str(new.code)


def _with_child(parent: Any, old: Any, new: Any) -> Any:
    for field in fields(parent):
        value = getattr(parent, field.name)
        if value is old:
            return parent.with_changes(**{field.name: new})
        if isinstance(value, list | tuple) and any(item is old for item in value):
            return parent.with_changes(**{field.name: [new if x is old else x for x in value]})
    raise LookupError("a node is not among its parent's children")


@functools.cache
def _configure() -> None:
    """mutmut reads its settings from the working folder, once. Give it one that has none."""
    from mutmut.configuration import config

    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("src").mkdir()
        config()


def without_exception_text(source: bytes) -> str:
    """A form of the source that ignores the arguments of the exceptions that it raises."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
            node.exc.args = []
    return ast.dump(tree)


def changed_range(before: list[str], after: list[str]) -> tuple[int, int, int]:
    """Where two lists of lines start to differ, and where that ends in each."""

    def shared(one: list[str], other: list[str]) -> int:
        return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))

    start = shared(before, after)
    tail = shared(before[start:][::-1], after[start:][::-1])
    return start, len(before) - tail, len(after) - tail


def _difference(before: list[str], after: list[str]) -> tuple[int, str, str]:
    start, end, new_end = changed_range(before, after)
    old, new = before[start:end], after[start:new_end]
    return start + 1, "\n".join(map(str.strip, old)), "\n".join(map(str.strip, new))
