"""What a solution's text says: which functions use which, and what is kept between calls."""

import ast
import contextlib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from grader.errors import SandboxError
from grader.parsing import syntax_tree
from grader.submission.limited import Limit, TooCostlyError, limited
from grader.submission.reach import statements_of

_LIMIT = Limit(cpu_seconds=1)
_MAX_USES = 50
_Function = ast.FunctionDef | ast.AsyncFunctionDef
_CONTAINERS = ("list", "dict", "set", "defaultdict", "Counter", "deque", "OrderedDict")


@dataclass(frozen=True)
class Outline:
    uses: dict[str, list[str]] = field(default_factory=dict)
    """For a function or a method, those that it calls, directly or not."""
    state: list[tuple[str, int]] = field(default_factory=list)
    """The path and line of each thing that is made once, and that calls can change."""
    returning_none: frozenset[str] = frozenset()
    """The functions that say `return None`, and so do not forget to return."""


def outline(files: Mapping[str, bytes], functions: Collection[str] = ()) -> Outline:
    """Empty if the files are too costly to read."""
    with contextlib.suppress(SandboxError, TooCostlyError, SyntaxError, ValueError, RecursionError):
        return limited(_LIMIT, _outline, dict(files), list(functions))
    return Outline()


def _outline(files: dict[str, bytes], functions: list[str]) -> Outline:
    trees = {path: syntax_tree(code) for path, code in files.items()}
    defined = {name: node for tree in trees.values() for name, node in _functions(tree)}
    named = {name: _names_in(node) for name, node in defined.items()}
    state = [(path, line) for path, tree in trees.items() for line in sorted(_state(tree))]
    return Outline(
        {name: _used_by(name, named) for name in functions},
        state[:_MAX_USES],
        frozenset(name for name in functions if name in defined and _returns_none(defined[name])),
    )


def _returns_none(function: _Function) -> bool:
    returned = (node.value for node in ast.walk(function) if isinstance(node, ast.Return))
    return any(isinstance(value, ast.Constant) and value.value is None for value in returned)


def _functions(tree: ast.Module) -> Iterator[tuple[str, _Function]]:
    for node in tree.body:
        if isinstance(node, _Function):
            yield node.name, node
        elif isinstance(node, ast.ClassDef):
            yield from ((f"{node.name}.{m.name}", m) for m in node.body if isinstance(m, _Function))


def _names_in(function: _Function) -> set[str]:
    """A method's name begins with a dot."""
    called = (node.func for node in ast.walk(function) if isinstance(node, ast.Call))
    return {
        node.id if isinstance(node, ast.Name) else f".{node.attr}"
        for node in called
        if isinstance(node, ast.Name | ast.Attribute)
    }


def _used_by(function: str, named: dict[str, set[str]]) -> list[str]:
    found = [function]
    for name in found:
        owner = name.partition(".")[0]
        called = {owner + each if each[0] == "." else each for each in named.get(name, ())}
        found += sorted(called.intersection(named).difference(found))[: _MAX_USES - len(found)]
    return found[1:]


def _state(tree: ast.Module) -> Iterator[int]:
    statements = statements_of(tree)
    changed = {
        n for s in statements for n in s.when_called.assigns | s.when_called.calls_methods_of
    }
    for statement in statements:
        if statement.binds & changed and not isinstance(
            statement.node, ast.Import | ast.ImportFrom
        ):
            yield statement.node.lineno
    for node in ast.walk(tree):
        made_once: list[ast.expr | None] = []
        if isinstance(node, ast.arguments):
            made_once = [*node.defaults, *node.kw_defaults]
        elif isinstance(node, ast.ClassDef):
            made_once = [s.value for s in node.body if isinstance(s, ast.Assign | ast.AnnAssign)]
        yield from (each.lineno for each in made_once if each and _is_a_container(each))


def _is_a_container(node: ast.expr) -> bool:
    if isinstance(node, ast.Call):
        return ast.unparse(node.func).rpartition(".")[2] in _CONTAINERS
    return isinstance(node, ast.List | ast.Dict | ast.Set)
