"""Which step a value came from, and which steps have changed it."""

import ast
import functools
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType

from .catalog import UNKNOWN, Catalog, Function, Scene, called_name
from .forms import ONLY_LOOK
from .literals import Ref
from .steps import CallLog, Step, Value

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
# How surely an expression comes from the solution.
_ARGUMENT, _CHANGED, RESULT = 1, 2, 3


@dataclass(eq=False)
class Thing:
    """One object or value, however many steps it takes part in."""

    first: Value
    maker: Step | None = None
    index: int | None = None
    """Its place in the maker's result, if it is only an item of that."""
    name: str = ""
    """What the test calls it."""
    changed_by: Step | None = None
    """The first step that did."""
    last_use: Step | None = None


class Origins:
    def __init__(self, log: CallLog, catalog: Catalog) -> None:
        self.log, self.catalog, self.steps = log, catalog, list(log.steps)
        self._node_at = functools.cache(catalog.node_at)
        self._objects: dict[int, Thing] = {}
        self._data: dict[int, tuple[Value, Thing]] = {}
        self._things: dict[int, Thing] = {}
        self._assigned: dict[tuple[CodeType, str], Thing] = {}
        self._made_at: dict[ast.AST | None, Thing] = {}
        self._feeding: dict[Step, list[Step]] = {}
        for step in self.steps:
            self._read(step)

    def node(self, step: Step) -> ast.expr | ast.stmt | None:
        return self._node_at(step.place)

    def thing(self, value: Value) -> Thing:
        """`value` is a step's argument or result."""
        return self._things[id(value)]

    def object_at(self, ref: Ref) -> Thing:
        return self._objects.setdefault(ref.number, Thing(Value(0, (ref,), False)))

    def function(self, step: Step) -> str:
        """A method, a closure or a generator is known by the step that gave it."""
        name, ref = self.log.function(step), step.target.ref
        maker = self.object_at(ref).maker if ref else None
        if maker and maker is not step and (not name or step.name in ("__iter__", "__next__")):
            return self.log.function(maker)
        # Python falls back on __repr__ where a class has no __str__.
        is_for_str = step.name == "__repr__" and called_name(self.node(step)) == "str"
        return name.replace("__repr__", "__str__") if is_for_str else name

    def feeding(self, step: Step) -> list[Step]:
        """The calls whose results the test has made this one's arguments from."""
        return self._feeding.get(step, [])

    def behind(self, scene: Scene, name: ast.Name) -> Thing | None:
        """What a variable of the failed test stands for, if the solution has had to do with it."""
        value = scene.value(name)
        thing = self._assigned.get((scene.frame.f_code, name.id))
        if thing and thing.maker and not self._is_assigned_again(name, thing.maker):
            return thing
        if value is UNKNOWN:
            return None
        now = self.log.value(value)
        if now.ref:
            return self.object_at(now.ref)
        if not now.is_simple:
            seen, thing = self._data.get(now.address, (None, None))
            return thing if seen and seen.is_(now) else None
        imported = (s.result for s in self.steps if s.is_lasting and s.name == name.id)
        return next((self.thing(each) for each in imported if each and each.text == now.text), None)

    def giving(self, value: object) -> Step | None:
        """The step that returned a value which the test has passed around. None if in doubt."""
        text = self.log.value(value).text
        found = [s for s in self.steps if not s.is_lasting and s.result and s.result.text == text]
        if found and found[-1] is self.steps[-1] and not self.is_repeated(found[-1]):
            return found[-1]
        return found[0] if len(found) == 1 else None

    def is_repeated(self, step: Step) -> bool:
        """Whether its result is only one of many that the test collects."""
        around = list(self.catalog.around(self.node(step)))
        return any(isinstance(n, Comprehension) or called_name(n) == "append" for n in around[1:])

    def is_written_at(self, step: Step, node: ast.AST, scene: Scene) -> bool:
        """Whether this expression is the step, and does not merely cause it, as `sorted` may."""
        if step.action == "get":
            return isinstance(node, ast.Attribute)
        if step.action != "call" or not isinstance(node, ast.Call):
            return False
        if called_name(node) in ("", self.function(step).rpartition(".")[2]):
            return True
        return id(scene.value(node.func)) == step.target.address

    def closeness(self, scene: Scene, expression: ast.AST) -> int:
        at_hand, found = self.of_the_statement(scene), 0
        for node in ast.walk(expression):
            thing = self.behind(scene, node) if isinstance(node, ast.Name) else None
            is_a_result = thing and thing.maker and not self.log.is_named(thing.first.ref)
            if node in at_hand or is_a_result:
                return RESULT
            if thing and thing.last_use:
                found = max(found, _CHANGED if thing.changed_by else _ARGUMENT)
        return found

    def is_used_again(self, thing: Thing) -> bool:
        """Whether a call may have changed an object since it was made."""
        calls = (step for step in self.steps if step.action != "get" and step.name not in ONLY_LOOK)
        values = (value for step in calls for value in (step.target, *step.arguments))
        return any(value.ref and value.ref == thing.first.ref for value in values)

    def step_behind(self, scene: Scene, node: ast.expr) -> Step | None:
        """The step whose result an expression is, unless it is worked out from that."""
        if isinstance(node, ast.Name):
            thing = self.behind(scene, node)
            return thing.maker if thing and thing.index is None and not thing.changed_by else None
        steps = self.of_the_statement(scene).get(node, [])[:1]
        return next((step for step in steps if self.is_written_at(step, node, scene)), None)

    def earlier_calls_that_matter(self, last: Step) -> list[Step]:
        """For a solution that keeps something in its module, on purpose or not."""
        calls = [
            step
            for step in self.steps[: self.steps.index(last)]
            if step.action == "call" and self.log.is_named(step.target.ref) and not step.is_lasting
        ]
        if any(self._is_for_an_unseen_effect(step) for step in calls):
            return calls
        return [step for step in calls if _gets_another_answer(step, last)][-1:]

    def _is_for_an_unseen_effect(self, step: Step) -> bool:
        statement = self.catalog.statement(node := self.node(step))
        is_bare = isinstance(statement, ast.Expr) and statement.value is node
        is_seen = step.printed or any(each.after or each.ref for each in step.arguments)
        return is_bare and not (is_seen or step.raised)

    def of_the_statement(self, scene: Scene) -> dict[ast.AST, list[Step]]:
        """The steps of the failed statement, without those of its earlier turns in a loop."""
        found: dict[ast.AST, list[Step]] = {}
        for step in reversed(self.steps):
            node = self.node(step)
            if node is None or self.catalog.statement(node) is not scene.statement:
                break
            if node in found and step.action != "special" and not self.is_repeated(step):
                break
            found.setdefault(node, []).append(step)
        return found

    def _read(self, step: Step) -> None:
        node = self.node(step)
        for value, written in zip(step.arguments, _written_arguments(step, node), strict=False):
            thing = self._things[id(value)] = self._argument(step, value, written)
            thing.name = thing.name or getattr(written, "id", "")
            thing.last_use = step
            if value.after:
                thing.changed_by = thing.changed_by or step
        if isinstance(node, ast.Call) and step.place:
            parts = (part for argument in node.args for part in ast.walk(argument))
            code = step.place.code
            made = (
                self._made_at.get(p) or self._assigned.get((code, getattr(p, "id", "")))
                for p in parts
            )
            self._feeding[step] = [thing.maker for thing in made if thing and thing.maker]
        if step.result:
            self._read_result(step, step.result, node)

    def _read_result(self, step: Step, result: Value, node: ast.AST | None) -> None:
        made = self.object_at(result.ref) if result.ref else Thing(result)
        self._things[id(result)] = self._made_at[node] = made
        items = {at: self.object_at(Ref(number, "item")) for number, at in step.items.items()}
        for index, each in ((None, made), *items.items()):
            if each.maker is None:
                each.maker, each.index = step, index
        # A result that was only asserted on is gone, and its address is free for another value.
        is_gone = isinstance(self.catalog.statement(node), ast.Assert)
        is_given_back = any(each.address == result.address for each in step.arguments)
        if not (result.is_simple or result.ref or is_gone or is_given_back):
            self._data[result.address] = result, made
        match self.catalog.assigned_to(node):
            case ast.Name(name) | ast.Attribute(attr=name) if step.place:
                made.name = made.name or name
                self._assigned[step.place.code, name] = made
            case ast.Tuple(targets) if step.place and all(type(t) is ast.Name for t in targets):
                for index, name in enumerate(map(ast.unparse, targets)):
                    item = items.get(index) or Thing(result, step, index)
                    item.name = name
                    self._assigned[step.place.code, name] = item

    def _argument(self, step: Step, value: Value, written: ast.expr | None) -> Thing:
        if value.ref:
            return self.object_at(value.ref)
        earlier = self._made_at.get(written) if written else None
        if isinstance(written, ast.Name) and step.place and value.is_simple:
            earlier = self._assigned.get((step.place.code, written.id))
        if earlier and earlier.index is None and earlier.first.text == value.text:
            thing = earlier
        else:
            seen, thing = self._data.get(value.address, (value, Thing(value)))
            thing = thing if seen.is_(value) or seen is value else Thing(value)
        if not value.is_simple:
            self._data[value.address] = value, thing
        return thing

    def _is_assigned_again(self, name: ast.Name, maker: Step) -> bool:
        function = next((n for n in self.catalog.around(name) if isinstance(n, Function)), name)
        made = self.node(maker) or name
        since = (made.end_lineno or 0, made.end_col_offset or 0)
        return any(
            since < (node.lineno, node.col_offset) < (name.lineno, name.col_offset)
            for node in ast.walk(function)
            if isinstance(node, ast.Name) and node.id == name.id and type(node.ctx) is ast.Store
        )


def _gets_another_answer(earlier: Step, last: Step) -> bool:
    questions = [[each.text for each in (s.target, *s.arguments)] for s in (earlier, last)]
    answers = [s.result and s.result.text for s in (earlier, last)]
    return questions[0] == questions[1] and answers[0] != answers[1]


def _written_arguments(step: Step, node: ast.AST | None) -> Iterator[ast.expr | None]:
    written = [*node.args, *(k.value for k in node.keywords)] if isinstance(node, ast.Call) else []
    if len(written) == len(step.arguments) and not any(type(w) is ast.Starred for w in written):
        yield from written
    while True:
        yield None
