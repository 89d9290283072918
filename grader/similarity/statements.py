"""Follows the statements of one function, and joins the values that its paths give a variable."""

import ast
import math
from collections.abc import Iterable, Mapping, Sequence

from grader.similarity.expressions import Expressions
from grader.similarity.graph import Node
from grader.submission.trees import walk

Variables = Mapping[str, Node]

_PURE = "abs all any bool dict float id int isinstance len list max min range repr reversed round"
_WITHOUT_EFFECT = {
    f"{name}()" for name in (*f"{_PURE} set sorted str sum tuple type".split(), *dir(math))
}


class Statements(Expressions):
    def __init__(self) -> None:
        super().__init__()
        self.calls: list[tuple[Node, Node]] = []
        """Each statement that calls the student's own function, with its caller."""

    def define(self, tree: ast.stmt) -> None:
        """Read an import, a function or a class."""
        raise NotImplementedError

    def block(self, body: Iterable[ast.stmt]) -> bool:
        """False if its end is never reached."""
        for tree in body:
            self.move_to(tree)
            if not self._statement(tree):
                return False
        return True

    def move_to(self, tree: ast.stmt | ast.ExceptHandler) -> None:
        head = getattr(tree, "test", None) or getattr(tree, "iter", None)
        is_compound = hasattr(tree, "body") or isinstance(tree, ast.Match)
        last = (head.end_lineno if head else tree.lineno) if is_compound else tree.end_lineno
        self.place = self.place._replace(first_line=tree.lineno, last_line=last or tree.lineno)

    def _statement(self, tree: ast.stmt) -> bool:
        match tree:
            case ast.Assign(targets, inner):
                value = self.value(inner)
                for target in targets:
                    self.assign(target, value)
            case ast.AnnAssign(target, _, inner) if inner:
                self.assign(target, self.value(inner))
            case ast.AugAssign(target, op, inner):
                self.assign(target, self.value(ast.BinOp(target, op, inner)))
            case ast.Expr(inner):
                self._for_its_effect(inner)
            case ast.If():
                return self._if(tree)
            case ast.For() | ast.AsyncFor() | ast.While():
                return self._loop(tree)
            case ast.Try() | ast.TryStar():
                return self._try(tree)
            case ast.Match():
                return self._match(tree)
            case ast.With(items, body) | ast.AsyncWith(items, body):
                for item in items:
                    self.effect(opened := self.node("with", self.value(item.context_expr)))
                    if item.optional_vars:
                        self.assign(item.optional_vars, opened)
                return self.block(body)
            case ast.Return() | ast.Raise() | ast.Break() | ast.Continue():
                self._jump(tree)
                return False
            case ast.Assert():
                pass
            case ast.Delete(targets):
                for target in targets:
                    if not isinstance(target, ast.Name):
                        self.effect(self.node("delete", self.value(target)))
            case ast.Global(names) | ast.Nonlocal(names):
                self.frame.shared.update(names)
            case _:
                self.define(tree)
        return True

    def _for_its_effect(self, tree: ast.expr) -> None:
        value = self.value(tree)
        if value.place != self.place or value.label in _WITHOUT_EFFECT:
            return
        if value.label == "call":
            value.guard = self.frame.guard
            self.calls.append((value, self.frame.owner))
        elif value.label.endswith("()"):
            self.effect(value, value.inputs[0] if value.label[0] == "." else None)

    def _jump(self, tree: ast.stmt) -> None:
        frame = self.frame
        match tree:
            case ast.Return(ast.IfExp(test, one, other)):
                returns = [ast.copy_location(ast.Return(each), tree) for each in (one, other)]
                self._if(ast.If(test, [returns[0]], [returns[1]]))
            case ast.Return(inner) if (value := self.value(inner)).constant is not None:
                self.effect(self.node("return", value))
            case ast.Raise(ast.Call(kind) | kind) if kind:
                # The message is left out, and so is the mark of what is not written yet.
                raised = self.value(kind)
                if raised.label != "except" and not raised.label.endswith("NotImplementedError"):
                    self.effect(self.node("raise", raised))
            case ast.Break() | ast.Continue() | ast.Return() if frame.loop:
                frame.ways_out.append(dict(frame.names.maps[0]))
                if not isinstance(tree, ast.Continue):
                    frame.loop.keeps.append(leaving := self.node("break"))
                    leaving.guard = frame.guard

    def _if(self, tree: ast.If) -> bool:
        if (truth := self.truth(test := self.value(tree.test))) is not None:
            return self.block(tree.body if truth else tree.orelse)
        guard = self.enter_if(test)
        return self._branches([(guard, tree.body), (guard, tree.orelse)], guard.guard)

    def _match(self, tree: ast.Match) -> bool:
        subject, outer = self.value(tree.subject), self.frame.guard
        branches: list[tuple[Node | None, list[ast.stmt]]] = [(outer, [])]
        for case in tree.cases:
            for part in walk(case.pattern):
                if name := getattr(part, "name", None):
                    self.frame.names[name] = self.node("part", subject)
            pattern = case.pattern
            tests = [self.comparison("Eq", subject, self.value(getattr(pattern, "value", pattern)))]
            tests += [self.value(case.guard)] if case.guard else []
            branches.append((self.enter("if", *tests), case.body))
        return self._branches(branches, outer)

    def _try(self, tree: ast.Try | ast.TryStar) -> bool:
        outer, before = self.frame.guard, dict(self.frame.names.maps[0])
        goes_on = self.block([*tree.body, *tree.orelse])
        ends = [self.frame.names.maps[0]] if goes_on else []
        after = self.frame.guard
        for handler in tree.handlers:
            self.move_to(handler)
            self.frame.guard, self.frame.names.maps[0] = outer, dict(before)
            guard = self.enter("except", self.value(handler.type))
            self.frame.names[handler.name or ""] = guard
            if self.block(handler.body):
                ends.append(self.frame.names.maps[0])
        self.frame.guard = after
        self._join(ends or [before], [])
        return self.block(tree.finalbody) and bool(ends)

    def _branches(
        self, branches: list[tuple[Node | None, list[ast.stmt]]], outer: Node | None
    ) -> bool:
        frame, place = self.frame, self.place
        before = frame.names.maps[0]
        ends: list[Variables] = []
        for guard, body in branches:
            frame.guard, frame.names.maps[0] = guard, dict(before)
            if self.block(body):
                ends.append(frame.names.maps[0])
                last_guard = frame.guard
        # What follows `if x: return` is as much under that condition as an `else` would be.
        frame.guard = last_guard if len(ends) == 1 else outer
        self.place = place
        self._join(ends or [dict(before)], [guard for guard, _ in branches if guard])
        return bool(ends)

    def _join(self, ends: Sequence[Variables], guards: list[Node]) -> None:
        joined = dict(ends[0])
        for name in {k: 0 for end in ends[1:] for k, v in end.items() if v is not ends[0].get(k)}:
            options = [end[name] for end in ends if name in end]
            joined[name] = self.either(options)
            if len(options) > 1:
                joined[name].keeps += guards
        self.frame.names.maps[0] = joined

    def _loop(self, tree: ast.For | ast.AsyncFor | ast.While) -> bool:
        frame, place = self.frame, self.place
        if isinstance(tree, ast.While):
            tree = _as_counting(tree) or tree
        source = self.value(tree.test if isinstance(tree, ast.While) else tree.iter)
        if self.truth(source) is False:
            return self.block(tree.orelse)
        if isinstance(tree, ast.For) and self.size(source) == 1 and not _has_a_jump(tree):
            self.assign(tree.target, self.each(source)[1])
            return self.block([*tree.body, *tree.orelse])
        outer = frame.guard, frame.loop, frame.ways_out
        assigned = (name for name in _assigned(tree.body) if name not in self.shared)
        names = [name for name in dict.fromkeys(assigned) if name in frame.names.maps[0]]
        carried = {
            name: self.node("carried", frame.names[name], is_ordered=False) for name in names
        }
        frame.names.update(carried)
        if isinstance(tree, ast.While):
            test = self.value(tree.test)
            loop = self.enter("while", *(test.inputs if test.label == "logic" else [test]))
        else:
            source, each = self.each(source)
            loop = self.enter("for", source)
            self.assign(tree.target, each)
        frame.loop, frame.ways_out = loop, []
        goes_on = self.block(tree.body)
        ends = frame.ways_out + ([dict(frame.names.maps[0])] if goes_on else [])
        self.place = place
        self._join(ends or [dict(frame.names.maps[0])], [])
        for name, variable in carried.items():
            if (last := frame.names[name].resolved()) is variable:
                variable.same_as = variable.inputs[0]
            else:
                variable.inputs.append(last)
                variable.keeps.append(loop)
        frame.names.update({name: variable.resolved() for name, variable in carried.items()})
        frame.guard, frame.loop, frame.ways_out = outer
        if tree.orelse:
            self._branches([(loop, tree.orelse), (loop, [])], loop.guard)
        return True


