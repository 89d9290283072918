"""Gathers the effects for a message, and applies those of one that has come."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ....protocol.frames import GarbageError
from ....protocol.messages import Task
from ...captured_output import CapturedOutput
from ...scratch import Folders
from ..ledger import Ledger
from ..turn import Turn
from . import public_state
from .callers import beneath, callers
from .events import Events
from .files import Files
from .known_functions import KnownFunctions
from .patches import Patches
from .settings import Settings

# Each of these costs time at every call, so it is carried only for a catalog that mentions it.
_CALLERS = b"currentframe inspect.stack _getframe extract_stack"
_DESCRIPTOR = b"capfd"


class Effects:
    def __init__(
        self, task: Task, output: CapturedOutput, ledger: Ledger, folders: Folders
    ) -> None:
        self._task = task
        self._has_tests = task.suite is not None
        self._is_catalog = task.is_catalog
        self._files = Files(folders, ledger.permits, ledger.data_guard.copied)
        self.patches = Patches(task)
        self.turn = Turn(self.patches.suspend, self.patches.resume)
        self._settings = Settings(self.turn, task.trusted)
        self._permits = ledger.permits
        self._events = Events(task, output, folders.root)
        self.functions = KnownFunctions()
        self._told: tuple[Any, ...] = ()
        self._wants_callers = self._mentions(_CALLERS)
        self._wants_descriptor = self._mentions(_DESCRIPTOR)
        self._callers: Any = ()
        self.test_number = 0

    def start(self) -> None:
        if not self._has_tests:
            self._events.gather()
        elif self._is_catalog:
            self._settings.watch(self._mentions, public_state.is_kept(self._task))
            self.patches.watch()

    def begin_test(self, isolates: bool, is_first: bool) -> None:
        self.test_number += not is_first
        self._files.protects_ours = isolates
        self._settings.begin_test()

    def collect(self) -> tuple[tuple[str, Any], ...]:
        effects: list[tuple[str, Any]] = []
        if files := self._files.changes():
            effects.append(("files", files))
        if not self._has_tests:
            if events := self._events.take():
                effects.append(("events", events))
            if self.functions.rebound():
                effects.append(("rebound", True))
            if self._wants_callers and (named := callers(self._task)):
                effects.append(("callers", named))
        elif (state := (self.test_number, self._events.is_captured)) != self._told:
            self._told = state
            wants = (self._wants_callers, self._wants_descriptor, self._settings.wanted_back)
            effects.append(("test", (*state, *wants)))
        if settings := self._settings.changes():
            effects.append(("settings", settings))
        if self._is_catalog and (patches := self.patches.changes()):
            effects.append(("patches", patches))
        return tuple(effects)

    def apply(self, effects: Any) -> Any:
        """Returns the events, to be replayed once the bridge has given up its turn."""
        events = ()
        try:
            for name, effect in effects:
                if name == "files":
                    self._files.apply(effect)
                elif name == "events" and self._has_tests:
                    events = effect
                elif name == "rebound" and self._has_tests:
                    self.functions.forget()
                elif name == "callers" and self._is_catalog:
                    self._callers = effect
                elif name == "test" and not self._has_tests:
                    self._begin(*effect)
                elif name == "settings" and not (self._is_catalog and self._files.protects_ours):
                    self._permits.changed |= self._settings.apply(effect)
                elif name == "settings":
                    continue
                elif name == "patches" and not self._task.trusted:
                    self.patches.apply(effect)
                else:
                    raise GarbageError("an effect is not one that the other side may have")
        except (TypeError, ValueError, LookupError, ArithmeticError, AttributeError) as error:
            raise GarbageError("an effect cannot be read") from error
        return events

    def replay(self, events: Any) -> None:
        self._events.replay(events)

    def as_called(self, work: Callable[..., Any], *arguments: Any) -> Any:
        named, self._callers = self._callers, ()
        return beneath(named, self._task, partial(work, *arguments)) if named else work(*arguments)

    def _begin(self, number: int, is_captured: bool, *wants: Any) -> None:
        """The course's side takes no wishes from a student's tests."""
        self.test_number = number
        self._wants_callers, descriptor, settings = (
            (False, False, ()) if self._task.trusted else wants
        )
        self._settings.send_back(settings)
        self._events.begin(is_captured is True, descriptor)

    def _mentions(self, words: bytes) -> bool:
        files = self._task.suite.files.values() if self._task.suite and self._is_catalog else ()
        return any(word in file for file in files for word in words.split())
