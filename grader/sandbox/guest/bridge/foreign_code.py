"""Keeps a catalog from running what a student wrote.

A catalog may read the solution's file, or evaluate the `repr` of its objects. Under plain pytest it
could then run that text. Here that would run a student's code among the course's secrets.
"""

import ast
import builtins
import contextlib
import dis
import os
import re
import stat
import sys
from collections import deque
from types import CodeType, FrameType, ModuleType
from typing import Any

from ....text import source_text
from ...protocol.messages import PUBLIC_FOLDER, Source
from ..after_import import after_import
from ..scratch import Folders
from .ledger import Ledger
from .plain_mathematics import is_plain_mathematics
from .plain_queries import is_plain_query
from .refusals import DeniedError
from .values.names import is_class, is_public, loaded
from .values.table import OF_PACKAGES, row_of

_RUNS_TEXT = re.compile(
    rb"\b(eval|exec|pickle|marshal|runpy|doctest|allow_pickle|shelve"
    rb"|query(?=\()|read_pickle|joblib|dill|torch\.load|from torch import .*\bload)\b"
)
_DOES_SOMETHING = re.compile(r"[(\[=]|import\s")
_LEAVES_THE_COLUMNS = re.compile(r"[(@]|\.\s*[^\W\d]")
_OWN_MAKING = "run a text of its own making"
_TEXTS_KEPT = 1000
_AUDITED = frozenset({"compile", "exec", "pickle.find_class", "open"})
REFUSAL = (
    "This test would run text from the solution among the course's own code. "
    "Its file has to be listed as shared."
)
_UNPICKLES = ("copyreg", "numpy._core.multiarray", "numpy._core.numeric", "numpy")
_REBUILDS = "_reconstructor __newobj__ __newobj_ex__ _reconstruct _frombuffer scalar dtype".split()


class ForeignCode:
    def __init__(self, ledger: Ledger, folders: Folders) -> None:
        task, self._ledger = ledger.task, ledger
        self._permits, self._request = ledger.permits, ledger.proxies.request
        self._folders = folders
        self._is_catalog = task.is_catalog and bool(task.remote)
        self._is_needed = self._is_on = False
        self._sources: list[str] = []
        self._compiled = _CompiledTexts()
        self._own_texts: set[str] | None = None
        self._files = task.suite.files if task.suite else {}

    def start(self) -> None:
        if self._is_catalog:
            self._is_needed = True
            sys.path_hooks.insert(0, self._no_imports_from_their_folders)
            sys.path_importer_cache.pop("", None)
            after_import("sympy.parsing.sympy_parser", self._parse_only_mathematics)
            after_import("pandas.core.computation.expr", self._query_only_columns)
            if any(map(_RUNS_TEXT.search, self._files.values())):
                self._ledger.texts = deque(maxlen=_TEXTS_KEPT)
                self.guard()
                after_import("doctest", self._run_their_examples_there)

    def guard(self) -> None:
        """An audit hook slows everything a little, so it is added only when there is cause."""
        if self._is_needed and not self._is_on:
            self._is_on = True

            # Every `id()` is an event, and Python calls a function much faster than a method.
            def hook(event: str, arguments: tuple[Any, ...]) -> None:
                if event in _AUDITED:
                    self._audit(event, arguments)

            sys.addaudithook(hook)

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
            self._compiled.add(*arguments)
        elif event == "exec":
            text = self._compiled.take(arguments[0])
            if not self._may_run(arguments[0], text, sys._getframe(2)):
                self._permits.refuse(REFUSAL)
        elif event == "pickle.find_class" and not self._may_unpickle(*arguments):
            self._permits.refuse(REFUSAL)
        elif event == "open" and _is_the_connection(arguments[0]):
            raise DeniedError("the course's descriptors are private to its container")

    def _may_run(self, code: CodeType, text: str, caller: FrameType) -> bool:
        file = code.co_filename
        if file.startswith("/") and self._is_theirs(file):
            return False
        if any(source in text for source in self._sources):
            return False
        by_the_catalog = caller.f_code.co_filename.startswith(self._folders.suite)
        by_the_course = by_the_catalog or caller.f_code.co_filename.startswith(PUBLIC_FOLDER)
        if not (text and by_the_course) or self._is_own(text) or _is_harmless(code, caller):
            return True
        if any(each in text and _DOES_SOMETHING.search(each) for each in self._ledger.texts or ()):
            return False
        # A test that ran only harmless texts on the reference runs no others.
        return not by_the_catalog or self._permits.allows(_OWN_MAKING)

    def _is_own(self, text: str) -> bool:
        if self._own_texts is None:
            self._own_texts = set()
            for file in self._files.values():
                with contextlib.suppress(SyntaxError, ValueError):
                    constants = (
                        n.value for n in ast.walk(ast.parse(file)) if type(n) is ast.Constant
                    )
                    self._own_texts.update(" ".join(c.split()) for c in constants if type(c) is str)
        return " ".join(text.split()) in self._own_texts

    def _may_unpickle(self, module: str, name: str) -> bool:
        found = loaded(f"{'builtins' if module == '__builtin__' else module}:{name}")
        if module.startswith(__package__ or "") or (module in _UNPICKLES and name in _REBUILDS):
            return name in ("unpickle", *_REBUILDS)
        if not is_class(found):
            return (module, name) == ("_codecs", "encode")
        file = str(getattr(sys.modules.get(found.__module__), "__file__", ""))
        is_the_courses = is_public(found.__module__) or file.startswith(self._folders.suite)
        return is_the_courses or found is object or _is_data(found)

    def _parse_only_mathematics(self, parser: Any) -> None:
        """Most of SymPy's functions parse a text that they get in place of an expression."""
        to_code = parser.stringify_expr

        def checked(s: str, local_dict: Any, global_dict: Any, transformations: Any) -> Any:
            text = str.__str__(s)
            if not (is_plain_mathematics(text, local_dict, global_dict) or self._is_own(text)):
                self._permits.refuse(REFUSAL)
            return to_code(text, local_dict, global_dict, transformations)

        parser.stringify_expr = checked

    def _query_only_columns(self, expressions: Any) -> None:
        """`query` and `eval` call whatever their text names, without Python's own `eval`."""
        parse = expressions.Expr.parse

        def checked(expression: Any) -> Any:
            if isinstance(expression.expr, str) and not self._may_query(expression):
                self._permits.refuse(REFUSAL)
            return parse(expression)

        expressions.Expr.parse = checked

    def _may_query(self, expression: Any) -> bool:
        text = str.__str__(expression.expr)
        code = expression._visitor.preparser(text)
        if is_plain_query(code, expression.env.has_resolvers) or self._is_own(text):
            return True
        # pandas parses a line at a time, stripped.
        lines = (line.strip() for each in self._ledger.texts or () for line in each.splitlines())
        if any(line in text and _LEAVES_THE_COLUMNS.search(line) for line in lines):
            return False
        return self._permits.allows(_OWN_MAKING)

    def _run_their_examples_there(self, doctest: Any) -> None:
        """The examples in a student's docstring run in the student's container."""
        run, find = doctest.DocTestRunner.run, doctest.DocTestFinder.find

        def run_where_it_belongs(runner: Any, test: Any, *args: Any, **kwargs: Any) -> Any:
            if self._is_own(test.docstring or ""):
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

        def find_freely(finder: Any, *args: Any, **kwargs: Any) -> Any:
            with self._permits.judging_nothing():
                return find(finder, *args, **kwargs)

        doctest.DocTestRunner.run, doctest.DocTestFinder.find = run_where_it_belongs, find_freely


