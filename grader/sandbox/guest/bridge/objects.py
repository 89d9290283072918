"""Objects that are not plain data: this side lends them, or sends their attributes by value."""

import importlib
import itertools
import sys
from collections.abc import Sequence
from typing import Any

from ...protocol.frames import GarbageError
from ...protocol.messages import Task
from .handles import OPERATIONS, Handle, ObjectHandle, Request
from .values import CannotCrossError


class Objects:
    """The objects that this side has lent out, and the rules on what it may lend."""

    def __init__(self, task: Task, request: Request, suite_folder: str) -> None:
        self._task = task
        self._request = request
        self._suite_folder = suite_folder
        self._numbers = itertools.count()
        self._lent: dict[int, object] = {}

    def expire(self) -> None:
        self._lent.clear()

    def lent(self, number: int) -> Any:
        if number not in self._lent:
            raise ReferenceError("this object belonged to an earlier test, and has expired")
        return self._lent[number]

    def read(self, number: int, name: str) -> Any:
        owner = self.lent(number)
        if name.startswith("_") or not self._shows_attributes(type(owner)):
            raise AttributeError(f"{name} is private to another container")
        return getattr(owner, name)

    def call(
        self, number: int, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        owner = self.lent(number)
        if not operation:
            return owner(*args, **kwargs)
        # Operators are refused on a catalog's own objects, whose `str` could show private fields.
        if operation not in ("bool", "eq") and not self._is_listed(type(owner)):
            raise TypeError(f"{operation} works only on objects of a class that the manifest lists")
        return OPERATIONS[operation](owner, *args)

    def copied_back(self, instance: object) -> tuple[str, ...]:
        """The attributes of a by-value object that a call's changes come back to."""
        return self._task.by_value[_full_name(type(instance))]

    def describe(self, value: object, by_value: list[object]) -> Sequence[object]:
        if isinstance(value, Handle):
            return ["yours", value._number]
        name = _full_name(type(value))
        if name in self._task.by_value:
            by_value.append(value)
            return ["value", name, vars(value)]
        shows_attributes = self._shows_attributes(type(value))
        if not shows_attributes and not callable(value):
            raise CannotCrossError(
                f"a {type(value).__name__} cannot cross between tests and solution: "
                "use numbers, strings, lists, tuples, sets, dicts or NumPy arrays"
            )
        number = next(self._numbers)
        self._lent[number] = value
        return ["object" if shows_attributes else "callable", number]

    def revive(self, fields: list[Any], by_value: list[object]) -> object:
        match fields:
            case ["yours", int(number)] if number in self._lent:
                return self._lent[number]
            case ["callable" | "yours", int(number)]:
                return Handle(number if fields[0] == "callable" else -1, self._request)
            case ["object", int(number)] if self._may_receive_objects():
                return ObjectHandle(number, self._request)
            case ["value", str(name), dict(attributes)] if name in self._task.by_value:
                module, _, class_name = name.rpartition(".")
                kind = getattr(
                    sys.modules.get(module) or importlib.import_module(module), class_name
                )
                if any(hasattr(kind, attribute) for attribute in attributes):
                    raise GarbageError("an attribute would hide a method")
                instance = object.__new__(kind)
                vars(instance).update(attributes)
                by_value.append(instance)
                return instance
        raise GarbageError("an object is of no known kind")

    def _may_receive_objects(self) -> bool:
        # A catalog that expects an array must not be handed something with a `.max()` of its own,
        # so it takes objects only from a module whose manifest lists a class.
        if not (self._task.trusted and self._task.suite):
            return True
        return any(name[0].isupper() for names in self._task.remote.values() for name in names)

    def _is_listed(self, kind: type) -> bool:
        return kind.__name__ in self._task.exports.get(kind.__module__, ())

    def _shows_attributes(self, kind: type) -> bool:
        if self._is_listed(kind):
            return True
        defined_in = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
        return defined_in.startswith(self._suite_folder)


def _full_name(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"
