"""The small edits that most often mend a student's program. Call this only through `limited`.

mutmut's mutants are made to break code. They lack the edits that mend it, such as another name.
"""

import ast
import builtins
import copy
import difflib
import heapq
import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar

from grader.parsing import syntax_tree
from grader.sandbox.protocol.statements import names_bound, top_level
from grader.text import source_text

N = TypeVar("N", bound=ast.AST)
Function = ast.FunctionDef | ast.AsyncFunctionDef


class Kind(Enum):
    """Each value is how many of 1,783 wrong programs from a first course such an edit mended."""

    OPERATOR = 94
    NAME = 78
    OFF_BY_ONE = 55
    CONSTANT = 39
    DROPPED_OPERAND = 18
    STATEMENT = 7


_IN_A_TRACEBACK = 4
_NOT_CALLED = 0.2
_OTHER_NAMES = 6

_OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Lt: (ast.LtE, ast.Gt, ast.GtE),
    ast.LtE: (ast.Lt, ast.GtE, ast.Gt),
    ast.Gt: (ast.GtE, ast.Lt, ast.LtE),
    ast.GtE: (ast.Gt, ast.LtE, ast.Lt),
    ast.Eq: (ast.NotEq, ast.LtE, ast.GtE),
    ast.NotEq: (ast.Eq, ast.Lt, ast.Gt),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
    ast.Is: (ast.Eq, ast.IsNot),
    ast.IsNot: (ast.NotEq, ast.Is),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Add: (ast.Sub, ast.Mult),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Add, ast.Div, ast.Pow, ast.MatMult),
    ast.MatMult: (ast.Mult,),
    ast.Div: (ast.FloorDiv, ast.Mult, ast.Mod),
    ast.FloorDiv: (ast.Div, ast.Mod),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.BitXor: (ast.Pow,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
}
_CONFUSED = [
    set(names.split())
    for names in (
        "min max",
        "argmin argmax",
        "any all",
        "int float round",
        "floor ceil",
        "sin cos",
        "zeros ones",
        "list tuple set sorted",
        "append extend",
        "lower upper",
        "keys values items",
        "strip lstrip rstrip",
        "startswith endswith",
        "isalpha isalnum isdigit",
        "Exception ValueError TypeError KeyError IndexError",
    )
]


@dataclass(frozen=True)
class Edit:
    kind: Kind
    line: int
    chance: float
    """How likely it is to mend the program, on a scale that only compares edits."""
    start: int
    end: int
    new: bytes

    def applied_to(self, code: bytes) -> bytes:
        return code[: self.start] + self.new + code[self.end :]


class _Change(NamedTuple):
    kind: Kind
    old: ast.expr | ast.stmt
    new: ast.expr | ast.stmt
    at: ast.expr | None = None
    """The part whose line is to blame, if `old` may have several lines."""
    column: int | None = None
    """Where `new` begins, if it is indented less."""


def small_edits(
    source: bytes, unneeded: Collection[int], called: set[str], lines: set[int], at_most: int
) -> tuple[bytes, list[Edit]]:
    """The source as UTF-8, and its likeliest edits. The `unneeded` statements get none.

    The failing tests call the functions in `called`, and their tracebacks have these `lines`.
    """
    code = _as_utf8(source)
    with warnings.catch_warnings(action="ignore"):
        tree = syntax_tree(code)
    needed = [node for index, node in enumerate(top_level(tree)) if index not in unneeded]
    names, scopes = _Names(tree), list(_scopes(needed))
    reached = _reached(scopes, called)
    found = [
        (change, 1 if not called or scope in reached else _NOT_CALLED)
        for scope in scopes
        for change in _changes_in(scope, names)
    ]
    counts = Counter(change.kind for change, _ in found)

    def chance(change: _Change, weight: float) -> float:
        weight *= _IN_A_TRACEBACK if _line_of(change) in lines else 1
        return weight * change.kind.value / counts[change.kind]

    starts = [0, *accumulate(len(line) + 1 for line in code.split(b"\n"))]
    likeliest = heapq.nlargest(at_most, found, key=lambda pair: chance(*pair))
    return code, [_edit(change, chance(change, weight), starts) for change, weight in likeliest]


def _as_utf8(source: bytes) -> bytes:
    """A node's columns count bytes of UTF-8, so the file must declare no other encoding."""
    lines = source_text(source).split("\n")
    lines[:2] = [re.sub(r"^\s*#.*", "#", line) for line in lines[:2]]
    return "\n".join(lines).encode()


def _line_of(change: _Change) -> int:
    return (change.at or change.old).lineno


