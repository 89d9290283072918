"""Imports for one job: its own files from memory, and stand-ins for the other side's.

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
from collections.abc import Callable, Iterable, Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NoReturn

from .bridge import BlockedAtImport, Bridge
from .feedback import Feedback
from .messages import Job, Source


class _StandIn(ModuleType):
    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("__"):
            self._refuse(name)
        super().__setattr__(name, value)

    def _refuse(self, name: str) -> NoReturn:
        raise AttributeError(f"cannot set {name}: {self.__name__} runs in another container")


class Importer(MetaPathFinder, Loader):
    def __init__(self, job: Job, bridge: Bridge, feedback: Feedback) -> None:
        self._job = job
        self._bridge = bridge
        self._feedback = feedback
        names = [*job.sources, *job.remote]
        self._packages = {n.rsplit(".", up)[0] for n in names for up in range(1, n.count(".") + 1)}
        self._known = {*names, *self._packages}
        self._shadows = {n: full for n, full in job.aliases.items() if n in sys.stdlib_module_names}

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        name = self._true_name(fullname)
        if name not in self._known:
            return None
        return ModuleSpec(fullname, self, is_package=name in self._packages)

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        return _StandIn(spec.name) if spec.name in self._job.remote else None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        if (true_name := self._true_name(name)) != name:
            sys.modules[name] = importlib.import_module(true_name)
        elif name in self._job.remote:
            self._fill_stand_in(name, vars(module))
        elif name in self._job.sources:
            self._execute(module, self._job.sources[name])

    def _true_name(self, name: str) -> str:
        first, dot, rest = name.partition(".")
        if first in self._shadows:
            return name
        return self._job.aliases.get(first, first) + dot + rest

    def _fill_stand_in(self, module: str, namespace: dict[str, Any]) -> None:
        constants = self._job.constants.get(module, ())

        def read(name: str) -> Any:
            if name not in constants:
                raise AttributeError(f"{module}.{name} is not listed in the module's manifest")
            return self._bridge.request("read", module, name, (), {})

        offered = {name: self._stand_in(module, name) for name in self._job.remote[module]}
        for name, base in self._job.exceptions.get(module, {}).items():
            bases: Any = (offered.get(base) or getattr(builtins, base),)
            offered[name] = type(name, bases, {"__module__": module})
        namespace.update(offered, __all__=(*offered, *constants), __getattr__=read)

    def _stand_in(self, module: str, name: str) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            return self._bridge.request("call", module, name, args, kwargs)

        def each(rows: Iterable[Sequence[Any]]) -> Any:
            """`[call(*row) for row in rows]`, in one trip."""
            return self._bridge.request("each", module, name, tuple(rows), {})

        call.__name__ = call.__qualname__ = name
        vars(call)["each"] = each
        return call

    def _execute(self, module: ModuleType, source: Source) -> None:
        module.__file__ = source.path
        lines = importlib.util.decode_source(source.code).splitlines(keepends=True)
        linecache.cache[source.path] = (len(source.code), None, lines, source.path)
        if self._shadows:
            vars(module)["__builtins__"] = {**vars(builtins), "__import__": self._import_shadowed}
        try:
            exec(self._compile(source), vars(module))
        except BlockedAtImport:
            if not all(hasattr(module, f) for f in self._job.exports.get(module.__name__, ())):
                raise ImportError("code at the top level calls a module that is missing") from None

    def _compile(self, source: Source) -> CodeType:
        if self._job.trusted and source.path.startswith("_lib/"):
            return _compiled_once(source)
        if not source.demo_imports:
            return compile(source.code, source.path, "exec", dont_inherit=True)
        tree = ast.parse(source.code)
        tree.body = [node for node in tree.body if not self._skips(node, source)]
        return compile(tree, source.path, "exec", dont_inherit=True)

    def _skips(self, node: ast.stmt, source: Source) -> bool:
        if node.lineno not in source.demo_imports or not isinstance(
            node, ast.Import | ast.ImportFrom
        ):
            return False
        try:
            exec(compile(ast.Module([node], []), source.path, "exec"), {})
        except ModuleNotFoundError as error:
            self._feedback.notes.add(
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
        # Inside a package Python would give the standard module, so its names work as well.
        vars(module).setdefault("__getattr__", lambda n: getattr(importlib.import_module(name), n))
        return module


def _compiled_once(source: Source) -> CodeType:
    """For the course's side, where scratch keeps what starts with `suite_` from job to job."""
    kept = Path("suite_lib", importlib.util.source_hash(source.path.encode() + source.code).hex())
    code: CodeType
    try:
        code = marshal.loads(kept.read_bytes())
    except (OSError, EOFError, ValueError):
        code = compile(source.code, source.path, "exec", dont_inherit=True)
        with contextlib.suppress(OSError):
            kept.parent.mkdir(exist_ok=True)
            kept.write_bytes(marshal.dumps(code))
    return code
