"""Runs a function on a library once something imports it, so that no task pays for that import."""

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


def after_import(name: str, then: Callable[[Any], object]) -> None:
    if name in sys.modules:
        then(sys.modules[name])
        return
    if _WAITING not in sys.meta_path:
        sys.meta_path.insert(0, _WAITING)
    _WAITING.functions.setdefault(name, []).append(then)


class ThenCalls:
    """A loader that calls a function with each module that it has run."""

    def __init__(self, loader: Any, then: Callable[[ModuleType], None]) -> None:
        self._loader = loader
        self._then = then

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        self._loader.exec_module(module)
        self._then(module)


class _Waiting:
    def __init__(self) -> None:
        self.functions: dict[str, list[Callable[[Any], object]]] = {}

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        later = sys.meta_path[sys.meta_path.index(self) + 1 :] if fullname in self.functions else []
        for finder in later:
            if spec := finder.find_spec(fullname, path, target):
                if not getattr(spec.loader, "serves_task", False):
                    spec.loader = ThenCalls(spec.loader, self._call)  # type: ignore[assignment]
                return spec
        return None

    def _call(self, module: ModuleType) -> None:
        for function in self.functions.pop(getattr(module.__spec__, "name", ""), ()):
            function(module)


_WAITING = _Waiting()