def _edit(change: _Change, chance: float, starts: list[int]) -> Edit:
    old, text = change.old, ast.unparse(change.new)
    assert old.end_lineno is not None and old.end_col_offset is not None
    start = starts[old.lineno - 1] + (old.col_offset if change.column is None else change.column)
    end = starts[old.end_lineno - 1] + old.end_col_offset
    new = f"({text})" if isinstance(old, ast.expr) else text
    return Edit(change.kind, _line_of(change), chance, start, end, new.encode())


def _scopes(statements: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    """Each function and method, and each other statement outside them."""
    for node in statements:
        yield from _scopes(node.body) if isinstance(node, ast.ClassDef) else [node]


def _reached(scopes: list[ast.stmt], called: set[str]) -> set[ast.stmt]:
    """The scopes that define one of these names, or a name that such a scope uses."""
    defining: dict[str, list[ast.stmt]] = {}
    for scope in scopes:
        for node in [scope] if isinstance(scope, Function) else ast.walk(scope):
            for name in names_bound(node):
                defining.setdefault(name, []).append(scope)
    reached = set()
    for name in (waiting := ["__init__", *called]):
        for scope in defining.pop(name, ()):
            if scope not in reached:
                reached.add(scope)
                waiting += [n.id for n in ast.walk(scope) if isinstance(n, ast.Name)]
                waiting += [n.attr for n in ast.walk(scope) if isinstance(n, ast.Attribute)]
    return reached


class _Names:
    """What could have been meant in place of a name."""

    def __init__(self, tree: ast.Module) -> None:
        nodes = list(ast.walk(tree))
        outer = (n for s in tree.body for n in ([s] if names_bound(s) else ast.walk(s)))
        self._outer = {*dir(builtins), *(name for node in outer for name in names_bound(node))}
        self._fields = _in_order(
            n.attr for n in nodes if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store)
        )

    def for_variable(self, name: str, own: dict[str, None]) -> list[str]:
        if name in own:
            return _others(name, own)
        if name in self._outer:
            return _confused_with(name)
        misspelt = difflib.get_close_matches(name, sorted({*own, *self._outer}), 2)
        return _in_order([*misspelt, *_others(name, own)])

    def for_attribute(self, node: ast.Attribute) -> list[str]:
        is_own = isinstance(node.value, ast.Name) and node.value.id == "self"
        if is_own or node.attr in self._fields:
            return _others(node.attr, self._fields)
        return _confused_with(node.attr)


def _in_order(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))


def _others(name: str, names: Iterable[str]) -> list[str]:
    others = (other for other in names if other not in (name, "self"))
    return difflib.get_close_matches(name, list(others), _OTHER_NAMES, cutoff=0)


def _confused_with(name: str) -> list[str]:
    return sorted(other for group in _CONFUSED if name in group for other in group - {name})


def _changes_in(scope: ast.stmt, names: _Names) -> Iterator[_Change]:
    nodes = list(_editable(scope))
    own = dict.fromkeys(n for node in nodes if node is not scope for n in names_bound(node))
    for node in nodes:
        yield from _operators(node)
        yield from _names(node, names, own)
        yield from _off_by_one(node)
        yield from _constants(node)
        yield from _dropped_operands(node)
        yield from _statements(node) if node is not scope else ()


def _editable(scope: ast.stmt) -> Iterator[ast.AST]:
    """Not what is inside annotations, patterns and f-strings, or what an exception says."""
    waiting: list[ast.AST] = [scope]
    for node in waiting:
        yield node
        match node:
            case ast.Raise(ast.Call(kind)):
                waiting.append(kind)
            case ast.JoinedStr() | ast.pattern() | ast.Expr(ast.Constant()):
                pass
            case _:
                hints = (getattr(node, "annotation", None), getattr(node, "returns", None))
                waiting += [child for child in ast.iter_child_nodes(node) if child not in hints]


def _with(node: N, **fields: Any) -> N:
    vars(changed := copy.copy(node)).update(fields)
    return changed


def _operators(node: ast.AST) -> Iterator[_Change]:
    kind = Kind.OPERATOR
    match node:
        case ast.Compare(_, operators, operands):
            for index, operator in enumerate(operators):
                for other in _OPERATORS.get(type(operator), ()):
                    changed = [*operators[:index], other(), *operators[index + 1 :]]
                    yield _Change(kind, node, _with(node, ops=changed), operands[index])
        case ast.BinOp(_, op, at) | ast.BoolOp(op, [_, at, *_]) | ast.AugAssign(_, op, at):
            for other in _OPERATORS.get(type(op), ()):
                yield _Change(kind, node, _with(node, op=other()), at)
        case ast.UnaryOp(_, operand):
            yield _Change(kind, node, operand)
    match node:
        case ast.AugAssign(target, _, value):
            yield _Change(kind, node, ast.Assign([target], value, lineno=0))
        case ast.Assign([ast.Name() | ast.Attribute() | ast.Subscript() as target], value):
            yield _Change(kind, node, ast.AugAssign(target, ast.Add(), value))
        case ast.Expr(ast.Compare(target, [ast.Eq()], [value])):
            yield _Change(kind, node, ast.Assign([target], value, lineno=0))
        case ast.If(test) | ast.While(test) if not isinstance(test, ast.Compare | ast.UnaryOp):
            yield _Change(kind, test, ast.UnaryOp(ast.Not(), test))


