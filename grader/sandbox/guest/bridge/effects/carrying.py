"""Gathers the effects for a message, and applies those of one that has come."""

from typing import Any

from ....protocol.frames import GarbageError
from ....protocol.messages import Task
from ...captured_output import CapturedOutput
from ...scratch import Folders
from ..permits import Permits
from ..turn import Turn
from .events import Events
from .files import Files
from .known_functions import KnownFunctions
from .patches import Patches
from .settings import Settings


class Effects:
    def __init__(
        self, task: Task, output: CapturedOutput, permits: Permits, folders: Folders, turn: Turn
    ) -> None:
        self._has_tests = task.suite is not None
        self._trusted = task.trusted
        files = task.suite.files.values() if task.suite else ()
        self._names_modules = any(
            b"sys.modules" in each or b"fresh_module" in each for each in files
        )
        self._files = Files(folders.working, permits)
        self._settings = Settings(turn)
        self.patches = Patches(task)
        self._events = Events(task, output)
        self.functions = KnownFunctions()
        self._told: tuple[int, bool] | None = None
        self.test_number = 0

    def start(self) -> None:
        if not self._has_tests:
            self._events.gather()
        elif self._trusted:
            self._settings.watch(self._names_modules)
            self.patches.watch()

    def begin_test(self, isolates: bool, is_first: bool) -> None:
        self.test_number += not is_first
        self._files.protects_ours = isolates
        self._settings.begin_test()

    def suspend(self) -> None:
        self.patches.suspend()

    def resume(self) -> None:
        self.patches.resume()

    def collect(self) -> tuple[tuple[str, Any], ...]:
        effects: list[tuple[str, Any]] = [("files", self._files.changes())]
        if not self._has_tests:
            effects += [("events", self._events.take()), ("rebound", self.functions.rebound())]
        elif (state := (self.test_number, self._events.is_captured)) != self._told:
            self._told = state
            effects.append(("test", state))
        if self._has_tests and self._trusted:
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
                elif name == "test" and not self._has_tests:
                    self.test_number, is_captured = effect
                    self._events.begin(bool(is_captured))
                elif name == "settings" and not self._trusted:
                    self._settings.apply(effect)
                elif name == "patches" and not self._trusted:
                    self.patches.apply(effect)
                else:
                    raise GarbageError("an effect is not one that the other side may have")
        except (TypeError, ValueError) as error:
            raise GarbageError("an effect cannot be read") from error
        return events

    def replay(self, events: Any) -> None:
        if events:
            self._events.replay(events)
