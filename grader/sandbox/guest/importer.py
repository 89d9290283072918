"""Imports for one task: its own files from memory, and stand-ins for the other side's.

No folder of the student's is ever on `sys.path`, so a helper called `random.py` changes what the
student's files import and nothing else.
"""

import builtins
import contextlib
import importlib
import importlib.util
import marshal
import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any

from ..protocol.messages import PUBLIC_FOLDER, PYPLOT, Source, Task
from . import data, notebook_cells, optional_statements
from .bridge.calls import BlockedAtImport, Bridge
from .bridge.foreign_code import REFUSAL
from .bridge.stand_ins import StandIns
from .bytecode import compiled
from .namesakes import Namesakes
from .optional_statements import OptionalStatements
from .scratch import Folders, path_on_disk
from .tracebacks import remember_lines


class Importer(MetaPathFinder, Loader):
    serves_task = True

    def __init__(
        self, task: Task, bridge: Bridge, optional: OptionalStatements, folders: Folders
    ) -> None:
        self._task = task
        self._bridge = bridge
        self._folders = folders
        self._stand_ins = StandIns(task, bridge, folders)
        self._namesakes = Namesakes([*task.exports, *task.remote])
        names = [*task.sources, *task.remote]
        self._packages = {n.rsplit(".", up)[0] for n in names for up in range(1, n.count(".") + 1)}
        self._packages |= {n for n, each in task.sources.items() if _is_package(each)}
        self._packages |= {n for n, each in task.remote.items() if _is_package(each.source)}
        if PYPLOT in task.remote:
            self._packages.remove("matplotlib")
            if sys.modules.pop(PYPLOT, None):
                delattr(sys.modules["matplotlib"], "pyplot")
        self._known = {*names, *self._packages}
        self._shadows = {
            n: full for n, full in task.aliases.items() if n in sys.stdlib_module_names
        }
        self._optional = optional
        self.builtins: dict[str, object] = {}
        """What the task's own files get in place of Python's."""
        if self._shadows:
            self.builtins["__import__"] = self._import_shadowed

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        name = self._true_name(fullname)
        if name not in self._known or self._namesakes.for_a_library:
            return None
        return ModuleSpec(fullname, self, is_package=name in self._packages)

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        return self._stand_ins.create(spec.name) if self._is_remote(spec.name) else None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        if (true_name := self._true_name(name)) != name:
            sys.modules[name] = importlib.import_module(true_name)
        elif self._is_remote(name):
            vars(type(module))["__load__"](module)
        elif name in self._task.sources:
            self._execute(module, self._task.sources[name])

    def stand_in(self, name: str) -> ModuleType:
        """For the other side's module, where this side's has the same name."""
        module = self._stand_ins.create(name)
        vars(type(module))["__load__"](module)
        return module

    def _is_remote(self, name: str) -> bool:
        return name in self._task.remote and name not in self._task.sources

    def get_code(self, name: str) -> CodeType:
        """For `runpy`."""
        if source := self._task.sources.get(self._true_name(name)):
            return compile(source.code, source.path, "exec", dont_inherit=True)
        return self._bridge.permits.refuse(REFUSAL)

    def get_resource_reader(self, name: str) -> Any:
        """For `importlib.resources`."""
        return SimpleNamespace(files=lambda: self._folders.working / name.replace(".", "/"))

    def _true_name(self, name: str) -> str:
        first, dot, rest = name.partition(".")
        if first in self._shadows:
            return name
        return self._task.aliases.get(first, first) + dot + rest

    def _execute(self, module: ModuleType, source: Source) -> None:
        module.__file__ = self._folders.suite + source.path if source.is_test else source.path
        if source.is_notebook:
            cells = notebook_cells.Cells(vars(module), self._optional)
            vars(module).update({notebook_cells.NAME: cells.goes_on, "display": print})
        if self._task.on_disk or (data.folder and not source.is_test):
            on_disk = self._folders.working / path_on_disk(module.__name__, source.path)
            module.__file__ = str(on_disk)
        remember_lines(source)
        if self.builtins:
            vars(module)["__builtins__"] = own = vars(builtins) | self.builtins
            self._bridge.effects.patches.copies_of_builtins.append(own)
        if source.optional or source.is_notebook:
            vars(module)[optional_statements.NAME] = self._optional.run
        try:
            with self._optional.importing(source.path):
                exec(self._compile(source), vars(module))
        except BlockedAtImport:
            if not all(hasattr(module, f) for f in self._task.exports.get(module.__name__, ())):
                raise ImportError("code at the top level calls a module that is missing") from None

    def _compile(self, source: Source) -> CodeType:
        if self._task.trusted and source.path.startswith(PUBLIC_FOLDER):
            return _compiled_once(source, self._folders.lib_bytecode)
        return compiled(source, bool(self._task.suite and self._task.suite.explain_asserts))

    def _import_shadowed(
        self,
        name: str,
        globals: dict[str, Any] | None = None,
        locals: dict[str, Any] | None = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        helper = self._shadows.get(name)
        if level or helper is None or (globals or {}).get("__name__") == helper:
            return builtins.__import__(name, globals, locals, fromlist, level)
        module = importlib.import_module(helper)
        # The helper also offers the names of the standard module that it shadows.
        vars(module).setdefault("__getattr__", lambda n: getattr(importlib.import_module(name), n))
        return module


def _is_package(source: Source | None) -> bool:
    return source is not None and source.path.rpartition("/")[2] == "__init__.py"


def _compiled_once(source: Source, folder: Path) -> CodeType:
    """Compile a file of `_lib` on the course's side, and keep its bytecode for later tasks."""
    kept = folder / importlib.util.source_hash(source.path.encode() + source.code).hex()
    code: CodeType
    try:
        code = marshal.loads(kept.read_bytes())
    except (OSError, EOFError, ValueError):
        code = compile(source.code, source.path, "exec", dont_inherit=True)
        with contextlib.suppress(OSError):
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.write_bytes(marshal.dumps(code))
    return code
