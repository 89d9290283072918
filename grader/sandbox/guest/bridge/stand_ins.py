"""A stand-in is imported in place of a module that the other side serves, and calls across."""

import contextlib
import dis
import pkgutil
import re
import sys
from collections.abc import Callable
from types import FrameType, ModuleType
from typing import Any, NoReturn

from ...protocol.messages import PYPLOT, Task
from ..scratch import Folders
from ..tracebacks import remember_lines
from .calls import Bridge
from .objects.protocols import NEVER
from .permits import ANY_ATTRIBUTE
from .values.records import REMOTE

_OWN = ("__name__", "__package__", "__loader__", "__spec__", "__path__", "__cached__", "__class__")
_NOT_ASKED = ("__path__", "__warningregistry__", "__wrapped__", "__cached__", *NEVER)


class StandIns:
    def __init__(self, task: Task, bridge: Bridge, folders: Folders) -> None:
        self._task = task
        self._bridge = bridge
        self._made: set[str] = set()
        for source in filter(None, (remote.source for remote in task.remote.values())):
            name = source.path.rpartition("/")[2]
            quoted = rb"[/'\"]%b['\"]" % re.escape(name.encode())
            files = task.suite.files.values() if task.suite else ()
            if any(name.encode() in file and re.search(quoted, file) for file in files):
                bridge.foreign_code.file_of(source)
                folders.place(name, source.code)

    def create(self, name: str) -> ModuleType:
        remote = self._task.remote[name]
        if not self._task.trusted:
            return _for_a_student(name, self._task, self._bridge)
        if source := remote.source:
            remember_lines(source)
        how = "anew" if name in self._made else ""
        self._made.add(name)
        return _for_a_catalog(name, how, self._task, self._bridge)


def _for_a_catalog(name: str, how: str, task: Task, bridge: Bridge) -> ModuleType:
    """The catalog may read, set and delete any name of the student's module."""
    remote = task.remote[name]
    served: list[Any] = []
    answers = remote.variables if remote.source and remote.source.is_notebook else ()

    def read(attribute: str, caller: FrameType) -> Any:
        if attribute in _NOT_ASKED or not served:
            raise AttributeError(attribute)
        if attribute == "__file__" and remote.source:
            return bridge.foreign_code.file_of(remote.source)
        if attribute == "__dict__" and name == PYPLOT:
            return _OneByOne(lambda each: read(each, caller))
        step = dis.opname[caller.f_code.co_code[caller.f_lasti]]
        takes_all = step in ("IMPORT_STAR", "CALL_INTRINSIC_1")
        if attribute == "__all__" and takes_all:
            # Any other name would let a student replace the catalog's `sorted` or `pytest`.
            there = {*bridge.request("dir", served[0]), *remote.definitions, *answers}
            return [each for each in remote.star if each in there]
        try:
            found = bridge.effects.functions.read(served[0], attribute, bridge.request)
        except AttributeError as error:
            if takes_all or step == "IMPORT_FROM":
                if attribute in remote.definitions:
                    return Missing(vars(error)[REMOTE].message, (name, attribute), bridge)
                if attribute in answers:
                    return _Unanswered(str(error), (name, attribute), bridge)
            raise
        is_theirs = bridge.proxies.number_of(found) is not None
        if attribute in remote.imports and (takes_all or is_theirs):
            with contextlib.suppress(ImportError, AttributeError):
                own = pkgutil.resolve_name(remote.imports[attribute])
                if takes_all or isinstance(own, ModuleType) or step == "IMPORT_FROM":
                    return own
        return bridge.proxies.name(found, attribute)

    class StandIn(ModuleType):
        def __load__(self) -> None:
            served[:] = [bridge.request("load", name, "reload" if served else how)]

        def served_module(self) -> Any:
            return served[0]

        def __getattribute__(self, attribute: str) -> Any:
            if attribute in _OWN or not served:
                return super().__getattribute__(attribute)
            return read(attribute, sys._getframe(1))

        def __setattr__(self, attribute: str, value: object) -> None:
            if attribute in _OWN or not served:
                super().__setattr__(attribute, value)
            else:
                bridge.request("set", served[0], attribute, value)

        def __delattr__(self, attribute: str) -> None:
            bridge.request("delete", served[0], attribute)

        def __dir__(self) -> Any:
            bridge.permits.note(ANY_ATTRIBUTE)
            return bridge.request("dir", served[0])

    return StandIn(name)


class _OneByOne(dict[str, Any]):
    """The names of a library, of which `mock.patch` wants one. All would take long to cross."""

    def __init__(self, read: Callable[[str], Any]) -> None:
        self._read = read

    def __missing__(self, name: str) -> Any:
        return self._read(name)


class Missing:
    """A function that the student has not written. It fails only the tests that use it."""

    def __init__(self, message: str, origin: tuple[str, str], bridge: Bridge) -> None:
        self._origin = origin
        self._message = message
        self._permits = bridge.permits
        self.__doc__ = None

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        self._permits.refusal = self._permits.refusal or f"AttributeError: {self._message}"
        raise AttributeError(self._message)

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_") or self._permits.in_a_fixture:
            raise AttributeError(self._message)
        self()


class _Unanswered(Missing):
    """A variable that a notebook has not set. It too fails only the tests that use it."""

    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __bool__ = Missing.__call__
    __len__ = __iter__ = __getitem__ = __contains__ = __float__ = __array__ = Missing.__call__
    __add__ = __sub__ = __rsub__ = __mul__ = __abs__ = __round__ = __str__ = Missing.__call__


def _for_a_student(name: str, task: Task, bridge: Bridge) -> ModuleType:
    """A student's code may read the names that the course offers, and set none."""
    remote = task.remote[name]

    def blocked(attribute: str) -> Callable[..., Any]:
        if attribute in remote.exceptions:
            return type(attribute, (Exception,), {"__module__": name})
        if attribute in remote.variables:
            bridge.block(name)
        return lambda *args, **kwargs: bridge.block(name)

    class StandIn(ModuleType):
        def __load__(self) -> None:
            vars(self)["__all__"] = (*remote.definitions, *remote.variables)

        def __getattr__(self, attribute: str) -> Any:
            if attribute not in (*remote.definitions, *remote.variables):
                raise AttributeError(f"{name}.{attribute} is not listed in the module's manifest")
            if name in task.blocked:
                found = blocked(attribute)
            else:
                found = bridge.proxies.name(bridge.request("export", name, attribute), attribute)
            if attribute in remote.definitions:
                vars(self)[attribute] = found
            return found

        def __setattr__(self, attribute: str, value: object) -> None:
            is_inner_module = f"{name}.{attribute}" in sys.modules
            if not (attribute.startswith("__") or is_inner_module):
                raise AttributeError(f"cannot set {attribute}: {name} runs in another container")
            super().__setattr__(attribute, value)

    return StandIn(name)
