"""Handles: what this side holds in place of an object or a callable of the other side's."""

import itertools
import operator
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, Literal, NoReturn

from .values import CannotCrossError

Request = Callable[[Literal["call", "read"], int, str, tuple[Any, ...], dict[str, Any]], Any]


def _stepper(items: Iterable[object]) -> Callable[[], list[object]]:
    return partial(lambda rest: list(itertools.islice(rest, 1)), iter(items))


_ON_ONE_OBJECT: dict[str, Callable[..., Any]] = {
    "len": len,
    "bool": bool,
    # Addresses are removed from `str`, since one could tell a mutant's run from the reference's.
    "str": lambda value: re.sub(r" at 0x[0-9a-f]+", "", str(value)),
    "neg": operator.neg,
    "getitem": operator.getitem,
    "setitem": operator.setitem,
    "iter": _stepper,
}
_ON_TWO_OBJECTS = {
    name: getattr(operator, name) for name in "eq lt le add sub mul matmul truediv".split()
}
OPERATIONS = _ON_ONE_OBJECT | _ON_TWO_OBJECTS
"""What a handle can ask of its object, besides calling it and reading its attributes."""


class Handle:
    """A callable on the other side.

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
    """An object on the other side, whose public attributes can be read."""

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
        if name in _ON_TWO_OBJECTS and not isinstance(args[0], ObjectHandle):
            return NotImplemented
        return self._request("call", self._number, name, args, {})

    return method


for _name in OPERATIONS.keys() - {"iter", "eq"}:
    setattr(ObjectHandle, f"__{_name}__", _forward(_name))
