"""What crosses the bridge besides plain data: handles, and the classes that cross by value."""

import importlib
import itertools
import sys
from collections.abc import Callable, Sequence
from typing import Any, Literal, NoReturn

from .codec import CannotCrossError
from .frames import GarbageError
from .messages import Job

Request = Callable[[Literal["call", "read"], int, str, tuple[Any, ...], dict[str, Any]], Any]


class Handle:
    """An object on the other side.

    It forwards calls and reads of public attributes, and nothing else. Comparison, truth and
    conversion to an array stay local, so the other side cannot answer a test's question for it.
    """

    __slots__ = ("_number", "_request")
    _number: int
    _request: Request

    def __init__(self, number: int, request: Request) -> None:
        object.__setattr__(self, "_number", number)
        object.__setattr__(self, "_request", request)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._request("call", self._number, "", args, kwargs)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"cannot set {name}: this object lives in another container")

    def __repr__(self) -> str:
        return "<an object in another container>"


class ObjectHandle(Handle):
    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(f"{name} is private to another container")
        return self._request("read", self._number, name, (), {})


class Objects:
    """The objects that this side has lent out, and the rules on what it may lend."""

    def __init__(self, job: Job, request: Request, suite_folder: str) -> None:
        self._job = job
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

    def copied_back(self, instance: object) -> tuple[str, ...]:
        return self._job.by_value[_full_name(type(instance))]

    def describe(self, value: object, by_value: list[object]) -> Sequence[object]:
        if isinstance(value, Handle):
            return ["yours", value._number]
        name = _full_name(type(value))
        if name in self._job.by_value:
            by_value.append(value)
            return ["value", name, vars(value)]
        shows_attributes = self._shows_attributes(type(value))
        if not shows_attributes and not callable(value):
            raise CannotCrossError(
                f"a {type(value).__name__} cannot cross between tests and solution: "
                "use numbers, strings, lists, tuples, dicts or NumPy arrays"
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
            case ["value", str(name), dict(attributes)] if name in self._job.by_value:
                module, _, class_name = name.rpartition(".")
                kind = getattr(importlib.import_module(module), class_name)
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
        if not (self._job.trusted and self._job.suite):
            return True
        return any(name[0].isupper() for names in self._job.remote.values() for name in names)

    def _shows_attributes(self, kind: type) -> bool:
        if kind.__name__ in self._job.exports.get(kind.__module__, ()):
            return True
        defined_in = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
        return defined_in.startswith(self._suite_folder)


def _full_name(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"
