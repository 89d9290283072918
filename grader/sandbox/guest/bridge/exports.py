"""Carries out the other side's calls, on the modules and names that the task exports."""

import importlib
import os
import sys
from types import ModuleType
from typing import Any

from ...protocol.messages import Action, Task


class Exports:
    def __init__(self, task: Task) -> None:
        self._names = task.exports
        self.importing = False

    def perform(
        self,
        action: Action,
        module_name: str,
        name: str,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
    ) -> object:
        offered = self._names.get(module_name)
        if offered is None or not (action == "load" or name in offered):
            raise PermissionError(f"{module_name}.{name} is not offered to this run")
        module = self._import(module_name)
        if action == "load":
            return None
        if not hasattr(module, name):
            raise AttributeError(f"{os.path.basename(str(module.__file__))} has no {name}")
        found = getattr(module, name)
        if action == "each":
            return [found(*row) for row in args]
        return found if action == "read" else found(*args, **kwargs)

    def _import(self, name: str) -> ModuleType:
        self.importing = True
        try:
            return sys.modules.get(name) or importlib.import_module(name)
        finally:
            self.importing = False
