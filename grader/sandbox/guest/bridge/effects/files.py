"""The working folder, which holds `tmp_path` too, kept alike on both sides.

Only folders and regular files cross. A link could lead the course's side to its own secrets.
"""

import contextlib
import os
import shutil
import stat
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

from ....protocol.frames import GarbageError
from ...scratch import Folders
from ..permits import Permits
from ..refusals import CannotCrossError

MAX_FILES = 1000
MAX_FOLDERS_DEEP = 20

# A file's times move in ticks, so one that is this new may change again unseen.
_TICK_NS = 20_000_000


class _Seen(NamedTuple):
    signature: tuple[int, ...]
    content: bytes | None
    """None for a folder."""
    is_settled: bool


class Files:
    def __init__(self, folders: Folders, permits: Permits, names_sent: set[str]) -> None:
        self._data = folders.data_files
        self._root = str(folders.working)
        self._names_sent = names_sent
        self._permits = permits
        self._seen: dict[str, _Seen] = {}
        self._ours: set[str] = set()
        self._empty_since: tuple[int, int] | None = None
        self.protects_ours = False
        """The other side's changes to this side's files are left out."""

    def changes(self) -> tuple[tuple[str, bytes | None, int, int], ...]:
        """(path, content, mode, time) for each. A path with the mode 0 is gone."""
        if not self._seen and self._is_empty():
            return ()
        present = dict(self._walk("", MAX_FOLDERS_DEEP))
        gone = [name for name in self._seen if name not in present]
        changes: list[tuple[str, bytes | None, int, int]] = [(name, None, 0, 0) for name in gone]
        for name in gone:
            del self._seen[name]
        for name, status in present.items():
            before = self._seen.get(name)
            if before and before.is_settled and before.signature == _signature(status):
                continue
            self._seen[name] = now = self._look(name, status)
            if not before or before[:2] != now[:2]:
                self._ours.add(name)
                self._names_sent.add(name.rpartition("/")[2])
                changes.append((name, now.content, status.st_mode, status.st_mtime_ns))
        return tuple(changes)

    def _is_empty(self) -> bool:
        """A folder's time changes with its entries, and is much quicker to read than they are."""
        try:
            status = os.stat(self._root)
        except OSError:
            return True
        signature = status.st_ino, status.st_ctime_ns
        if signature != self._empty_since:
            is_settled = time.time_ns() - status.st_ctime_ns > _TICK_NS
            if _listing(self._root):
                return False
            self._empty_since = signature if is_settled else None
        return True

    def apply(self, changes: Any) -> None:
        for name, content, mode, changed_at in changes:
            parts = name.split("/") if type(name) is str and "\0" not in name else [""]
            if {"", ".", ".."}.intersection(parts) or len(parts) > MAX_FOLDERS_DEEP:
                raise GarbageError("a file has no proper name")
            if name in self._data:
                if content is not None:
                    problem = f"Your code wrote {name[:80]}, which is one of the course's files."
                    self._permits.refusal = self._permits.refusal or problem
                continue
            if name in self._ours and name in self._seen:
                self._permits.changed = True
                if self.protects_ours:
                    continue
            try:
                self._write(name, content, mode, changed_at)
            except (OSError, OverflowError) as error:
                self._permits.refusal = self._permits.refusal or f"Your file {name[:80]}: {error}"

    def _write(self, name: str, content: bytes | None, mode: int, changed_at: int) -> None:
        path = f"{self._root}/{name}"
        if os.path.realpath(folder := os.path.dirname(path)) != folder:
            raise OSError("it lies behind a link")
        is_folder = os.path.isdir(path) and not os.path.islink(path)
        if is_folder and (not mode or content is not None):
            shutil.rmtree(path)
        elif os.path.islink(path) or (not is_folder and (not mode or content is None)):
            with contextlib.suppress(FileNotFoundError, NotADirectoryError):
                os.unlink(path)
        if not mode:
            self._seen.pop(name, None)
            return
        if name not in self._seen and len(self._seen) >= MAX_FILES:
            raise OSError(f"more than {MAX_FILES:,} files cannot cross")
        if content is None:
            os.makedirs(path, exist_ok=True)
        else:
            with contextlib.suppress(FileNotFoundError):
                os.chmod(path, 0o600)
            # In place, since this side may have the file open.
            with open(path, "wb") as file:
                file.write(memoryview(content))
            os.chmod(path, mode & 0o777)
            os.utime(path, ns=(changed_at, changed_at))
        self._seen[name] = self._look(name, os.lstat(path))

    def _walk(self, folder: str, depth: int) -> Iterator[tuple[str, os.stat_result]]:
        for name in _listing(f"{self._root}/{folder}"):
            if depth == 0:
                raise CannotCrossError(f"folders more than {MAX_FOLDERS_DEEP} deep cannot cross")
            with contextlib.suppress(OSError):
                status = os.lstat(f"{self._root}/{folder}{name}")
                if folder + name in self._data:
                    pass
                elif stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode):
                    yield folder + name, status
                # pytest keeps a link to the latest `tmp_path`.
                elif not (folder == "pytest/" and name.endswith("current")):
                    raise CannotCrossError(f"the link {folder}{name} cannot cross")
                if stat.S_ISDIR(status.st_mode):
                    yield from self._walk(f"{folder}{name}/", depth - 1)

    def _look(self, name: str, status: os.stat_result) -> _Seen:
        if stat.S_ISDIR(status.st_mode):
            return _Seen((), None, True)
        content = b""
        with contextlib.suppress(OSError), open(f"{self._root}/{name}", "rb") as file:
            content = file.read()
        return _Seen(_signature(status), content, time.time_ns() - status.st_ctime_ns > _TICK_NS)


def _listing(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _signature(status: os.stat_result) -> tuple[int, ...]:
    if stat.S_ISDIR(status.st_mode):
        return ()
    return status.st_mode, status.st_size, status.st_mtime_ns
