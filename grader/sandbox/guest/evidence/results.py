"""What came back and what was expected, as text."""

import ast
import contextlib
import copy

from ..bridge.values.names import is_class
from . import drawings
from .catalog import UNKNOWN, Scene, called_name
from .checks import Side, check_in, error_expected
from .literals import Gap, Literal, Ref
from .origins import Origins
from .script import NotForStudentsError, Script
from .steps import Step

_MAX_OWN_WORDS = 200


class Results:
    def __init__(self, origins: Origins, scene: Scene | None) -> None:
        self._origins, self._scene = origins, scene
        self._log, self._catalog = origins.log, origins.catalog
        self.may_ask = False
        """Whether objects may be asked for their `repr`: only if the failed check has done so."""

    def of(self, step: Step) -> str:
        return self._text(step.result.text) if step.result else ""

    def shown(self, value: object) -> str:
        seen = self._log.value(value, sort=True)
        if type(seen.text[0]) is Gap and (corners := drawings.corners(value)):
            return corners
        if seen.ref and self.may_ask and not self._log.is_named(seen.ref):
            with contextlib.suppress(Exception):
                if " at 0x" not in (words := repr(value)):
                    return words[:_MAX_OWN_WORDS]
        return self._text(seen.text)

    def wanted(self, own: Side, other: Side) -> str:
        is_known = other.value is not UNKNOWN
        text = "" if is_known and not self._log.value(other.value).ref else self._making(other.node)
        text = text or (self.shown(other.value) if is_known else "")
        return text and own.wanted.format(text)

    def expected_of(self, call: ast.AST | None) -> str:
        """What the test would have asked of a call that did not get so far."""
        if self._scene is None or call is None:
            return ""
        if kind := error_expected(self._catalog, self._scene):
            return f"raises {kind}"
        scene, target = copy.copy(self._scene), self._catalog.assigned_to(call)
        if isinstance(target, ast.Name) and (statement := self._catalog.statement(call)):
            scene.statement = next(iter(self._catalog.after(statement)), None)
        check = check_in(scene)
        for own, other in (check, check[::-1]) if check else ():
            is_its_name = own.node and target and ast.unparse(own.node) == ast.unparse(target)
            if own.wanted and (own.node is call or is_its_name):
                return self.wanted(own, other)
        return ""

    def is_written_out(self, node: ast.expr | None) -> bool:
        """As `Vector(1, 2)` is. Any other expression might tell how to solve the task."""
        if not (isinstance(node, ast.Call) and self._scene):
            return False
        maker = self._scene.value(node.func)
        is_their_class = is_class(maker) and self._log.value(maker).ref
        is_by_module = isinstance(node.func, ast.Attribute) and node.func.attr[:1].isupper()
        is_theirs = is_their_class or (is_by_module and self._origins.closeness(self._scene, node))
        inner = (each for arg in (*node.args, *node.keywords) for each in ast.walk(arg))
        return bool(is_theirs or called_name(node) == "array") and not any(
            isinstance(each, ast.Call | ast.BinOp | ast.Subscript | ast.comprehension)
            for each in inner
        )

    def _making(self, node: ast.expr | None) -> str:
        if node and self.is_written_out(node):
            with contextlib.suppress(NotForStudentsError):
                lines = Script(self._origins, self._scene).lines_ending_in(node)
                return "" if lines[1:] else lines[0]
        return ""

    def _text(self, literal: Literal) -> str:
        is_named = self._log.is_named
        parts = [
            Gap(f"{p.kind} object") if type(p) is Ref and not is_named(p) else p for p in literal
        ]
        return Script(self._origins, None).text(tuple(parts))
