"""What crosses the bridge besides plain data: handles, and the classes that cross by value."""

import importlib
import itertools
import operator
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, Literal, NoReturn

from .codec import CannotCrossError
from .frames import GarbageError
from .messages import Job

Request = Callable[[Literal["call", "read"], int, str, tuple[Any, ...], dict[str, Any]], Any]


def _stepper(items: Iterable[object]) -> Callable[[], list[object]]:
    return partial(lambda rest: list(itertools.islice(rest, 1)), iter(items))


_ON_ONE: dict[str, Callable[..., Any]] = {
    "len": len,
    "bool": bool,
    # An address could tell a mutant's run from the reference's.
    "str": lambda value: re.sub(r" at 0x[0-9a-f]+", "", str(value)),
    "neg": operator.neg,
    "getitem": operator.getitem,
    "setitem": operator.setitem,
    "iter": _stepper,
}
_ON_TWO = {name: getattr(operator, name) for name in "eq lt le add sub mul matmul truediv".split()}


class Handle:
    """An object on the other side.

    It is never equal to data, and takes no part in arithmetic with data. So the other side cannot
    answer a test's question for it.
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

    def __iter__(self) -> Iterator[Any]:
        step = self._request("call", self._number, "iter", (), {})
        while following := step():
            yield following[0]

    def __eq__(self, other: object) -> Any:
        try:
            equal = self._request("call", self._number, "eq", (other,), {})
        except CannotCrossError:
            return NotImplemented
        if equal is not False and not isinstance(other, ObjectHandle):
            raise CannotCrossError("an object that says it equals plain data is not believed")
        return equal

    def __hash__(self) -> int:
        return 0


def _forward(name: str) -> Callable[..., Any]:
    def method(self: ObjectHandle, *args: Any) -> Any:
        if name in _ON_TWO and not isinstance(args[0], ObjectHandle):
            return NotImplemented
        return self._request("call", self._number, name, args, {})

    return method


for _name in (_ON_ONE | _ON_TWO).keys() - {"iter", "eq"}:
    setattr(ObjectHandle, f"__{_name}__", _forward(_name))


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

    def call(
        self, number: int, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        owner = self.lent(number)
        if not operation:
            return owner(*args, **kwargs)
        # Not for a catalog's own objects, whose text could give their private fields away.
        if operation not in ("bool", "eq") and not self._is_listed(type(owner)):
            raise TypeError(f"{operation} works only on objects of a class that the manifest lists")
        return (_ON_ONE | _ON_TWO)[operation](owner, *args)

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
            case ["value", str(name), dict(attributes)] if name in self._job.by_value:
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
        if not (self._job.trusted and self._job.suite):
            return True
        return any(name[0].isupper() for names in self._job.remote.values() for name in names)

    def _is_listed(self, kind: type) -> bool:
        return kind.__name__ in self._job.exports.get(kind.__module__, ())

    def _shows_attributes(self, kind: type) -> bool:
        if self._is_listed(kind):
            return True
        defined_in = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
        return defined_in.startswith(self._suite_folder)


def _full_name(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"
