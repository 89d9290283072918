"""What came back and what was expected, as text."""

import ast
import contextlib
import copy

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

    def of(self, step: Step) -> str:
        return self._text(step.result.text) if step.result else ""

    def shown(self, value: object) -> str:
        seen = self._log.value(value, sort=True)
        if type(seen.text[0]) is Gap and (corners := drawings.corners(value)):
            return corners
        if seen.ref and not self._log.is_named(seen.ref):
            # pytest too has asked the object for this.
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

    def _making(self, node: ast.expr | None) -> str:
        """As in `Vector(1, 2)`. Any other expression might tell how to solve the task."""
        name = called_name(node)
        if node and self._scene and (name == "array" or name[:1].isupper()):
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
