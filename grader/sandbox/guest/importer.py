"""Imports for one task: its own files from memory, and stand-ins for the other side's.

No folder of the student's is ever on `sys.path`, so a helper called `random.py` changes what the
student's files import and nothing else.
"""

import ast
import builtins
import contextlib
import importlib
import importlib.util
import linecache
import marshal
import os
import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType
from typing import Any

from ..protocol.messages import Source, Task
from .bridge.calls import BlockedAtImport, Bridge
from .bridge.stand_ins import StandIn, fill_stand_in
from .captured_output import CapturedOutput
from .scratch import LIB_BYTECODE


class Importer(MetaPathFinder, Loader):
    def __init__(self, task: Task, bridge: Bridge, output: CapturedOutput) -> None:
        self._task = task
        self._bridge = bridge
        self._output = output
        names = [*task.sources, *task.remote]
        self._packages = {n.rsplit(".", up)[0] for n in names for up in range(1, n.count(".") + 1)}
        self._known = {*names, *self._packages}
        self._shadows = {
            n: full for n, full in task.aliases.items() if n in sys.stdlib_module_names
        }

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        name = self._true_name(fullname)
        if name not in self._known:
            return None
        return ModuleSpec(fullname, self, is_package=name in self._packages)

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        return StandIn(spec.name) if spec.name in self._task.remote else None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        if (true_name := self._true_name(name)) != name:
            sys.modules[name] = importlib.import_module(true_name)
        elif name in self._task.remote:
            fill_stand_in(module, self._task, self._bridge)
        elif name in self._task.sources:
            self._execute(module, self._task.sources[name])

    def _true_name(self, name: str) -> str:
        first, dot, rest = name.partition(".")
        if first in self._shadows:
            return name
        return self._task.aliases.get(first, first) + dot + rest

    def _execute(self, module: ModuleType, source: Source) -> None:
        module.__file__ = source.path
        lines = importlib.util.decode_source(source.code).splitlines(keepends=True)
        linecache.cache[source.path] = (len(source.code), None, lines, source.path)
        if self._shadows:
            vars(module)["__builtins__"] = {**vars(builtins), "__import__": self._import_shadowed}
        try:
            exec(self._compile(source), vars(module))
        except BlockedAtImport:
            if not all(hasattr(module, f) for f in self._task.exports.get(module.__name__, ())):
                raise ImportError("code at the top level calls a module that is missing") from None

    def _compile(self, source: Source) -> CodeType:
        if self._task.trusted and source.path.startswith("_lib/"):
            return _compiled_once(source)
        if not source.demo_imports:
            return compile(source.code, source.path, "exec", dont_inherit=True)
        tree = ast.parse(source.code)
        tree.body = [node for node in tree.body if not self._is_missing_demo_import(node, source)]
        return compile(tree, source.path, "exec", dont_inherit=True)

    def _is_missing_demo_import(self, node: ast.stmt, source: Source) -> bool:
        if node.lineno not in source.demo_imports or not isinstance(
            node, ast.Import | ast.ImportFrom
        ):
            return False
        try:
            exec(compile(ast.Module([node], []), source.path, "exec"), {})
        except ModuleNotFoundError as error:
            self._output.notes.add(
                f"{os.path.basename(source.path)}, line {node.lineno}: {error.name} is not "
                "installed in the grader. Only the demo uses it, so the import was skipped."
            )
            return True
        return False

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


def _compiled_once(source: Source) -> CodeType:
    """Compile a file of `_lib` on the course's side, and keep its bytecode for later tasks."""
    kept = LIB_BYTECODE / importlib.util.source_hash(source.path.encode() + source.code).hex()
    code: CodeType
    try:
        code = marshal.loads(kept.read_bytes())
    except (OSError, EOFError, ValueError):
        code = compile(source.code, source.path, "exec", dont_inherit=True)
        with contextlib.suppress(OSError):
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.write_bytes(marshal.dumps(code))
    return code
