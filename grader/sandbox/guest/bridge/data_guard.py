"""Keeps data as it is, and keeps a solution from reaching private data through a catalog."""

import errno
import os
import sys
from pathlib import PurePosixPath
from typing import Any

from ...protocol.messages import OPENS, PUBLIC_FOLDER, WRITES, Task
from .. import data
from .permits import Permits

_LONGEST_PATH = 4096
_WRITING = os.O_WRONLY | os.O_RDWR


class DataGuard:
    def __init__(self, task: Task, permits: Permits) -> None:
        self._task = task
        self._permits = permits
        paths = (source.path for source in task.sources.values())
        self._own_files = {path for path in paths if not path.startswith(PUBLIC_FOLDER)}
        self.names = {PurePosixPath(path).name for path in task.private_data if task.remote}
        self.copied: set[str] = set()
        """The names of the files that a test has made for the solution."""

    def start(self) -> None:
        if data.folder and self._task.is_catalog and self._task.on_disk:
            sys.addaudithook(self._note_use)
        elif self.names and self._task.exports:
            sys.addaudithook(self._keep_from_dependencies)
        # Without a container, and but for root, the folder is this user's own.
        if data.folder and os.access(data.folder, os.W_OK):
            sys.addaudithook(_refuse_writes)

    def check(self, nodes: list[Any]) -> None:
        """A test may open a path that it is given. That must not be the expected answer's."""
        for node in nodes:
            if type(node) in (str, bytes) and len(node) < _LONGEST_PATH:
                name = os.path.basename(path := os.path.normpath(os.fsdecode(node)))
                if name not in self.names or "\0" in path:
                    continue
                # A test may join a relative path to any folder.
                is_private = (
                    not os.path.isabs(path) or data.name_of(path) in self._task.private_data
                )
                if (
                    is_private
                    and name not in self.copied
                    and not self._permits.allows(f"name {name}")
                ):
                    self._permits.refuse_later("Your code named one of the tests' own files.")

    def _keep_from_dependencies(self, event: str, arguments: tuple[Any, ...]) -> None:
        """A dependency's reference runs here, and may open what a solution tells it to."""
        is_asked = event == "open" and self._permits.serves_a_dependency
        if is_asked and data.name_of(arguments[0]) in self._task.private_data:
            raise OSError(errno.ENOENT, os.strerror(errno.ENOENT), arguments[0])

    def _note_use(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Under plain pytest, so that `grader new` learns which files must be public."""
        if event in ("open", "sqlite3.connect") and (name := data.name_of(arguments[0])):
            if event == "open" and arguments[2] & _WRITING:
                self._permits.note(WRITES + name)
            elif data.is_called_by(self._own_files):
                self._permits.note(OPENS + name)


def _refuse_writes(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and arguments[2] & _WRITING and data.name_of(arguments[0]):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS), arguments[0])
