"""Lets a graded module have the name of a standard one, such as `statistics` or `queue`.

Tests and solutions that import the name get the graded module. Libraries, pytest among them, still
get their own, so a student's code never answers for them.
"""

import builtins
import sys
from collections.abc import Collection, Sequence
from types import ModuleType
from typing import Any


class Namesakes:
    def __init__(self, graded: Collection[str]) -> None:
        self._names = {name.partition(".")[0] for name in graded} & sys.stdlib_module_names
        self._libraries = (*filter(None, sys.path[:]), "<frozen ")
        self._import = builtins.__import__
        self._set_aside: dict[str, ModuleType] = {}
        self.for_a_library = False
        """True while a library's import of such a name is under way."""
        if self._names:
            self._swap()
            builtins.__import__ = self._import_either  # type: ignore[assignment]

    def _swap(self) -> None:
        names = [name for name in sys.modules if name.partition(".")[0] in self._names]
        present = {name: sys.modules.pop(name) for name in names}
        sys.modules.update(self._set_aside)
        self._set_aside = present

    def _import_either(
        self,
        name: str,
        globals: dict[str, Any] | None = None,
        locals: dict[str, Any] | None = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        is_namesake = not level and name.partition(".")[0] in self._names
        if self.for_a_library or not (is_namesake and self._is_library(globals or {})):
            return self._import(name, globals, locals, fromlist, level)
        self._swap()
        self.for_a_library = True
        try:
            return self._import(name, globals, locals, fromlist, level)
        finally:
            self.for_a_library = False
            self._swap()

    def _is_library(self, names: dict[str, Any]) -> bool:
        is_guest = str(names.get("__name__")).partition(".")[0] == __name__.partition(".")[0]
        return is_guest or str(names.get("__file__")).startswith(self._libraries)
