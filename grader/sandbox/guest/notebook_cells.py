"""Makes a notebook's script behave, between its cells, as the notebook does in Jupyter."""

import ast
import bisect
import sys
from typing import TYPE_CHECKING, Any

from ..protocol.messages import PYPLOT
from ..protocol.statements import names_bound

if TYPE_CHECKING:
    from .optional_statements import OptionalStatements

NAME = "__cell__"
"""The global under which a script finds `Cells.goes_on`."""

# In the student's own Jupyter, a statement that fails in one of these ways may well have run.
_FOR_WANT_OF_SOMETHING = (ImportError, OSError, EOFError)


def in_their_cells(pairs: list[tuple[ast.stmt, ast.stmt]], code: bytes) -> list[ast.stmt]:
    """Each pair is a statement, and its guarded form. That goes inside `if __cell__(...)`."""
    heads = [at for at, line in enumerate(code.split(b"\n"), 1) if line.startswith(b"# In[")]
    body = []
    for node, guarded in pairs:
        targets = node.targets if isinstance(node, ast.Assign) else []
        names = [name for each in (node, *targets) for name in names_bound(each)]
        asking = ast.parse(f"if {NAME}({bisect.bisect(heads, node.lineno)}, *{names}): pass").body[
            0
        ]
        for part in ast.walk(asking):
            ast.copy_location(part, node)
        vars(asking)["body"] = [guarded]
        body.append(guarded if node.lineno == 1 else asking)  # The first line has `__future__`.
    return [*body, *ast.parse(f"{NAME}(-1)").body]


class Cells:
    def __init__(self, names: dict[str, Any], optional: "OptionalStatements") -> None:
        self._names = names
        self._optional = optional
        self._cell = 0
        self._has_failed = False

    def goes_on(self, cell: int, *defined: str) -> bool:
        """The rest of a cell that has failed may define what is new, and nothing else."""
        error, self._optional.last_error = self._optional.last_error, None
        if cell != self._cell:
            self._cell, self._has_failed = cell, False
            if pyplot := sys.modules.get(PYPLOT):
                pyplot.close("all")  # Or a test would draw on a demo's figure.
        elif error and not issubclass(error, _FOR_WANT_OF_SOMETHING):
            self._has_failed = True
        return not self._has_failed or (bool(defined) and self._names.keys().isdisjoint(defined))
