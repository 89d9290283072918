"""A stand-in is imported in place of a module that the other side serves, and calls across."""

import builtins
from collections.abc import Callable, Iterable, Sequence
from types import ModuleType
from typing import Any

from ...protocol.messages import Task
from .calls import Bridge


class StandIn(ModuleType):
    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("__"):
            raise AttributeError(f"cannot set {name}: {self.__name__} runs in another container")
        super().__setattr__(name, value)


def fill_stand_in(stand_in: ModuleType, task: Task, bridge: Bridge) -> None:
    module = stand_in.__name__
    constants = task.constants.get(module, ())

    def read(name: str) -> Any:
        if name not in constants:
            raise AttributeError(f"{module}.{name} is not listed in the module's manifest")
        return bridge.request("read", module, name, (), {})

    offered = {name: _remote_function(bridge, module, name) for name in task.remote[module]}
    for name, base in task.exceptions.get(module, {}).items():
        bases: Any = (offered.get(base) or getattr(builtins, base),)
        offered[name] = type(name, bases, {"__module__": module})
    vars(stand_in).update(offered, __all__=(*offered, *constants), __getattr__=read)


def _remote_function(bridge: Bridge, module: str, name: str) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        return bridge.request("call", module, name, args, kwargs)

    def each(rows: Iterable[Sequence[Any]]) -> Any:
        """`[call(*row) for row in rows]`, in one trip."""
        return bridge.request("each", module, name, tuple(rows), {})

    call.__name__ = call.__qualname__ = name
    vars(call)["each"] = each
    return call
