"""What a student's own tests may do to the reference."""

import inspect

import pytest

REFERENCE = """
import functools
SECRET = "course secret"
def unlisted(): return SECRET
def walk(items, step=SECRET):
    for item in items: yield item
def empty(items): items.clear()
class Stack:
    limit = 3
    def __init__(self): self.name, self._items = "stack", [SECRET]
    def __len__(self): return len(self._items)
    def push(self, item): self._items.append(item); return self
    def _grow(self): pass
"""


@pytest.fixture
def reference(connect):
    return connect(REFERENCE, "walk", "empty", "Stack", students_tests=True).solution


def test_they_get_values_objects_and_changed_arguments(reference):
    reference.empty(items := [1])
    stack = reference.Stack()
    stack.name = "mine"
    assert items == [] and list(reference.walk(range(2))) == [0, 1]
    assert stack.push(1) is stack and isinstance(stack, reference.Stack) and len(stack) == 2
    assert vars(stack) == {"name": "mine"} and reference.Stack.limit == 3


@pytest.mark.parametrize(
    "attempt",
    [
        "reference.unlisted",
        "reference.SECRET",
        "reference.walk.__globals__",
        "reference.walk([]).gi_frame",
        "reference.Stack()._items",
        "reference.Stack._grow",
        "reference.Stack().push.__func__",
        "setattr(reference, 'walk', print)",
        "setattr(reference.Stack, 'limit', 0)",
        "setattr(reference.Stack(), 'push', print)",
    ],
)
def test_they_get_no_private_name_and_patch_nothing(reference, attempt):
    with pytest.raises(AttributeError):
        eval(attempt)


def test_they_see_no_source_no_default_and_no_address(reference):
    with pytest.raises(OSError):
        inspect.getsource(reference.walk)
    assert str(inspect.signature(reference.walk)) == "(items, step=Ellipsis)"
    assert repr(reference.Stack()) == "<solution.Stack object>"
    assert "_grow" not in dir(reference.Stack)


def test_a_private_attribute_of_their_own_stays_on_their_side(reference):
    stack = reference.Stack()
    stack._items = []
    assert stack._items == [] and len(stack) == 1
