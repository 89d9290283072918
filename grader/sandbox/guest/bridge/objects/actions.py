"""Does what the other side asks."""

import copy
import importlib
import os
import re
import sys
from collections.abc import Callable, Mapping, Set
from types import FunctionType, MethodType, ModuleType
from typing import Any

import msgspec
import numpy as np

from ....protocol.messages import Task
from ..refusals import DeniedError
from ..values.names import defined_in, is_class, library, own_members
from ..values.records import attributes
from .awaiting import Jobs
from .introspection import SORTS
from .lending import Description
from .mirrors import Mirrors
from .protocols import ABOUT, OF_CLASSES, SPECIAL
from .rights import Rights, has_closed_attributes, shown, shows_secrets, with_defaults
from .threads import Workers

Keywords = tuple[tuple[str, Any], ...]

_PRINTING = ("__str__", "__repr__", "__format__")
_ADDRESS = re.compile(r" at 0x[0-9a-f]+| id='\d+'")


class Actions:
    """Each method that begins with `do_` is an action. Its arguments may be hostile."""

    def __init__(self, task: Task, rights: Rights, mirrors: Mirrors) -> None:
        self._exports = task.exports
        self._is_under_test = task.suite is None
        self._rights = rights
        self._mirrors = mirrors
        self._jobs, self._workers = Jobs(), Workers(task.confinement.max_tasks)
        self._names_of_examples: object = None
        self.importing = False

    def perform(self, action: str, operands: tuple[Any, ...]) -> Any:
        return getattr(self, f"do_{action}")(*operands)

    def do_load(self, name: str, how: str = "") -> ModuleType | None:
        """`how` is "reload", or "anew" for a module that the other side has forgotten."""
        if type(name) is not str or name not in self._exports:
            raise PermissionError(f"{name} is not offered to this run")
        self.importing = True
        try:
            if how == "anew" and not self._rights.limited:
                sys.modules.pop(name, None)
            module = sys.modules.get(name) or importlib.import_module(name)
            if how == "reload" and not self._rights.limited:
                importlib.reload(module)
        finally:
            self.importing = False
        return None if self._rights.limited else module

    def do_export(self, module: str, name: str) -> Any:
        # A subclass of str could pass this check under one name, and be looked up under another.
        if type(name) is not str or name not in self._exports.get(module, ()):
            raise PermissionError(f"{module}.{name} is not offered to this run")
        self.do_load(module)
        return getattr(sys.modules[module], name)

    def do_get(self, target: Any, name: str) -> Any:
        self._rights.check_read(target, name)
        if name == "__signature__":
            found = _signature(target)
        elif name == "__dict__" and self._rights.limited and has_closed_attributes(target):
            found = {}
        elif type(target) is ModuleType and not hasattr(target, name):
            file = os.path.basename(getattr(target, "__file__", None) or target.__name__)
            raise AttributeError(f"{file} has no {name}", name=name, obj=target)
        else:
            found = getattr(target, name)
        if self._rights.limited and name in _PRINTING:
            raise DeniedError(f"{name} is private to another container")
        return shown(target, name, found) if self._rights.limited else found

    def do_set(self, target: Any, name: str, value: object) -> None:
        self._rights.check_write(target, name)
        setattr(target, name, value)

    def do_store(self, target: Any, name: str, value: object) -> None:
        self._rights.check_write(target, name)
        vars(target)[name] = value

    def do_delete(self, target: Any, name: str) -> None:
        self._rights.check_write(target, name)
        delattr(target, name)

    def do_dir(self, target: Any) -> tuple[str, ...]:
        self._rights.check_use(target)
        limited = self._rights.limited
        return tuple(n for n in dir(target) if not limited or n[0] != "_" or n in SPECIAL)

    def do_call(
        self, target: Any, args: tuple[Any, ...], keywords: Keywords, method: str = ""
    ) -> Any:
        self._rights.check_use(target)
        function, kwargs = self.do_get(target, method) if method else target, dict(keywords)
        if self._rights.limited and type(function) is FunctionType:
            for given in (*args, *kwargs.values()):
                if given is ...:
                    args, kwargs = with_defaults(function, args, kwargs)
                    break
        return function(*args, **kwargs)

    def do_each(self, target: Any, rows: tuple[Any, ...]) -> list[Any]:
        self._rights.check_use(target)
        return [target(*row) for row in rows]

    def do_member(self, kind: type, name: str, target: object, owner: type | None) -> Any:
        """A member as `kind` has it, which is what `super()` asks for."""
        self._rights.check_member(kind, name, target, owner or kind)
        if self._rights.limited and (name in ABOUT or name in _PRINTING):
            return self.do_get(kind if target is None else target, name)
        return self._member(kind, name, target, owner)

    def _member(self, kind: type, name: str, target: object, owner: type | None) -> Any:
        if (home := defined_in(kind, name)) is None:
            raise AttributeError(f"{kind.__name__} has no {name}", name=name)
        member = own_members(home)[name]
        if (bind := getattr(type(member), "__get__", None)) is None:
            return member
        return bind(member, target, owner or (kind if target is None else type(target)))

    def do_special(
        self, kind: type, name: str, target: object, args: tuple[Any, ...], keywords: Keywords
    ) -> Any:
        self._rights.check_member(kind, name, target, kind)
        if name not in SPECIAL:
            raise DeniedError(f"{name} is no special method")
        method = self._member(kind, name, target, None)
        if not (self._rights.limited and name in _PRINTING):
            return method(*args, **dict(keywords))
        if shows_secrets(target):
            return f"<{type(target).__name__} object>"
        # An address could tell a mutant's run from the reference's.
        return _ADDRESS.sub("", method(*args)) if self._is_under_test else method(*args)

    def do_of_class(self, kind: type, name: str, args: tuple[Any, ...]) -> Any:
        self._rights.check_use(kind)
        if type(name) is not str or name not in OF_CLASSES or not is_class(kind):
            raise DeniedError(f"{name} is private to another container")
        return getattr(type(kind), name)(kind, *args)

    def do_subclass(self, number: int, bases: Any, description: Any, keywords: Keywords) -> None:
        bases, options = tuple(bases), dict(keywords)
        self._rights.check_subclass(bases, options)
        described = msgspec.convert(description, Description)
        members = list(filter(self._rights.may_override, described.members))
        self._mirrors.add_twin(number, bases, described._replace(members=members), options)

    def do_copy(self, target: object, deep: bool) -> Any:
        self._rights.check_use(target)
        return copy.deepcopy(target) if deep else copy.copy(target)

    def do_plain(self, target: Any) -> tuple[Any, bool]:
        """The object as plain data, if it can be, and whether it says that it equals that."""
        self._rights.check_full("take this object apart")
        for make in _plain_forms(target):
            plain = make(target)
            if type(plain) is np.ndarray or (target == plain) is True:
                return plain, True
        return next((make(target) for make in _plain_forms(target)), None), False

    def do_state(self, target: Any) -> dict[str, Any]:
        self._rights.check_full("take this object apart")
        return attributes(target)

    def do_dumps(self, target: object, protocol: int) -> bytes:
        self._rights.check_full("pickle this object")
        return library("pickle").dumps(target, protocol)  # type: ignore[no-any-return]

    def do_loads(self, data: bytes) -> Any:
        self._rights.check_full("unpickle this object")
        return library("pickle").loads(data)

    def do_execute(self, text: str, file: str, mode: str, names: dict[str, Any]) -> None:
        self._rights.check_full("run code")
        if names is not self._names_of_examples:
            self._names_of_examples = names
            for module in filter(None, map(sys.modules.get, self._exports)):
                names.update(vars(module) | names)
        exec(compile(text, file, mode, dont_inherit=True), names)

    def do_steps(self, awaitable: Any) -> Any:
        self._rights.check_use(awaitable)
        return awaitable.__await__()

    def do_start(self, awaitable: Any) -> int:
        self._rights.check_use(awaitable)
        return self._jobs.start(awaitable)

    def do_step(self, number: int) -> tuple[Any, ...]:
        return self._jobs.step(number)

    def do_cancel(self, number: int) -> None:
        self._jobs.cancel(number)

    def do_spawn(self, thread: int, action: str, operands: tuple[Any, ...]) -> int:
        self._rights.check_full("start a thread for this call")
        return self._workers.spawn(thread, lambda: self.perform(action, operands))

    def do_join(self, number: int) -> tuple[Any, ...]:
        return self._workers.join(number)

    def do_sort_of(self, target: Any) -> int:
        """The flags that say whether a function is a generator or a coroutine."""
        self._rights.check_use(target)
        function = target.__func__ if type(target) is MethodType else target
        return function.__code__.co_flags & SORTS if type(function) is FunctionType else 0


def _signature(target: Any) -> Any:
    try:
        return library("inspect").signature(target)
    except (TypeError, ValueError):
        raise AttributeError("__signature__") from None


def _plain_forms(target: object) -> tuple[Callable[[Any], Any], ...]:
    if hasattr(type(target), "__array__"):
        return (np.asarray,)
    if isinstance(target, Mapping):
        return (dict,)
    if isinstance(target, Set):
        return (set,)
    if hasattr(type(target), "__iter__"):
        return () if hasattr(type(target), "__next__") else (list, tuple)
    if hasattr(type(target), "__getitem__") and hasattr(type(target), "__len__"):
        return list, tuple
    return tuple(kind for kind in (int, float) if hasattr(type(target), f"__{kind.__name__}__"))
