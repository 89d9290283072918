"""Saves `solution.f(x)` the trip that would ask each time what `f` is."""

from collections.abc import Callable
from types import ModuleType
from typing import Any


class KnownFunctions:
    def __init__(self) -> None:
        self._theirs: dict[tuple[int, str], Any] = {}
        self._ours: dict[tuple[int, str], tuple[ModuleType, object]] = {}

    def read(self, module: object, name: str, request: Callable[..., Any]) -> Any:
        """On the catalog's side."""
        if (found := self._theirs.get((id(module), name))) is None:
            found = request("get", module, name)
            if callable(found):
                self._theirs[id(module), name] = found
        return found

    def forget(self) -> None:
        self._theirs.clear()

    def note(self, module: object, name: str, found: object) -> None:
        """On the solution's side, for each attribute that was read."""
        if type(module) is ModuleType and callable(found):
            self._ours[id(module), name] = module, found

    def rebound(self) -> bool:
        for (_, name), (module, found) in self._ours.items():
            if module.__dict__.get(name) is not found:
                self._ours.clear()
                return True
        return False
