"""Lines that repeat a failure when they are pasted into Python.

They are written from the last one backwards, and each line names what it needs from earlier ones.
"""

import ast
import builtins
import copy
import keyword
import re
from collections.abc import Iterable, Iterator
from itertools import chain, count
from types import CodeType, ModuleType
from typing import Any

from ...protocol.messages import INCOMPLETE
from ..bridge.stand_ins import Missing
from .catalog import UNKNOWN, Scene
from .forms import ONLY_LOOK, special_call
from .literals import Array, Gap, Imported, Literal, Ref, spelt_out
from .origins import Comprehension, Origins, Thing
from .steps import Step, Value

MAX_LINES = 24
_LONG_ARGUMENT = 60
_MARK = re.compile(r"\0\d+\0")
_TYPED = ("builtins.input", "sys.stdin")


class NotForStudentsError(Exception):
    """An expression uses what only the catalog has."""


class Script:
    def __init__(self, origins: Origins, scene: Scene | None) -> None:
        self._origins, self._scene = origins, scene
        self._log, self._catalog = origins.log, origins.catalog
        self._at_hand = origins.of_the_statement(scene) if scene else {}
        self._imports: set[str] = set()
        self._named: dict[str, set[str]] = {}
        self._variables: dict[Thing, str] = {}
        self._needed: set[Thing] = set()
        self._wanted: set[Step] = set()
        self._has_gaps = False
        self._in_the_last_line: set[Step] = set()
        self._written: list[Step] = []

    @property
    def steps(self) -> list[Step]:
        """Those that the lines repeat, in their order."""
        used = {*self._written, *self._in_the_last_line}
        return [step for step in self._origins.steps if step in used]

    @property
    def imports(self) -> list[str]:
        named = [f"from {m} import {', '.join(sorted(names))}" for m, names in self._named.items()]
        return sorted(filter(None, [*self._imports, *named]), key=_order)

    def ending_in(self, last: Step | ast.expr, earlier: Iterable[Step] = ()) -> str:
        """All the lines, with their imports."""
        lines = self.lines_ending_in(last, earlier)
        heading = [INCOMPLETE] if self._has_gaps else []
        return "\n".join([*heading, *self.imports, "", *lines]).strip()

    def lines_ending_in(self, last: Step | ast.expr, earlier: Iterable[Step] = ()) -> list[str]:
        """`earlier` steps are repeated even if nothing shows that the last line needs them."""
        self._wanted.update(earlier)
        if isinstance(last, Step):
            self._in_the_last_line.add(last)
        line = self._step(last) if isinstance(last, Step) else self.source(last)
        steps = self._origins.steps
        end = max(
            (n for n, s in enumerate(steps) if s in self._in_the_last_line), default=len(steps)
        )
        lines = [*self._history(steps[:end])][::-1]
        if lines and lines[-1].startswith(f"{line} = "):
            line = lines.pop().removeprefix(f"{line} = ")
        if len(lines) > MAX_LINES or any(step.follows_a_gap for step in steps[:end] if lines[9:]):
            self._has_gaps = True
            lines[4:-4] = ["<many more calls>"]
        return self._with_names([*self._given(), *self._surroundings(), *lines, line])

    def source(self, node: ast.expr | ast.stmt) -> str:
        """A piece of the failed test, with the values in place of its variables."""
        return ast.unparse(self._rewritten(node, frozenset()))

    def text(self, literal: Literal) -> str:
        return "".join(map(self._part, spelt_out(literal)))

    def _history(self, steps: list[Step]) -> Iterator[str]:
        for step in reversed(steps):
            if step in self._in_the_last_line:
                continue
            if step in self._wanted or self._needed.intersection(self._changed_by(step)):
                self._written.append(step)
                yield from reversed(self._changes_by_the_test(step))
                yield from reversed(self._lines(step))

    def _lines(self, step: Step) -> list[str]:
        made = {t.index: name for t, name in self._variables.items() if t.maker is step}
        statement = self._catalog.statement(node := self._origins.node(step))
        line = self._step(step)
        if step.raised:
            kind = step.raised if hasattr(builtins, step.raised) else "Exception"
            # Python's prompt needs the empty line.
            return [f"try: {line}\nexcept {kind}: pass\n"]
        match statement, self._catalog.assigned_to(node):
            case _, ast.Tuple(targets) if made and None not in made:
                return [f"{', '.join(made.get(at, '_') for at in range(len(targets)))} = {line}"]
            case ast.Expr(ast.Call(ast.Attribute(owner, name), args)), _ if owner is node:
                if step.result and not step.result.ref:
                    return [f"{line}.{name}({', '.join(map(self._or_a_gap, args))})"]
        if not made:
            return [line]
        whole = made.pop(None, "") or self._variable(Thing(Value(0, ("",), False), step))
        return [f"{whole} = {line}", *(f"{name} = {whole}[{at}]" for at, name in made.items())]

    def _changes_by_the_test(self, step: Step) -> list[str]:
        """A test may change a list that it got or gave, to see whether the solution shares it."""
        statement = self._catalog.statement(self._origins.node(step))
        if not (self._scene and step.place and statement):
            return []
        values = [*step.arguments, *filter(None, [step.result])]
        things = [self._origins.thing(each) for each in values if not (each.ref or each.is_simple)]
        named, lines = {thing.name: thing for thing in things}, []
        for later in self._catalog.after(statement):
            match later:
                case (
                    ast.Expr(ast.Call(ast.Attribute(ast.Name(name))))
                    | ast.Assign([ast.Subscript(ast.Name(name))])
                    | ast.Delete([ast.Subscript(ast.Name(name))])
                ) if name in named and later is not self._scene.statement:
                    own = ast.unparse(self._rewritten(later, frozenset([name]), lenient=True))
                    lines.append(own.replace(name, self._variable(named[name]), 1))
                case _:
                    break
        return lines

    def _changed_by(self, step: Step) -> Iterator[Thing]:
        if step.action == "get" or step.name in ONLY_LOOK:
            return
        yield from (self._origins.thing(each) for each in step.arguments if each.after)
        is_of_a_function = not step.name and self._log.is_named(step.target.ref)
        for value in step.arguments if is_of_a_function else (step.target, *step.arguments):
            for ref in (part for part in value.text if type(part) is Ref):
                yield from self._with_its_owners(ref)

    def _with_its_owners(self, ref: Ref) -> Iterator[Thing]:
        """To call `a.items.pop` is to use `a`."""
        yield (thing := self._origins.object_at(ref))
        maker = thing.maker
        if maker and maker.action == "get" and (owner := maker.target.ref) and owner < ref:
            yield from self._with_its_owners(owner)

    def _step(self, step: Step) -> str:
        module, path = self._log.names.get(getattr(step.target.ref, "number", -1), ("", "."))
        if not path and step.action in ("get", "call"):
            target = self._import(module, step.name)
        else:
            target = self.text(step.target.text)
            target += f".{step.name}" if step.name and step.action != "special" else ""
        args = list(map(self._argument, step.arguments))
        for index, name in enumerate(step.keywords, len(args) - len(step.keywords)):
            args[index] = f"{name}={args[index]}"
        match step.action:
            case "special":
                return special_call(step.name, target, args)
            case "call":
                return f"{target}({', '.join(args)})"
            case "set":
                return f"{target} = {args[0]}"
        return f"del {target}" if step.action == "delete" else target

    def _argument(self, value: Value) -> str:
        thing = self._origins.thing(value)
        has_a_past = thing.maker or (thing.changed_by and value is not thing.first)
        if not value.ref and (has_a_past or thing in self._variables):
            return self._variable(thing)
        text = self.text(value.text)
        is_drawn = type(value.text[0]) is Array and len(value.text[0].shape) == 2
        is_long = len(text) > _LONG_ARGUMENT and not value.ref
        return self._variable(thing) if is_drawn or is_long else text

    def _part(self, part: Any) -> str:
        match part:
            case Ref():
                return self._object(part)
            case Imported(statement, text):
                self._imports.add(statement)
                return text
            case Gap(about):
                self._has_gaps = True
                return f"<{about}>"
            case CodeType():
                return self._function(part)
        return str(part)

    def _object(self, ref: Ref) -> str:
        thing = self._origins.object_at(ref)
        if self._log.is_named(ref):
            module, path = self._log.names[ref.number]
            self._needed.update([thing] if path else [])
            return self._import(module, path)
        self._needed.update(self._with_its_owners(ref))
        maker = thing.maker
        if maker is None:
            return self._part(Gap(f"a {ref.kind} that was made earlier"))
        is_attribute = maker.action == "get" and thing.index is None and not thing.name
        if is_attribute and (owner := maker.target.ref) and owner < ref:
            return self._step(maker)
        return self._variable(thing)

    def _import(self, module: str, path: str) -> str:
        if path:
            self._named.setdefault(module, set()).add(path.partition(".")[0])
        else:
            self._imports.add(f"import {module}")
        return path or module

    def _function(self, code: CodeType) -> str:
        """Only a short lambda, since anything more may be the course's own solution."""
        if node := self._catalog.lambda_of(code):
            used = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
            text = ast.unparse(node)
            if used <= {*code.co_varnames, *vars(builtins)} and len(text) <= _LONG_ARGUMENT:
                return text
        return self._part(Gap("the test's function"))

    def _variable(self, thing: Thing) -> str:
        """A mark that stands for its name, until the order of the lines is known."""
        if thing not in self._variables:
            self._variables[thing] = f"\0{len(self._variables)}\0"
            self._needed.add(thing)
            self._wanted.update(filter(None, [thing.maker]))
        return self._variables[thing]

    def _with_names(self, lines: list[str]) -> list[str]:
        things = {mark: thing for thing, mark in self._variables.items()}
        taken = {*keyword.kwlist, *vars(builtins), "np", "pd", "io", "sys"}
        taken.update(*self._named.values())
        names: dict[str, str] = {}
        for mark in dict.fromkeys(_MARK.findall("\n".join(lines))):
            stem = _name_for(things[mark])
            tries = chain([stem], (f"{stem}{number}" for number in count(2)))
            names[mark] = next(name for name in tries if name not in taken)
            taken.add(names[mark])
        return [_MARK.sub(lambda found: names[found[0]], line) for line in lines]

    def _given(self) -> list[str]:
        given = [(thing, name) for thing, name in self._variables.items() if not thing.maker]
        return [f"{name} = {self.text(thing.first.text)}" for thing, name in given]

    def _surroundings(self) -> Iterator[str]:
        steps = self.steps
        if any(s.is_lasting and s.action == "call" and s.result and s.result.ref for s in steps):
            yield "# Earlier tests may have used the same object."
        if typed := "".join(step.typed for step in steps):
            self._imports |= {"import io", "import sys"}
            yield f"sys.stdin = io.StringIO({typed!r})"
        if patched := sorted({name for s in steps for name in s.patched if name not in _TYPED}):
            self._has_gaps = True
            yield f"<the test replaces {', '.join(patched)}>"

    def _rewritten(self, node: Any, bound: frozenset[str], lenient: bool = False) -> Any:
        assert self._scene
        if isinstance(node, list):
            return [self._rewritten(each, bound, lenient) for each in node]
        if not isinstance(node, ast.AST):
            return node
        steps = self._at_hand.get(node, [])
        self._in_the_last_line.update(steps)
        if steps and not bound and self._origins.is_written_at(steps[0], node, self._scene):
            return ast.Name(self._step(steps[0]))
        if isinstance(node, ast.Name) and node.id not in bound:
            return ast.Name(self._or_a_gap(node) if lenient else self._name(node))
        if isinstance(node, Comprehension | ast.Lambda):
            inner = list(ast.walk(node))
            bound |= {n.arg for n in inner if isinstance(n, ast.arg)}
            bound |= {n.id for n in inner if isinstance(n, ast.Name) and type(n.ctx) is ast.Store}
        node = copy.copy(node)
        for field, child in ast.iter_fields(node):
            setattr(node, field, self._rewritten(child, bound, lenient))
        return node

    def _name(self, name: ast.Name) -> str:
        assert self._scene
        value, thing = self._scene.value(name), self._origins.behind(self._scene, name)
        if thing and thing.first.ref:
            return self._object(thing.first.ref)
        if thing and thing.maker and thing.maker.action == "get" and thing.maker.is_lasting:
            self._written.append(thing.maker)
            return self._step(thing.maker)
        if thing:
            # That the solution left an argument alone can be what is wrong.
            if thing.last_use and not (thing.maker or thing.changed_by):
                self._wanted.add(thing.last_use)
            return self._variable(thing)
        if issubclass(type(value), Missing):
            return self._import(*vars(value)["_origin"])
        if issubclass(type(value), ModuleType) and hasattr(type(value), "served_module"):
            return self._import(value.__name__, "")
        text = (Gap(""),) if value is UNKNOWN else self._log.value(value).text
        if type(text[0]) in (Gap, CodeType):
            raise NotForStudentsError
        shown = self.text(text)
        if len(shown) > _LONG_ARGUMENT or type(text[0]) is Array:
            return self._variable(Thing(Value(id(value), text, False), name=name.id))
        return f"({shown})" if shown.startswith("-") else shown

    def _or_a_gap(self, node: ast.expr) -> str:
        try:
            return self._name(node) if isinstance(node, ast.Name) else self.source(node)
        except NotForStudentsError:
            return self._part(Gap("a value of the test's"))


def _name_for(thing: Thing) -> str:
    first = thing.first.text[0]
    if thing.name.isidentifier() and thing.name != "_":
        return thing.name
    if type(first) is Ref and thing.index is None:
        word = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", first.kind).lower()[:30]
        return word if word.isidentifier() else "made"
    return "result" if thing.maker else "A" if type(first) is Array else "data"


def _order(statement: str) -> tuple[bool, str]:
    return statement.startswith("from"), statement
