"""Turns expressions into the graph's nodes."""

import ast
import builtins
import collections
from collections import ChainMap
from dataclasses import dataclass, field

from grader.similarity.graph import IMPORTED, UNKNOWN, Node
from grader.similarity.values import CONTAINERS, Values
from grader.submission.trees import children

Names = ChainMap[str, Node]
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp

_BUILT_IN_METHODS = {
    name for kind in (str, list, dict, set, collections.deque) for name in dir(kind)
}
_COPIES = "dict() list() set() sorted() str() bytearray() .copy() .split() Add Mult"
_NEW_OBJECTS = {*CONTAINERS, *_COPIES.split()}
_OPPOSITES = ({ast.Eq, ast.NotEq}, {ast.Is, ast.IsNot}, {ast.In, ast.NotIn})
_TAKERS = ("pop", "popleft", "popitem", "setdefault")


@dataclass
class Frame:
    """The function, or the top of a file, that is being read."""

    names: Names
    owner: Node
    """It keeps the effects."""
    guard: Node | None = None
    loop: Node | None = None
    shared: set[str] = field(default_factory=set)
    """Names that are declared global or nonlocal."""
    ways_out: list[dict[str, Node]] = field(default_factory=list)
    """The variables at each `break` and `continue` of the loop."""


class Expressions(Values):
    def __init__(self) -> None:
        super().__init__()
        self.frame = Frame(ChainMap(), self.node("file"))
        self.members: dict[str, Node] = {}
        """The attributes and methods that the student has named."""
        self.files: dict[Node, Names] = {}
        """What each of the student's own files defines."""
        self.storing: set[Node] = set()
        """The functions that assign to an attribute or a global."""
        self.shared: set[str] = set()
        """The names that any function declares global or nonlocal."""

    def effect(self, node: Node, on: Node | None = None) -> None:
        """A change to a container that the function has made matters only if that is used."""
        is_new = on and (on.label in _NEW_OBJECTS or on.constant is not UNKNOWN)
        is_local = on and is_new and on.place.scope == self.place.scope
        node.guard = self.frame.guard
        (on if on and is_local else self.frame.owner).keeps.append(node)

    def enter(self, label: str, *conditions: Node) -> Node:
        guard = self.node(label, *conditions, is_ordered=False)
        guard.guard, self.frame.guard = self.frame.guard, guard
        return guard

    def enter_if(self, test: Node) -> Node:
        return self.enter("if", *(test.inputs if test.label == "logic" else [test]))

    def assign(self, target: ast.expr, value: Node) -> None:
        match target:
            case ast.Name(name) if name in self.frame.shared or self._is_shared_here(name):
                self._store(variable := self.value(target), variable, value)
            case ast.Name(name) if name in self.shared:
                self.frame.names[name] = self.node("shared", value)
            case ast.Name(name):
                self.frame.names[name] = value
            case ast.Tuple(targets) | ast.List(targets):
                for index, each in enumerate(targets):
                    self.assign(each, self.item(value, self.constant(index)))
            case ast.Starred(inner):
                self.assign(inner, value)
            case ast.Attribute(attr=name) if member := self.members.get(name):
                self._store(member, self.value(target), value)
            case ast.Subscript(whole, key):
                container = self.value(whole)
                self.effect(self.node("put", container, self.value(key), value), container)
            case _:
                self.effect(self.node("store", self.value(target), value))

    def _is_shared_here(self, name: str) -> bool:
        """A variable that an inner function assigns has no one value."""
        return name in self.shared and name in self.frame.names.maps[0]

    def _store(self, variable: Node, target: Node, value: Node) -> None:
        """It matters only if something reads the variable."""
        variable.keeps.append(store := self.node("store", target, value))
        store.guard = self.frame.guard
        self.storing.add(self.frame.owner)

    def value(self, tree: ast.AST | None) -> Node:
        match tree:
            case ast.Name(name):
                found = self.frame.names.get(name)
                return found or self.node(IMPORTED + name if hasattr(builtins, name) else "name")
            case ast.Constant(value):
                return self.constant(value)
            case None:
                return self.constant(None)
            case ast.Call():
                return self._call(tree)
            case ast.Attribute(whole, name):
                return self._attribute(self.value(whole), name)
            case ast.Subscript(whole, key):
                return self.item(self.value(whole), self.value(key))
            case ast.BinOp(left, op, right):
                return self.arithmetic(type(op).__name__, self.value(left), self.value(right))
            case ast.Compare(left, ops, rest):
                sides = [self.value(each) for each in (left, *rest)]
                parts = zip(ops, sides, sides[1:], strict=False)
                return self.logic(True, [self.comparison(type(o).__name__, *s) for o, *s in parts])
            case ast.BoolOp(op, [one, other]) if _are_opposites(one, other):
                return self.constant(isinstance(op, ast.Or))
            case ast.BoolOp(op, operands):
                return self.logic(isinstance(op, ast.And), [self.value(v) for v in operands])
            case ast.UnaryOp(ast.Not(), operand):
                return self.negation(self.value(operand))
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
                return self.constant(-number)
            case ast.UnaryOp(op, operand):
                return self.operation(type(op).__name__, self.value(operand))
        return self._compound(tree)

    def _compound(self, tree: ast.AST) -> Node:
        match tree:
            case ast.List(items):
                return self.table("list", [self.value(each) for each in items])
            case ast.Tuple(items):
                return self.table("sequence", [self.value(each) for each in items])
            case ast.Set(items):
                return self.table("set", [self.value(each) for each in items], is_ordered=False)
            case ast.Dict(keys, values):
                entries = zip(keys, values, strict=True)
                made = [self.node("entry", self.value(k), self.value(v)) for k, v in entries]
                return self.table("dict", made, is_ordered=False)
            case ast.JoinedStr(parts):
                fields = [each.value for each in parts if isinstance(each, ast.FormattedValue)]
                return self.formatted([self.value(each) for each in fields])
            case ast.IfExp():
                return self._choice(tree)
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                return self._comprehension(tree)
            case ast.Slice(lower, upper, step):
                return self.node(
                    "slice", self.value(lower or ast.Constant(0)), *map(self.value, (upper, step))
                )
            case ast.NamedExpr(target, inner):
                self.assign(target, value := self.value(inner))
                return value
            case ast.Lambda(arguments, body):
                outer = self.frame.names
                self.frame.names = outer.new_child(self.parameters(arguments))
                made_here = self.node("lambda", self.value(body))
                self.frame.names = outer
                return made_here
            case ast.Yield(inner) | ast.YieldFrom(inner):
                self.effect(given := self.node("yield", self.value(inner)))
                return given
            case ast.Await(inner):
                return self.value(inner)
        return self.node(type(tree).__name__, *[self.value(each) for each in children(tree)])

    def parameters(self, arguments: ast.arguments) -> dict[str, Node]:
        positional = [*arguments.posonlyargs, *arguments.args]
        every = [*positional, *arguments.kwonlyargs]
        every += filter(None, [arguments.vararg, arguments.kwarg])
        made = {each.arg: self.node(f"parameter {n}") for n, each in enumerate(every)}
        for parameter, default in (
            *zip(positional[::-1], arguments.defaults[::-1], strict=False),
            *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True),
        ):
            if default:
                made[parameter.arg].keeps.append(self.value(default))
        return made

    def _attribute(self, whole: Node, name: str) -> Node:
        if whole in self.files:
            return self.files[whole].get(name) or self.node("name")
        if whole.label.startswith(IMPORTED):
            return self.node(IMPORTED + name)
        if member := self.members.get(name):
            if whole.label == "parameter 0":
                return member
            return self.node("member", whole, member)
        return self.node(f".{name}", whole)

    def _call(self, tree: ast.Call) -> Node:
        arguments = [self.value(each) for each in tree.args]
        named = [(each.arg, self.value(each.value)) for each in tree.keywords]
        options = [self.node(f"{k}=", v) for k, v in sorted(named, key=lambda kv: kv[0] or "")]
        if isinstance(tree.func, ast.Attribute):
            whole, name = self.value(tree.func.value), tree.func.attr
            is_module = whole in self.files or whole.label.startswith(IMPORTED)
            is_own = name in self.members and (
                name not in _BUILT_IN_METHODS or whole.label in ("parameter 0", "call")
            )
            if not (is_module or is_own):
                call = self.call(f".{name}", [whole, *arguments, *options])
                call.keeps += [self.members[name]] if name in self.members else []
                if name in _TAKERS:
                    self.effect(call, whole)
                return call
            function = self._attribute(whole, name)
        else:
            function = self.value(tree.func)
        if function.label.startswith(IMPORTED):
            return self.call(function.label.removeprefix(IMPORTED), arguments + options)
        return self.node("call", function, *arguments, *(value for _, value in named))

    def _choice(self, tree: ast.IfExp) -> Node:
        if (truth := self.truth(test := self.value(tree.test))) is not None:
            return self.value(tree.body if truth else tree.orelse)
        guard = self.enter_if(test)
        chosen = self.either([self.value(tree.body), self.value(tree.orelse)])
        chosen.keeps.append(guard)
        self.frame.guard = guard.guard
        return chosen

    def _comprehension(self, tree: Comprehension) -> Node:
        """As the loop that it stands for."""
        names, guard = self.frame.names, self.frame.guard
        self.frame.names = names.new_child()
        for clause in tree.generators:
            source, each = self.each(self.value(clause.iter))
            self.enter("for", source)
            self.assign(clause.target, each)
            for test in clause.ifs:
                self.enter_if(self.value(test))
        if isinstance(tree, ast.DictComp):
            made = self.node("dict")
            self.effect(self.node("put", made, self.value(tree.key), self.value(tree.value)), made)
        else:
            kind, adds = ("set", ".add") if isinstance(tree, ast.SetComp) else ("list", ".append")
            made = self.node(kind)
            self.effect(self.call(adds, [made, self.value(tree.elt)]), made)
        self.frame.names, self.frame.guard = names, guard
        return made


def _are_opposites(one: ast.expr, other: ast.expr) -> bool:
    match one, other:
        case (ast.UnaryOp(ast.Not(), first), second) | (first, ast.UnaryOp(ast.Not(), second)):
            return isinstance(first, ast.Name) and ast.dump(first) == ast.dump(second)
        case ast.Compare(ast.Name(a), [op], [first]), ast.Compare(ast.Name(b), [to], [second]):
            is_same = a == b and ast.dump(first) == ast.dump(second)
            return is_same and {type(op), type(to)} in _OPPOSITES
    return False