def _has_a_jump(loop: ast.For) -> bool:
    """A `break` or `continue` of its own, which those within an inner loop are not."""
    inner = (
        each for top in loop.body for each in walk(top) if isinstance(each, ast.For | ast.While)
    )
    theirs = {node for each in inner for top in each.body for node in walk(top)}
    return any(isinstance(n, ast.Break | ast.Continue) and n not in theirs for n in walk(loop))


def _assigned(body: Iterable[ast.stmt]) -> list[str]:
    nodes = (node for statement in body for node in walk(statement))
    return [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]


def _as_counting(loop: ast.While) -> ast.For | None:
    """`while i < n: ...; i += 1` as the `for` that it stands for."""
    match loop.test:
        case ast.Compare(ast.Name(name), [ast.Lt()], [end]) | ast.Compare(
            end, [ast.Gt()], [ast.Name(name)]
        ):
            rest = [each for each in loop.body if not _adds_one(each, name)]
            if len(rest) == len(loop.body) - 1 and name not in _assigned(rest):
                span = ast.Call(ast.Name("range"), [ast.Name(name), end], [])
                return ast.For(ast.Name(name), span, rest, loop.orelse)
    return None


def _adds_one(tree: ast.stmt, name: str) -> bool:
    match tree:
        case ast.AugAssign(ast.Name(target), ast.Add(), ast.Constant(1)):
            return target == name
        case ast.Assign([ast.Name(target)], ast.BinOp(ast.Name(old), ast.Add(), ast.Constant(1))):
            return target == old == name
    return False
