"""Generates mutants. Only this file uses mutmut, whose generator is not a public interface."""

import ast
import contextlib
import functools
import hashlib
import io
import tempfile
import tokenize
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from itertools import takewhile
from pathlib import Path
from typing import Any

from grader.course.model import Module
from grader.course.notebooks import Cells
from grader.errors import UsageError
from grader.parsing import syntax_tree
from grader.text import source_text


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
    file: str = ""
    cell: int | None = None
    """In a notebook, where `line` counts from the cell's start."""
    line_in_file: int = 0

    @property
    def place(self) -> str:
        stem = self.file.rpartition("/")[2].removesuffix(".py")
        file = f"{stem}.ipynb, cell {self.cell}" if self.cell else f"{stem}.py"
        return f"{file}, line {self.line}"


def generate_for(module: Module) -> list[Generated]:
    return [
        in_file(mutant, part.file, part is module.parts[0], part.cells)
        for part in module.parts
        for mutant in generate(part.reference)
    ]


def in_file(mutant: Generated, file: str, is_main: bool, cells: Cells | None) -> Generated:
    """Two files may have the same function, so the id of any but the main one's tells its file."""
    key = mutant.id if is_main else hashlib.sha256(f"{file} {mutant.id}".encode()).hexdigest()[:8]
    cell, line = cells.place(mutant.line) if cells else (None, mutant.line)
    return replace(mutant, id=key, file=file, cell=cell, line=line, line_in_file=mutant.line)


def generate(source: bytes) -> list[Generated]:
    import libcst
    from mutmut.mutation.file_mutation import create_mutations

    _configure()
    text = source_text(source)
    try:
        module, mutations, *_ = create_mutations("solution.py", text)
    except (libcst.ParserSyntaxError, RecursionError) as error:
        raise UsageError(f"mutmut cannot read this file: {error}") from error

    encoding = tokenize.detect_encoding(io.BytesIO(text.encode()).readline)[0]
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


def generate_and_list_the_rest(source: bytes) -> tuple[list[Generated], dict[str, str]]:
    """The mutants, and why each other function or method has none."""
    mutants = generate(source)
    lines = {mutant.line for mutant in mutants}
    passed_over = {}
    waiting: list[tuple[str, ast.AST]] = [("", syntax_tree(source))]
    for prefix, node in waiting:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            if lines.isdisjoint(range(node.lineno, (node.end_lineno or 0) + 1)):
                reason = (
                    "it has a decorator" if node.decorator_list else "mutmut changes nothing in it"
                )
                passed_over[prefix + node.name] = reason
        else:
            inner = f"{prefix}{node.name}." if isinstance(node, ast.ClassDef) else prefix
            waiting += [(inner, child) for child in ast.iter_child_nodes(node)]
    return mutants, passed_over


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
    tree = syntax_tree(source)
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
