"""Reports uses of forbidden functions and methods, however their names were put together.

A tripwire runs beside the code that it watches, so it is best effort. A library's own use is
fine: np.linalg.norm(A, 2) calls svd. A library that was only handed the function, as
np.vectorize is, does not have its name, and so the call is the student's.
"""

import builtins
import contextlib
import ctypes
import dis
import fnmatch
import gc
import inspect
import pkgutil
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import FrameType, ModuleType
from typing import Any

from ..protocol.messages import PUBLIC_FOLDER, ForbiddenCall, Task
from .after_import import ThenCalls

_GUEST = __name__.rpartition(".")[0]
_READS_AN_ATTRIBUTE = {"LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR"}


class Tripwires:
    def __init__(
        self, task: Task, suite_folder: str, report: Callable[[ForbiddenCall], None]
    ) -> None:
        self._report = report
        self._tests = suite_folder if task.suite else None
        self._own_paths = {source.path for source in task.sources.values() if not source.is_given}
        self._given = {name for name, source in task.sources.items() if source.is_given}
        self._graded = next((task.sources[n].path for n in task.exports if n in task.sources), "")
        self._library_folders = (*filter(None, sys.path), "<frozen ", PUBLIC_FOLDER)
        self._checking = False
        self._wires: dict[int, object] = {}
        self._wired_in: dict[str, set[tuple[str, str]]] = {}
        """For each module, the names that are wired in it, each with its forbidden name."""
        self.builtins: dict[str, object] = {}
        """What the student's files get in place of Python's own."""
        for forbidden in task.forbidden:
            owner_name, _, pattern = forbidden.rpartition(".")
            owner = _find(owner_name)
            for name in _matching(pattern, list(getattr(owner, "__dict__", ()))):
                full_name = f"{owner_name}.{name}".lstrip(".")
                if isinstance(owner, ModuleType):
                    self._wire_function(owner, name, full_name)
                elif isinstance(owner, type):
                    self._wire_method(owner, name, full_name)
        if self._wired_in:
            sys.meta_path.insert(0, self)

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Wire a module anew when it is reloaded, or removed and imported again."""
        finders = [f for f in sys.meta_path if f is not self] if fullname in self._wired_in else []
        for finder in finders:
            if spec := finder.find_spec(fullname, path, target):
                spec.loader = ThenCalls(spec.loader, self._wire_again)  # type: ignore[assignment]
                return spec
        return None

    def _wire_again(self, module: ModuleType) -> None:
        for name, full_name in list(self._wired_in[module.__name__]):
            self._wire_function(module, name, full_name)

    def _wire_function(self, module: ModuleType, name: str, full_name: str) -> None:
        function: Any = vars(module).get(name)
        # Every library tests against the built-in classes, so those are found by reading alone.
        if not callable(function) or (module is builtins and isinstance(function, type)):
            return
        if id(function) in self._wires:
            return

        def tripwire(*args: Any, **kwargs: Any) -> Any:
            if not self._checking:  # The check may itself call what is forbidden.
                self._checking = True
                try:
                    self._check_callers(sys._getframe(1), name, full_name, tripwire)
                finally:
                    self._checking = False
            return function(*args, **kwargs)

        self._wires[id(tripwire)] = tripwire
        home = getattr(inspect.unwrap(function), "__globals__", {}).get("__name__", "")
        for each in (module, sys.modules.get(home)):
            if each and vars(each).get(name) is function:
                vars(each)[name] = tripwire
                self._wired_in.setdefault(each.__name__, set()).add((name, full_name))

    def _wire_method(self, kind: type, name: str, full_name: str) -> None:
        """Watch the reading of the attribute, which leaves the method itself as it is."""
        method = vars(kind)[name]
        if name.startswith("__") or not inspect.isroutine(method):
            return

        def on_read(frame: FrameType) -> None:
            if frame.f_globals is globals() and frame.f_code is not _getattr.__code__:
                return
            # C code reads attributes too: sorted() reads list.sort.
            if frame.f_code is _getattr.__code__ and frame.f_back:
                frame = frame.f_back
            elif dis.opname[frame.f_code.co_code[frame.f_lasti]] not in _READS_AN_ATTRIBUTE:
                return
            if not self._is_library(frame):
                self._blame(frame, full_name)

        # A built-in class refuses setattr, so its own dict is changed.
        gc.get_referents(vars(kind))[0][name] = _Watched(method, on_read)
        ctypes.pythonapi.PyType_Modified(ctypes.py_object(kind))
        self.builtins["getattr"] = _getattr

    def _check_callers(self, caller: FrameType, name: str, full_name: str, wire: object) -> None:
        frame: FrameType | None = caller
        while frame and self._is_library(frame):
            names, known = frame.f_code.co_names, frame.f_globals
            if name in names or [n for n in names if known.get(n) is wire]:
                return
            if _is_guest(frame):
                break
            frame = frame.f_back
        self._blame(frame, full_name)

    def _blame(self, frame: FrameType | None, name: str) -> None:
        """Shared tests run in this process, and may use what is forbidden to compare with."""
        while frame and (file := frame.f_code.co_filename) not in self._own_paths:
            frame = None if self._tests and file.startswith(self._tests) else frame.f_back
        if self._tests and not frame:
            return
        place = (frame.f_code.co_filename, frame.f_lineno) if frame else (self._graded, 1)
        self._report(ForbiddenCall(name, *place))

    def _is_library(self, frame: FrameType) -> bool:
        """Code that `exec` runs is not, whatever file it claims to be from."""
        module = sys.modules.get(frame.f_globals.get("__name__", ""))
        if getattr(module, "__dict__", None) is not frame.f_globals:
            return False
        if frame.f_globals.get("__name__") in self._given:
            return True
        files = (frame.f_code.co_filename, frame.f_globals.get("__file__", "<frozen "))
        return _is_guest(frame) or all(str(f).startswith(self._library_folders) for f in files)


class _Watched:
    def __init__(self, method: Any, on_read: Callable[[FrameType], None]) -> None:
        self._method = method
        self._on_read = on_read

    def __get__(self, instance: object, kind: type | None = None) -> Any:
        self._on_read(sys._getframe(1))
        return self._method.__get__(instance, kind)


def _find(dotted: str) -> object:
    """The module or class of this name, which may be built in. None if there is none."""
    for name in (dotted, f"builtins.{dotted}" if dotted else "builtins"):
        with contextlib.suppress(ImportError, AttributeError, ValueError):
            return pkgutil.resolve_name(name)
    return None


def _matching(pattern: str, names: list[str]) -> list[str]:
    if pattern.isidentifier():  # This spares the compiling of a regular expression.
        return [pattern] if pattern in names else []
    return fnmatch.filter(names, pattern)


def _getattr(*args: Any) -> Any:
    return getattr(*args)


def _is_guest(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith(_GUEST)
