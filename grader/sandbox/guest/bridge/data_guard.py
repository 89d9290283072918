"""Keeps a solution from reaching private data through the catalog's side."""

import os
import sys
from pathlib import PurePosixPath
from typing import Any

from ...protocol.messages import OPENS, PUBLIC_FOLDER, WRITES, Task
from .. import data
from .permits import Permits

_LONGEST_PATH = 4096


class DataGuard:
    def __init__(self, task: Task, permits: Permits) -> None:
        self._task = task
        self._permits = permits
        self._own_files = {source.path for source in task.sources.values()}
        self._own_files -= {path for path in self._own_files if path.startswith(PUBLIC_FOLDER)}
        private = task.private_data if task.remote else ()
        self.names = {PurePosixPath(path).name for path in private}

    def start(self) -> None:
        if data.folder and self._task.is_catalog and self._task.on_disk:
            sys.addaudithook(self._note_use)
        elif self.names and self._task.exports:
            sys.addaudithook(self._keep_from_dependencies)

    def check(self, nodes: list[Any]) -> None:
        """A test may open a path that it is given. That must not be the expected answer's."""
        for node in nodes:
            if type(node) in (str, bytes) and len(node) < _LONGEST_PATH:
                name = os.path.basename(os.path.normpath(os.fsdecode(node)))
                if name in self.names and not self._permits.allows(f"name {name}"):
                    self._permits.refuse_later("Your code named one of the tests' own files.")

    def _keep_from_dependencies(self, event: str, arguments: tuple[Any, ...]) -> None:
        """A dependency's reference runs here, and may open what a solution tells it to."""
        is_asked = event == "open" and self._permits.serves_a_dependency
        if is_asked and data.name_of(arguments[0]) in self._task.private_data:
            raise FileNotFoundError(2, os.strerror(2), arguments[0])

    def _note_use(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Under plain pytest, so that `grader new` learns which files must be public."""
        if event in ("open", "sqlite3.connect") and (name := data.name_of(arguments[0])):
            if event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
                self._permits.note(WRITES + name)
            elif data.is_called_by(self._own_files):
                self._permits.note(OPENS + name)
