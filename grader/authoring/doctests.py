"""Turns doctests into a catalog: those of a text file, or those in the solution's docstrings."""

import ast
import io
import re
from collections.abc import Iterator

from grader.course.top_level import Definition
from grader.errors import UsageError
from grader.submission.uploads import File

_HEAD = '''"""The examples of {origin}."""

import doctest

{imports}


def check(examples):
    test = doctest.DocTestParser().get_doctest(examples, dict(globals()), "examples", None, 0)
    report = []
    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, out=report.append)
    if result.failed:
        raise AssertionError("".join(report).strip("*\\n"))
'''


def holds_examples(tests: File, solution: File) -> bool:
    return tests == solution or tests.name.endswith((".txt", ".rst", ".md"))


def catalog_of_examples(tests: File, module: str, solution: ast.Module) -> File:
    """A student cannot change these, as they could the docstrings of their own file."""
    if tests.name.endswith(".py"):
        found: dict[str, str] = {}
        for name, text in _docstrings(solution, []):
            # A property's setter has the getter's name, and `A_b` may be a method or a function.
            while ">>>" in found.get(name, ""):
                name += "_"
            found[name] = text
    else:
        try:
            text = io.TextIOWrapper(io.BytesIO(tests.content), "utf-8-sig").read()
        except UnicodeDecodeError as error:
            raise UsageError(f"{tests.name}: save it as UTF-8.") from error
        # The fence that closes a block of Markdown is no part of the output above it.
        found = {"examples": re.sub(r"(?m)^\s*```.*$", "", text)}
    if not (found := {name: text for name, text in found.items() if ">>>" in text}):
        raise UsageError(f"{tests.name} has no examples that begin with >>>.")
    named = set(re.findall(r"\w+", " ".join(found.values())))
    own = [node.name for node in solution.body if isinstance(node, Definition)]
    imports = [f"from {module} import *"]
    imports += [f"from {module} import {name}" for name in own if name in named and name[0] == "_"]
    parts = [_HEAD.format(origin=tests.name, imports="\n".join(imports))]
    parts += [f"def test_{name}():\n    check({_literal(text)})\n" for name, text in found.items()]
    return File(f"test_{module}.py", "\n\n".join(parts).encode())


def _docstrings(node: ast.Module | Definition, path: list[str]) -> Iterator[tuple[str, str]]:
    yield "_".join(path) or "module", ast.get_docstring(node) or ""
    for inner in node.body if isinstance(node, ast.Module | ast.ClassDef) else ():
        if isinstance(inner, Definition):
            yield from _docstrings(inner, [*path, inner.name])


def _literal(text: str) -> str:
    return f'r"""\n{text}\n"""' if '"""' not in text else repr(text)
