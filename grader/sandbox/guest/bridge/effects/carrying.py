"""Gathers the effects for a message, and applies those of one that has come."""

import re
from collections.abc import Callable
from typing import Any

from ....protocol.frames import GarbageError
from ....protocol.messages import Task
from ...captured_output import CapturedOutput
from ...scratch import Folders
from ..permits import Permits
from ..turn import Turn
from .callers import beneath, callers
from .events import Events
from .files import Files
from .known_functions import KnownFunctions
from .patches import Patches
from .settings import Settings

# Each of these costs time at every call, so it is carried only for a catalog that mentions it.
_NAMES_MODULES = re.compile(rb"sys\.modules|fresh_module")
_NAMES_FRAMES = re.compile(rb"currentframe|inspect\.stack|_getframe|extract_stack")


class Effects:
    def __init__(
        self, task: Task, output: CapturedOutput, permits: Permits, folders: Folders, turn: Turn
    ) -> None:
        self._task = task
        self._has_tests = task.suite is not None
        self._is_catalog = self._has_tests and task.trusted
        self._files = Files(folders.working, permits)
        self._settings = Settings(turn)
        self._events = Events(task, output)
        self.patches = Patches(task)
        self.functions = KnownFunctions()
        self._told: tuple[int, bool, bool] | None = None
        self._wants_callers = self._mentions(_NAMES_FRAMES)
        self._callers: Any = ()
        self.test_number = 0

    def start(self) -> None:
        if not self._has_tests:
            self._events.gather()
        elif self._is_catalog:
            self._settings.watch(self._mentions(_NAMES_MODULES))
            self.patches.watch()

    def begin_test(self, isolates: bool, is_first: bool) -> None:
        self.test_number += not is_first
        self._files.protects_ours = isolates
        self._settings.begin_test()

    def collect(self) -> tuple[tuple[str, Any], ...]:
        effects: list[tuple[str, Any]] = [("files", self._files.changes())]
        state = (self.test_number, self._events.is_captured, self._wants_callers)
        if not self._has_tests:
            effects += [("events", self._events.take()), ("rebound", self.functions.rebound())]
            effects.append(("callers", self._wants_callers and callers(self._task)))
        elif state != self._told:
            self._told = state
            effects.append(("test", state))
        if self._is_catalog:
            effects += [("settings", self._settings.changes()), ("patches", self.patches.changes())]
        return tuple([each for each in effects if each[1]])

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
                    self.test_number, is_captured, wants_callers = effect
                    self._wants_callers = wants_callers is True and not self._task.trusted
                    self._events.begin(is_captured is True)
                elif name == "settings" and not self._task.trusted:
                    self._settings.apply(effect)
                elif name == "patches" and not self._task.trusted:
                    self.patches.apply(effect)
                else:
                    raise GarbageError("an effect is not one that the other side may have")
        except (TypeError, ValueError) as error:
            raise GarbageError("an effect cannot be read") from error
        return events

    def replay(self, events: Any) -> None:
        if events:
            self._events.replay(events)

    def as_called(self, work: Callable[[], Any]) -> Any:
        named, self._callers = self._callers, ()
        return beneath(named, self._task, work) if named else work()

    def _mentions(self, pattern: re.Pattern[bytes]) -> bool:
        files = self._task.suite.files.values() if self._task.suite and self._is_catalog else ()
        return any(map(pattern.search, files))
