"""A program as a graph of what it computes from what.

A variable is only an edge, from a value to its use. So names, temporaries and the order of
independent statements leave no trace, and dead code is whatever no result can be reached from.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

UNKNOWN = object()


class Place(NamedTuple):
    """A statement, or the head of a compound one."""

    file: str
    first_line: int
    last_line: int
    function: int
    """The line where the function around it begins, or 0."""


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
    """For a loop's variable that turns out never to change."""

    def resolved(self) -> "Node":
        node = self
        while node.same_as:
            node = node.same_as
        return node


def live(roots: Iterable[Node]) -> list[Node]:
    found = list(dict.fromkeys(root.resolved() for root in roots))
    seen = set(found)
    for node in found:
        node.inputs = [each.resolved() for each in node.inputs]
        for each in (*node.inputs, *node.keeps, *([node.guard] if node.guard else [])):
            if (each := each.resolved()) not in seen:
                seen.add(each)
                found.append(each)
    return found
