"""What a catalog has replaced in a library, replaced for the solution too.

Both sides take the patches out while the bridge works, which needs the real `open` and `len`.
"""

import builtins
import contextlib
import functools
import pkgutil
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from ....protocol.messages import Task
from ...after_import import after_import
from ..values import names
from . import public_state

_ABSENT: Any = object()
_USUAL = ("builtins.input", "builtins.print", "builtins.open", "sys.stdin")
# These cross in other ways.
_NOT_PATCHES = {("sys:", name) for name in ("stdout", "stderr", "argv", "path", "modules")}


@dataclass
class _Place:
    owner: Any
    attribute: str
    original: Any
    patch: Any
    """The same as `original` while nothing is replaced."""

    def write(self, value: Any) -> None:
        if type(self.owner) is ModuleType:
            _put(vars(self.owner), self.attribute, value)
        elif value is _ABSENT:
            delattr(self.owner, self.attribute)
        else:
            setattr(self.owner, self.attribute, value)


class Patches:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._places: dict[tuple[str, str], _Place] = {}
        self._active: list[_Place] = []
        self._sent: dict[tuple[str, str], Any] = {}
        self.copies_of_builtins: list[dict[str, Any]] = []
        """What a student's files have in place of Python's own."""

    def watch(self) -> None:
        for dotted in (*_USUAL, *(self._task.suite.watched if self._task.suite else ())):
            self._watch_dotted(dotted)
        after_import("_pytest.monkeypatch", self._hook_monkeypatch)
        after_import("unittest.mock", self._hook_mock)

    @property
    def active(self) -> dict[str, Any]:
        """By their dotted names."""
        if not self._active:
            return {}
        return {
            f"{owner.replace(':', '.').rstrip('.')}.{attribute}": place.patch
            for (owner, attribute), place in self._places.items()
            if place.patch is not place.original
        }

    def suspend(self) -> None:
        self._active = []
        for place in self._places.values():
            place.patch = vars(place.owner).get(place.attribute, _ABSENT)
            if place.patch is not place.original:
                self._active.append(place)
                place.write(place.original)

    def resume(self) -> None:
        for place in self._active:
            place.write(place.patch)

    def changes(self) -> tuple[tuple[str, str, str, Any], ...]:
        if not (self._active or self._sent):
            return ()
        changes = []
        for key, place in self._places.items():
            if place.patch is not self._sent.get(key, place.original):
                if place.patch is place.original:
                    del self._sent[key]
                    changes.append((*key, "restore", None))
                elif place.patch is _ABSENT:
                    self._sent[key] = _ABSENT
                    changes.append((*key, "delete", None))
                else:
                    self._sent[key] = place.patch
                    changes.append((*key, "set", place.patch))
        return tuple(changes)

    def apply(self, changes: Any) -> None:
        for name, attribute, how, value in changes:
            if name.partition(":")[0] in self._task.remote:
                continue
            with contextlib.suppress(ImportError, AttributeError):
                place = self._place(name, names.resolve(name), attribute)
                before = place.patch
                place.patch = {"restore": place.original, "delete": _ABSENT, "set": value}[how]
                for copy in self.copies_of_builtins if place.owner is builtins else ():
                    if copy.get(attribute, _ABSENT) is before:
                        _put(copy, attribute, place.patch)
        self._active = [each for each in self._places.values() if each.patch is not each.original]

    def _place(self, name: str, owner: Any, attribute: str) -> _Place:
        if (name, attribute) not in self._places:
            original = vars(owner).get(attribute, _ABSENT)
            self._places[name, attribute] = _Place(owner, attribute, original, original)
        return self._places[name, attribute]

    def _watch(self, owner: Any, attribute: object) -> None:
        can_be_named = type(owner) is ModuleType or (
            type(type(owner)) is type and names.is_class(owner)
        )
        name = names.name_of(owner) if can_be_named else ""
        module = name.partition(":")[0]
        is_there = module in self._task.sources or names.is_library(module)
        if name and names.is_public(module) and public_state.is_kept(self._task):
            is_there = not public_state.is_plain(vars(owner).get(attribute, _ABSENT))
        if name and is_there and type(attribute) is str and (name, attribute) not in _NOT_PATCHES:
            self._place(name, owner, attribute)

    def _watch_dotted(self, dotted: str) -> None:
        owner, _, attribute = dotted.rpartition(".")
        if not any(f"{owner}.".startswith(f"{served}.") for served in self._task.remote):
            with contextlib.suppress(ImportError, AttributeError, ValueError):
                self._watch(pkgutil.resolve_name(owner), attribute)

    def _hook_monkeypatch(self, module: Any) -> None:
        def watching(method: Any) -> Any:
            @functools.wraps(method)
            def patch(patcher: Any, target: Any, *args: Any, **kwargs: Any) -> Any:
                if type(target) is str:
                    self._watch(*reversed(module.derive_importpath(target, False)))
                else:
                    self._watch(target, args[0] if args else kwargs.get("name"))
                return method(patcher, target, *args, **kwargs)

            return patch

        for name in ("setattr", "delattr"):
            setattr(module.MonkeyPatch, name, watching(getattr(module.MonkeyPatch, name)))

    def _hook_mock(self, mock: Any) -> None:
        get_original = mock._patch.get_original

        def watching(patcher: Any) -> Any:
            self._watch(patcher.getter(), patcher.attribute)
            return get_original(patcher)

        mock._patch.get_original = watching


def _put(names: dict[str, Any], name: str, value: object) -> None:
    if value is _ABSENT:
        names.pop(name, None)
    else:
        names[name] = value
