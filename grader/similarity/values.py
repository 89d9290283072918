"""Makes the nodes of values, and gives the same node to the ways of spelling one thing.

Whether a condition is negated is left out, so swapped branches and flipped comparisons are alike.
"""

import contextlib
import operator
import re
from collections.abc import Callable, Iterable
from typing import Any

from grader.similarity.graph import IMPORTED, UNKNOWN, Node, Place

CONTAINERS = ("list", "dict", "set", "deque", "defaultdict", "Counter")

_MAX_TABLE = 20
_WORDS = re.compile(r"[^\W\d]{2}")
_PATTERN = re.compile(r"[\\\[]")
_COMMUTATIVE = ("Add", "Mult", "BitAnd", "BitOr", "BitXor")
_NEUTRAL = {"Add": 0, "Sub": 0, "Mult": 1}
_MAX_NUMBER = 2**32
_MAX_POWER = 32
_OPERATIONS: dict[str, Callable[..., object]] = {
    "Add": operator.add,
    "Sub": operator.sub,
    "Mult": operator.mul,
    "Div": operator.truediv,
    "FloorDiv": operator.floordiv,
    "Mod": operator.mod,
    "Pow": lambda base, power: base**power if power <= _MAX_POWER else UNKNOWN,
    "BitAnd": operator.and_,
    "BitOr": operator.or_,
    "BitXor": operator.xor,
    "USub": operator.neg,
    **{f"{each.__name__}()": each for each in (abs, bool, int, max, min)},
}
_COMPARISONS: dict[str, tuple[str, bool, Callable[[Any, Any], object]]] = {
    "Eq": ("equal", False, operator.eq),
    "NotEq": ("equal", False, operator.ne),
    "Is": ("equal", False, operator.eq),
    "IsNot": ("equal", False, operator.ne),
    "Lt": ("less", False, operator.lt),
    "GtE": ("less", False, operator.ge),
    "Gt": ("less", True, operator.gt),
    "LtE": ("less", True, operator.le),
}


