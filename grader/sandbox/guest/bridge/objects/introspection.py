"""What this side makes up when code looks inside a proxy."""

import inspect
from collections.abc import Callable
from types import FunctionType
from typing import Any

FROM_THE_OUTLINE = ("__code__", "__defaults__", "__kwdefaults__", "__annotations__")

_YIELDS = inspect.CO_GENERATOR | inspect.CO_ASYNC_GENERATOR
_ASYNC = inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
SORTS = _YIELDS | _ASYNC


def outline(request: Callable[..., Any], function: object) -> FunctionType:
    """An empty function with the same parameters, for code that asks how to call this one."""
    signature, flags = request("get", function, "__signature__"), request("sort_of", function)
    given = signature.parameters.values()
    bare = type(signature)([each.replace(annotation=each.empty) for each in given])
    keyword, body = "async def" if flags & _ASYNC else "def", "yield" if flags & _YIELDS else "pass"
    names: dict[str, FunctionType] = {}
    exec(f"{keyword} empty{bare}: {body}", names)
    hints = [(each.name, each.annotation) for each in given]
    hints.append(("return", signature.return_annotation))
    names["empty"].__annotations__ = {n: hint for n, hint in hints if hint is not signature.empty}
    return names["empty"]


class OfAFunction(dict[str, Any]):
    """A function's attributes, among which `_lib.checks.at_once` looks for `each`."""

    def __init__(self, attributes: dict[str, Any], each: object) -> None:
        super().__init__(attributes)
        self._each = each

    def __missing__(self, name: str) -> object:
        if name == "each":
            return self._each
        raise KeyError(name)


class WritingThrough(dict[str, Any]):
    """The public part of an object's `__dict__`, in which a descriptor may keep its value."""

    def __init__(self, attributes: dict[str, Any], store: Callable[[str, Any], None]) -> None:
        super().__init__(attributes)
        self._store = store

    def __setitem__(self, name: str, value: object) -> None:
        self._store(name, value)
        super().__setitem__(name, value)

    def setdefault(self, name: str, value: Any = None) -> Any:
        if name not in self:
            self[name] = value
        return self[name]

    def update(self, *args: Any, **kwargs: Any) -> None:
        for name, value in dict(*args, **kwargs).items():
            self[name] = value