class _CompiledTexts:
    """The text that a code object came from: not always the last, since much is only parsed."""

    def __init__(self) -> None:
        self._by_file: dict[object, str] = {}
        self._last = self._of_tree = ""

    def add(self, source: object, file: object) -> None:
        text = source.decode(errors="replace") if type(source) is bytes else source
        if type(text) is str:
            self._by_file[file] = self._last = text.replace("\r\n", "\n")
        elif isinstance(source, ast.AST):
            # The audit event of a tree names no file.
            self._of_tree = self._last

    def take(self, code: CodeType) -> str:
        of_file, of_tree = self._by_file.pop(code.co_filename, ""), self._of_tree
        self._of_tree = ""
        return of_tree or of_file


class _FindsNothing:
    @staticmethod
    def find_spec(name: str, target: object = None) -> None:
        return None


def _is_data(kind: type) -> bool:
    """A package's class is safe to build only as its row does, with checks."""
    row = row_of(kind)
    return bool(row and row not in OF_PACKAGES) or issubclass(kind, Exception)


def _is_harmless(code: CodeType, caller: Any) -> bool:
    """Whether this is an expression of data and of the solution's classes, as a `repr` gives."""
    known = vars(builtins) | caller.f_globals | caller.f_locals
    found: Any = None
    for step in dis.get_instructions(code):
        owner, found = found, None
        if step.opname in ("LOAD_NAME", "LOAD_GLOBAL"):
            found = known.get(step.argval)
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and isinstance(owner, ModuleType):
            found = getattr(owner, step.argval, None)
        elif step.opcode in dis.hasname or type(step.argval) is CodeType:
            return False
        is_data = found is None or (is_class(found) and _is_data(found))
        if not (is_data or hasattr(type(found), "is_mirror") or isinstance(found, ModuleType)):
            return False
    return True


def _is_the_connection(path: Any) -> bool:
    """A catalog may lend a spy on `open`. The pipes to the host must not be opened with that."""
    with contextlib.suppress(OSError, TypeError, ValueError):
        return stat.S_IFMT(os.stat(path).st_mode) in (stat.S_IFIFO, stat.S_IFSOCK)
    return False
