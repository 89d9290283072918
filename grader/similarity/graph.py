"""A program as a graph of what it computes from what.

A variable is only an edge, from a value to its use. So names, temporaries and the order of
independent statements leave no trace, and dead code is whatever no result can be reached from.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

UNKNOWN = object()
IMPORTED = "import "
"""What the label of a built-in or imported name begins with."""
OWN = "own"
"""The label of a function or a class that the student defines."""


class Place(NamedTuple):
    """A statement, or the head of a compound one."""

    file: str
    first_line: int
    last_line: int
    function: int
    """The line where the function around it begins, or 0."""

    @property
    def scope(self) -> tuple[str, int]:
        return self.file, self.function


@dataclass(eq=False, slots=True)
class Node:
    label: str
    inputs: list["Node"]
    place: Place
    guard: "Node | None" = None
    """The condition or loop that it runs under."""
    keeps: list["Node"] = field(default_factory=list)
    """What else is live if it is: a function's effects, or what is put into a list."""
    constant: object = UNKNOWN
    is_ordered: bool = True
    same_as: "Node | None" = None
    """For a loop's variable that turns out never to change, and for inlining."""

    def resolved(self) -> "Node":
        node = self
        while node.same_as:
            node = node.same_as
        return node


def live(roots: Iterable[Node]) -> list[Node]:
    """What the roots lead to. What a function does counts only once the function is live too."""
    found: dict[Node, None] = {}
    running: set[tuple[str, int]] = set()
    waiting: dict[tuple[str, int], list[Node]] = {}
    for node in (reached := list(roots)):
        if (node := node.resolved()) in found:
            continue
        function = node.place.scope
        if node.label == OWN:
            running.add(function)
            reached += waiting.pop(function, [])
        elif node.place.function and function not in running:
            waiting.setdefault(function, []).append(node)
            continue
        found[node] = None
        node.inputs = [each.resolved() for each in node.inputs]
        reached += [*node.inputs, *node.keeps, *([node.guard] if node.guard else [])]
    return list(found)
