"""Keeps a catalog from running what a student wrote.

A catalog may read the solution's file, or evaluate the `repr` of its objects. Under plain pytest it
could then run that text. Here that would run a student's code among the course's secrets.
"""

import builtins
import contextlib
import dis
import os
import re
import stat
import sys
from collections import deque
from collections.abc import Callable
from types import CodeType
from typing import Any

from ....text import source_text
from ...protocol.messages import Source, Task
from ..after_import import after_import
from ..scratch import Folders
from .permits import Permits
from .refusals import DeniedError
from .values.names import is_class, is_public, loaded
from .values.table import row_of

_RUNS_TEXT = re.compile(rb"\b(eval|exec|pickle|marshal|runpy|doctest|allow_pickle|shelve)\b")
_DOES_SOMETHING = re.compile(r">>>|\w\w\s*\(|import\s")
_REFUSAL = (
    "This test would run text from the solution among the course's own code. "
    "Its file has to be listed as shared."
)
_UNPICKLES = ("copyreg", "numpy._core.multiarray", "numpy._core.numeric", "numpy")
_REBUILDS = "_reconstructor __newobj__ __newobj_ex__ _reconstruct _frombuffer scalar dtype".split()


class ForeignCode:
    def __init__(
        self, task: Task, permits: Permits, request: Callable[..., Any], folders: Folders
    ) -> None:
        self._permits = permits
        self._request = request
        self._folders = folders
        self._is_catalog = task.trusted and task.suite is not None and bool(task.remote)
        self._is_needed = self._is_on = False
        self._texts: deque[str] = deque(maxlen=1000)
        self._sources: list[str] = []
        self._compiled_theirs = False
        self._files = task.suite.files if task.suite else {}

    def start(self) -> None:
        if self._is_catalog:
            self._is_needed = True
            sys.path_hooks.insert(0, self._no_imports_from_their_folders)
            sys.path_importer_cache.pop("", None)
            if any(map(_RUNS_TEXT.search, self._files.values())):
                self.guard()
                after_import("doctest", self._run_their_examples_there)

    def guard(self) -> None:
        """An audit hook slows everything a little, so it is added only when there is cause."""
        if self._is_needed and not self._is_on:
            self._is_on = True
            sys.addaudithook(self._audit)

    def notice(self, result: object) -> None:
        """Remember a text that could do something if it were run."""
        if self._is_on and type(result) is str and _DOES_SOMETHING.search(result):
            self._texts.append(result.strip())

    def file_of(self, source: Source) -> str:
        path = self._folders.sources / source.path
        if not path.exists():
            self.guard()
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(source.code)
            self._sources += filter(None, [source_text(source.code).strip()])
        return str(path)

    def _is_theirs(self, path: object) -> bool:
        theirs = (f"{self._folders.working}/", f"{self._folders.sources}/")
        return type(path) is str and f"{os.path.realpath(path)}/".startswith(theirs)

    def _no_imports_from_their_folders(self, entry: str) -> Any:
        if not self._is_theirs(entry or "."):
            raise ImportError
        return _FindsNothing

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "compile":
            self._compiled_theirs = self._holds_their_text(arguments[0])
        elif event == "exec":
            code, theirs, self._compiled_theirs = arguments[0], self._compiled_theirs, False
            from_their_file = code.co_filename.startswith("/") and self._is_theirs(code.co_filename)
            if from_their_file or (theirs and not _is_harmless(code, sys._getframe(1))):
                self._permits.refuse(_REFUSAL)
        elif event == "pickle.find_class" and not self._may_unpickle(*arguments):
            self._permits.refuse(_REFUSAL)
        elif event == "open" and _is_the_connection(arguments[0]):
            raise DeniedError("the course's descriptors are private to its container")

    def _holds_their_text(self, source: object) -> bool:
        if type(source) is bytes:
            source = source.decode(errors="replace").replace("\r\n", "\n")
        if type(source) is not str or not any(t in source for t in (*self._sources, *self._texts)):
            return False
        # The catalog's own examples may well contain what a `repr` gave.
        own = b"\n".join(self._files.values()).decode(errors="replace")
        lines = {line.lstrip(" \t>.").rstrip() for line in own.splitlines()}
        return source.strip() not in own and not lines.issuperset(
            map(str.strip, source.splitlines())
        )

    def _may_unpickle(self, module: str, name: str) -> bool:
        found = loaded(f"{'builtins' if module == '__builtin__' else module}:{name}")
        if module.startswith(__package__ or "") or (module in _UNPICKLES and name in _REBUILDS):
            return name in ("unpickle", *_REBUILDS)
        if not is_class(found):
            return (module, name) == ("_codecs", "encode")
        file = str(getattr(sys.modules.get(found.__module__), "__file__", ""))
        is_the_courses = is_public(found.__module__) or file.startswith(self._folders.suite)
        return is_the_courses or found is object or _is_data(found)

    def _run_their_examples_there(self, doctest: Any) -> None:
        """The examples in a student's docstring run in the student's container."""
        run = doctest.DocTestRunner.run

        def run_where_it_belongs(runner: Any, test: Any, *args: Any, **kwargs: Any) -> Any:
            if not any((test.docstring or "").strip() == text for text in self._texts):
                return run(runner, test, *args, **kwargs)
            doctest.compile = lambda text, file, mode, *_: (text, file, mode)
            # The examples are the student's, and so get none of the catalog's own names.
            names = {
                n: each for n, each in test.globs.items() if hasattr(type(each), "served_module")
            }
            doctest.exec = lambda example, _: self._request("execute", *example, names)
            try:
                return run(runner, test, *args, **kwargs)
            finally:
                del doctest.compile, doctest.exec

        doctest.DocTestRunner.run = run_where_it_belongs


class _FindsNothing:
    @staticmethod
    def find_spec(name: str, target: object = None) -> None:
        return None


def _is_data(kind: type) -> bool:
    return bool(row_of(kind)) or issubclass(kind, Exception)


def _is_harmless(code: CodeType, caller: Any) -> bool:
    """Whether this is an expression of data and of the solution's classes, as a `repr` gives."""
    known = vars(builtins) | caller.f_globals | caller.f_locals
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_NAME", "LOAD_GLOBAL"):
            found = known.get(step.argval)
            is_theirs = getattr(type(found), "is_mirror", False) or step.argval not in known
            if not is_theirs and not (is_class(found) and _is_data(found)):
                return False
        elif step.opcode in dis.hasname or type(step.argval) is CodeType:
            return False
    return True


def _is_the_connection(path: Any) -> bool:
    """A catalog may lend a spy on `open`. The pipes to the host must not be opened with that."""
    with contextlib.suppress(OSError, TypeError, ValueError):
        return stat.S_IFMT(os.stat(path).st_mode) in (stat.S_IFIFO, stat.S_IFSOCK)
    return False