def _names(node: ast.AST, names: _Names, own: dict[str, None]) -> Iterator[_Change]:
    kind = Kind.NAME
    match node:
        case ast.Name(name) if name != "self":
            for other in names.for_variable(name, own):
                yield _Change(kind, node, ast.Name(other))
        case ast.Attribute():
            for other in names.for_attribute(node):
                yield _Change(kind, node, _with(node, attr=other))
        case ast.Call(_, [first, second]):
            yield _Change(kind, node, _with(node, args=[second, first]))
        case ast.BinOp(left, ast.Sub() | ast.Div() | ast.MatMult(), right):
            yield _Change(kind, node, _with(node, left=right, right=left))
        case ast.Expr(ast.Call(ast.Name("print"), [value])):
            yield _Change(kind, node, ast.Return(value))
        case ast.Return(ast.Call(ast.Name(name)) as error) if name.endswith("Error"):
            yield _Change(kind, node, ast.Raise(error))
        case ast.Break():
            yield _Change(kind, node, ast.Continue())
        case ast.Continue():
            yield _Change(kind, node, ast.Break())


def _off_by_one(node: ast.AST) -> Iterator[_Change]:
    numbers: list[ast.expr | None] = []
    match node:
        case ast.Call(ast.Name("range"), arguments):
            numbers += arguments
        case ast.Slice(lower, upper):
            numbers += [lower, upper]
        case ast.Subscript(_, index):
            numbers += index.elts if isinstance(index, ast.Tuple) else [index]
        case ast.Compare(_, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE() | ast.Eq()], [number]):
            numbers.append(number)
        case ast.Return(value) | ast.Assign(_, value):
            numbers.append(value)
    for each in numbers:
        if isinstance(each, ast.Name | ast.Attribute | ast.BinOp | ast.Call):
            for operator in (ast.Add(), ast.Sub()):
                yield _Change(Kind.OFF_BY_ONE, each, ast.BinOp(each, operator, ast.Constant(1)))


def _constants(node: ast.AST) -> Iterator[_Change]:
    if not isinstance(node, ast.Constant):
        return
    others: list[bool | float] = []
    match node.value:
        case bool(truth):
            others = [not truth]
        case int(number) | float(number) if abs(number) < 2**64:
            others = [n for n in dict.fromkeys([number + 1, number - 1, 0, 1]) if n != number]
    for other in others:
        yield _Change(Kind.CONSTANT, node, ast.Constant(other))


def _dropped_operands(node: ast.AST) -> Iterator[_Change]:
    kind = Kind.DROPPED_OPERAND
    match node:
        case ast.BinOp(left, _, right):
            yield _Change(kind, node, left, right)
            yield _Change(kind, node, right, left)
        case ast.BoolOp(_, operands):
            for dropped in operands:
                rest = [each for each in operands if each is not dropped]
                yield _Change(kind, node, _with(node, values=rest), dropped)
        case ast.Call(ast.Name(name), [operand], []) if name not in ("range", "len", "print"):
            yield _Change(kind, node, operand)
        case ast.Call(ast.Attribute(operand), [], []):
            yield _Change(kind, node, operand)


def _statements(node: ast.AST) -> Iterator[_Change]:
    kind = Kind.STATEMENT
    match node:
        case ast.Expr(value) if not isinstance(value, ast.Constant):
            yield _Change(kind, node, ast.Pass())
            yield _Change(kind, node, ast.Return(value))
            match value:
                case ast.Call(ast.Attribute(ast.Name() as owner)) | ast.BinOp(ast.Name() as owner):
                    yield _Change(kind, node, ast.Assign([owner], value, lineno=0))
        case ast.Assign() | ast.AugAssign() | ast.Return() | ast.Raise():
            yield _Change(kind, node, ast.Pass())
        case ast.Break() | ast.Continue() | ast.Delete():
            yield _Change(kind, node, ast.Pass())
        case ast.For(body=[*_, last], orelse=[]) | ast.While(body=[*_, last], orelse=[]):
            if isinstance(last, ast.Return) and last.lineno > node.lineno:
                yield _Change(kind, last, last, column=node.col_offset)
