"""The files of a download, in a zip or a folder. None is read until it is asked for."""

import os
import re
import stat
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from grader.course.model import Module
from grader.errors import InvalidSubmissionError, LimitError, UsageError
from grader.submission.file_names import is_code, is_named_like, is_notebook
from grader.submission.uploads import (
    MAX_SOURCE_BYTES,
    MAX_UPLOAD_BYTES,
    is_litter,
    read_entry,
    tidy_name,
)

MAX_ENTRIES = 500_000

_OF_AN_ENVIRONMENT = ("bin", "scripts", "lib", "lib64", "include", "share", "etc")


@dataclass(frozen=True)
class Entry:
    parts: tuple[str, ...]
    size: int
    read: Callable[[], bytes]

    @property
    def is_zip(self) -> bool:
        return self.parts[-1].lower().endswith(".zip")

    @property
    def may_hold_code(self) -> bool:
        return is_code(self._short_name) or self.is_zip

    @property
    def may_be_solution(self) -> bool:
        stem = self._short_name.lower().partition(".")[0]
        is_test = stem.startswith(("test_", "tests", "conftest")) or stem.endswith("_test")
        return self.is_zip or (self.may_hold_code and not is_test)

    def is_file_of(self, module: Module) -> bool:
        return (
            self.may_hold_code
            and not self.is_zip
            and is_named_like(self._short_name, module.file_name)
        )

    def holds_solution(self, module: Module) -> bool:
        """Going by its name, or else by what it defines."""
        if self.is_zip or self.is_file_of(module):
            return True
        limit = MAX_UPLOAD_BYTES if is_notebook(self._short_name) else MAX_SOURCE_BYTES
        if not self.may_be_solution or self.size > limit:
            return False
        try:
            code = self.read()
        except InvalidSubmissionError:
            return True
        return bool(
            re.search(rf"(def|class) ({'|'.join(module.manifest.functions)})\b".encode(), code)
        )

    def without(self, folders: int) -> "Entry":
        return replace(self, parts=self.parts[folders:])

    @property
    def _short_name(self) -> str:
        return self.parts[-1][-100:]


Tops = dict[str, list[Entry]]
"""Entries by the first part of their path."""


def by_top(entries: Iterable[Entry]) -> Tops:
    tops: Tops = {}
    for entry in entries:
        tops.setdefault(entry.parts[0], []).append(entry)
    return tops


def is_folder(entries: list[Entry]) -> bool:
    return any(len(entry.parts) > 1 for entry in entries)


@contextmanager
def open_entries(path: Path) -> Iterator[list[Entry]]:
    if path.is_dir():
        yield _without_litter(_folder_entries(path))
        return
    try:
        archive = zipfile.ZipFile(path)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise UsageError(f"{path} is neither a folder nor a whole zip.") from error
    with archive:
        yield _without_litter(
            Entry(_parts(info.filename), info.file_size, partial(read_entry, archive, info))
            for info in archive.infolist()
            if not info.filename.endswith(("/", "\\"))
        )


def _folder_entries(root: Path) -> Iterator[Entry]:
    def read(path: Path) -> bytes:
        try:
            if stat.S_ISREG(path.lstat().st_mode):
                return path.read_bytes()
        except OSError as error:
            raise InvalidSubmissionError(f"Cannot read {path.name}: {error.strerror}.") from error
        raise InvalidSubmissionError(f"{path.name} is a link. Put the file itself there.")

    for folder, inner, names in os.walk(root):
        inner[:] = sorted(name for name in inner if not is_litter(name))
        if "pyvenv.cfg" in names:
            inner[:] = [name for name in inner if name.lower() not in _OF_AN_ENVIRONMENT]
        links = {name for name in inner if Path(folder, name).is_symlink()}
        for path in (Path(folder, name) for name in sorted([*names, *links])):
            parts = _parts(path.relative_to(root).as_posix())
            # A linked folder is not followed. It is refused like a linked file.
            parts += ("link.py",) if path.name in links else ()
            yield Entry(parts, path.lstat().st_size, partial(read, path))


def _without_litter(found: Iterable[Entry]) -> list[Entry]:
    entries = []
    for entry in found:
        if not any(map(is_litter, entry.parts)):
            entries.append(entry)
        if len(entries) > MAX_ENTRIES:
            raise LimitError(f"There are more than {MAX_ENTRIES:,} files. Split them up.")
    return entries


def _parts(name: str) -> tuple[str, ...]:
    return tuple(tidy_name(name).split("/"))