class Values:
    def __init__(self) -> None:
        self.place = Place("", 0, 0, 0)
        self.made: list[Node] = []

    def node(self, label: str, *inputs: Node, is_ordered: bool = True) -> Node:
        self.made.append(Node(label, list(inputs), self.place, is_ordered=is_ordered))
        return self.made[-1]

    def constant(self, value: object) -> Node:
        if isinstance(value, str):
            # Messages, keys and tags are as easy to reword as comments and names.
            label = "text" if _WORDS.search(value) and not _PATTERN.search(value) else ascii(value)
        elif isinstance(value, float) and value.is_integer():
            label = hex(int(value))
        else:
            label = hex(value) if type(value) is int else repr(value)
        node = self.node(label)
        node.constant = value
        return node

    def either(self, options: Iterable[Node]) -> Node:
        """A value that depends on the path taken."""
        first, *rest = options = dict.fromkeys(options)
        if not rest:
            return first
        flat = (each for o in options for each in (o.inputs if o.label == "either" else [o]))
        joined = self.node("either", *dict.fromkeys(flat), is_ordered=False)
        joined.keeps += {kept: 0 for o in options if o.label == "either" for kept in o.keeps}
        return joined

    def table(self, label: str, items: list[Node], is_ordered: bool = True) -> Node:
        """Only the start of a table of data counts, or it would outweigh the code."""
        rest = [each for each in items[_MAX_TABLE:] if not _is_data(each)]
        return self.node(label, *items[:_MAX_TABLE], *rest, is_ordered=is_ordered)

    def arithmetic(self, name: str, left: Node, right: Node) -> Node:
        if name in _NEUTRAL and right.constant == _NEUTRAL[name]:
            return left
        if name in ("Add", "Mult") and left.constant == _NEUTRAL[name]:
            return right
        if name == "Mod" and isinstance(left.constant, str):
            return self.formatted(right.inputs if right.label == "sequence" else [right])
        return self.operation(name, left, right, is_ordered=name not in _COMMUTATIVE)

    def operation(self, label: str, *inputs: Node, is_ordered: bool = True) -> Node:
        """On small numbers its value is worked out, which shows a condition that never holds."""
        node = self.node(label, *inputs, is_ordered=is_ordered)
        numbers = [each.constant for each in inputs]
        if label == "len()" and inputs and (size := self.size(inputs[0])) is not None:
            node.constant = size
        elif all(isinstance(n, int | float) and abs(n) < _MAX_NUMBER for n in numbers):
            with contextlib.suppress(KeyError, ArithmeticError, TypeError):
                node.constant = _OPERATIONS[label](*numbers)
        return node

    def size(self, value: Node) -> int | None:
        """How many items it has, if that is certain."""
        if isinstance(value.constant, str):
            return len(value.constant)
        if value.label == "range()":
            with contextlib.suppress(TypeError, ValueError, OverflowError):
                bounds: list[Any] = [each.constant for each in value.inputs]
                return len(range(*bounds))
        # One that was made earlier may have been filled by a call since.
        is_new = value.label in (*CONTAINERS, "sequence") and value.place == self.place
        if is_new and not value.keeps and len(value.inputs) < _MAX_TABLE:
            return len(value.inputs) if all(map(_is_data, value.inputs)) else None
        return None

    def truth(self, value: Node) -> bool | None:
        """None if it depends on the run."""
        if value.constant is not UNKNOWN:
            return bool(value.constant)
        return None if (size := self.size(value)) is None else size > 0

    def formatted(self, values: Iterable[Node]) -> Node:
        return self.node("format", *values)

    def comparison(self, name: str, left: Node, right: Node) -> Node:
        if name not in _COMPARISONS:
            return self.node("in", left, right)
        label, is_flipped, compare = _COMPARISONS[name]
        if left.constant is not UNKNOWN and right.constant is not UNKNOWN:
            with contextlib.suppress(TypeError):
                return self.constant(compare(left.constant, right.constant))
        if left is right:
            return self.constant(compare(0, 0))
        left, right = (right, left) if is_flipped else (left, right)
        if label == "less" and _is_never_negative(left):
            if isinstance(right.constant, int) and right.constant <= 0:
                return self.constant(name in ("GtE", "LtE"))
            if right.constant == 1 and left.label == "len()" and left.inputs:
                return left.inputs[0]
        for one, other in ((left, right), (right, left)):
            if one.label == "len()" and one.inputs and other.constant == 0:
                return one.inputs[0]
            if label == "equal" and isinstance(other.constant, bool):
                return one
        return self.node(label, left, right, is_ordered=label == "less")

    def logic(self, is_and: bool, operands: list[Node]) -> Node:
        open_ones: list[Node] = []
        for each in operands:
            if not isinstance(each.constant, bool):
                open_ones += each.inputs if each.label == "logic" else [each]
            elif each.constant != is_and:
                return each
        if len(open_ones) > 1:
            return self.node("logic", *open_ones, is_ordered=False)
        return open_ones[0] if open_ones else operands[-1]

    def negation(self, value: Node) -> Node:
        return value if (truth := self.truth(value)) is None else self.constant(not truth)

    def item(self, whole: Node, key: Node) -> Node:
        if key.label == "index" and key.inputs[0].resolved() is whole.resolved():
            return self.node("each", whole)
        is_known = whole.label == "sequence" and type(key.constant) is int
        if is_known and isinstance(key.constant, int) and 0 <= key.constant < len(whole.inputs):
            return whole.inputs[key.constant]
        return self.node("item", whole, key)

    def each(self, source: Node) -> tuple[Node, Node]:
        """What a loop really goes through, and its variable's value."""
        inner = source.inputs[0] if len(source.inputs) == 1 else None
        if inner and source.label == "range()" and inner.label == "len()" and inner.inputs:
            return inner.inputs[0], self.node("index", inner.inputs[0])
        if inner and source.label == "enumerate()":
            return inner, self.node("sequence", self.node("index", inner), self.node("each", inner))
        if inner and source.label == ".items()":
            key = self.node("each", inner)
            return inner, self.node("sequence", key, self.node("item", inner, key))
        if inner and source.label in (".keys()", "list()"):
            return self.each(inner)
        return source, self.node("each", source)

    def call(self, name: str, arguments: list[Node]) -> Node:
        """Of something that is not the student's own. A method's first argument is its object."""
        if name in CONTAINERS and not arguments:
            return self.node(name)
        if name == "range" and len(arguments) == 2 and arguments[0].constant == 0:
            arguments = arguments[1:]
        if name == ".format":
            return self.formatted(arguments[1:])
        if name == "isinstance" and [each.label for each in arguments[1:]] == [f"{IMPORTED}object"]:
            return self.constant(True)
        return self.operation(f"{name}()", *arguments, is_ordered=name not in ("min", "max"))


def _is_never_negative(node: Node) -> bool:
    match node.label, node.inputs:
        case "Mult", [one, other]:
            return one is other
        case "Pow", [_, power]:
            return power.constant == 2
    return node.label in ("len()", "abs()")


def _is_data(node: Node) -> bool:
    is_table = node.label in ("list", "sequence", "set", "dict", "entry")
    return node.constant is not UNKNOWN or (is_table and all(map(_is_data, node.inputs)))
