"""Who sent what, in a folder or in the "download all" zip of Canvas, Moodle or Gradescope."""

import os
import re
import stat
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import yaml

from grader.course.model import SOURCE_ROOT, Module
from grader.errors import InvalidSubmissionError, LimitError, UsageError
from grader.submission.file_names import is_python, stands_for
from grader.submission.uploads import (
    MAX_FILES,
    MAX_UPLOAD_BYTES,
    File,
    is_litter,
    read_entry,
    tidy_name,
)

MAX_ENTRIES = 500_000
MAX_METADATA_BYTES = 256 * 2**20

_METADATA = "submission_metadata.yml"
_GRADESCOPE = re.compile(r"submission_(\d+)")
_MOODLE = re.compile(r"(.*?)_(\d+)_assignsubmission_(?:onlinetext|[a-z]+)_?(.*)", re.IGNORECASE)
_CANVAS = re.compile(
    r"(?:(?P<name>.*?)_)??(?P<late>late_)?"
    r"(?:anon_(?P<anonymous>[^_]+)|(?P<id>\d+))_(?:\d+_(?P<file>.+)|(?:text|link)\.html)",
    re.IGNORECASE,
)
# Files that belong to no student: Gradescope's and Brightspace's own, and the staff's sheets.
_NOBODYS = re.compile(rf"{_METADATA}|index\.html|.*\.(csv|xlsx?)", re.IGNORECASE)


@dataclass(frozen=True)
class Sender:
    name: str
    id: str = ""
    """Canvas's user id, Moodle's participant number, or the student ids that Gradescope has."""
    email: str = ""
    late: bool = field(default=False, compare=False)
    folder: str = ""
    """Tells apart two submissions that give the same name."""


@dataclass(frozen=True)
class _Entry:
    parts: tuple[str, ...]
    size: int
    read: Callable[[], bytes]


@dataclass
class HandIn:
    """One student's or one group's files in a download."""

    sender: Sender
    entries: list[_Entry] = field(default_factory=list)

    def files(self) -> list[File]:
        """The student's code. Other files keep only their names, which messages may need."""
        code = [entry for entry in self.entries if _may_hold_code(entry)]
        if len(code) > MAX_FILES or sum(entry.size for entry in code) > MAX_UPLOAD_BYTES:
            limit = f"{MAX_UPLOAD_BYTES >> 20} MiB or {MAX_FILES} files"
            raise LimitError(f"The submission is larger than {limit}.")
        others = [entry for entry in self.entries if not _may_hold_code(entry)]
        return [File("/".join(entry.parts), entry.read()) for entry in code] + [
            File("/".join(entry.parts), b"") for entry in others[: MAX_FILES - len(code)]
        ]


@contextmanager
def open_download(path: Path, module: Module) -> Iterator[list[HandIn]]:
    if path.is_dir():
        yield _by_sender(_folder_entries(path), module)
        return
    try:
        archive = zipfile.ZipFile(path)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise UsageError(f"{path} is neither a folder nor a whole zip.") from error
    with archive:
        entries = (
            _Entry(_parts(info.filename), info.file_size, partial(read_entry, archive, info))
            for info in archive.infolist()
            if not info.filename.endswith(("/", "\\"))
        )
        yield _by_sender(entries, module)


def _folder_entries(root: Path) -> Iterator[_Entry]:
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
            inner.clear()
        links = [name for name in inner if Path(folder, name).is_symlink()]
        for path in (Path(folder, name) for name in sorted(names + links)):
            parts = _parts(path.relative_to(root).as_posix())
            # A linked folder is not followed. It is refused like a linked file.
            parts += ("link.py",) if path.name in links else ()
            yield _Entry(parts, path.lstat().st_size, partial(read, path))


def _by_sender(found: Iterator[_Entry], module: Module) -> list[HandIn]:
    entries = []
    for entry in found:
        if not any(map(is_litter, entry.parts)):
            entries.append(entry)
        if len(entries) > MAX_ENTRIES:
            raise LimitError(f"There are more than {MAX_ENTRIES:,} files. Split them up.")
    while _is_wrapped(entries, module):
        entries = [replace(entry, parts=entry.parts[1:]) for entry in entries]

    submitters = next((_submitters(e) for e in entries if e.parts == (_METADATA,)), {})
    tops = {entry.parts[0] for entry in entries}
    # Moodle is recognized by most of the names, since in Canvas a student chooses part of theirs.
    from_moodle = 2 * sum(bool(_MOODLE.fullmatch(top)) for top in tops) > len(tops)
    hand_ins: dict[Sender, HandIn] = {}
    for entry in entries:
        if owned := _owner(entry.parts, submitters, from_moodle):
            sender, parts = owned
            hand_ins.setdefault(sender, HandIn(sender)).entries.append(replace(entry, parts=parts))
    if not hand_ins:
        raise UsageError("There are no submissions: each needs a file, a zip or a folder.")
    return sorted(hand_ins.values(), key=lambda hand_in: hand_in.sender.name.casefold())


def _is_wrapped(entries: list[_Entry], module: Module) -> bool:
    """Whether every entry lies in one wrapping folder that is not a student's own."""
    tops = {entry.parts[0] if len(entry.parts) > 1 else "" for entry in entries}
    if len(tops) != 1 or not (top := tops.pop()):
        return False
    # Where the module's file lies, or the tree that would hold it.
    places = {
        entry.parts[1] if len(entry.parts) > 2 else SOURCE_ROOT
        for entry in entries
        if stands_for(entry.parts[-1], module.file_name) or entry.parts[1] == SOURCE_ROOT
    }
    own = places == {SOURCE_ROOT}
    return not (own or _GRADESCOPE.fullmatch(top) or _MOODLE.fullmatch(top))


def _owner(
    parts: tuple[str, ...], known: dict[str, Sender], from_moodle: bool
) -> tuple[Sender, tuple[str, ...]] | None:
    top, rest = parts[0], parts[1:]
    if (rest or from_moodle) and (moodle := _MOODLE.fullmatch(top)):
        return Sender(moodle[1], moodle[2]), rest or (moodle[3] or top,)
    if rest:
        return known.get(top) or Sender(top), rest
    if canvas := _CANVAS.fullmatch(top):
        key = canvas["id"] or canvas["anonymous"]
        return Sender(canvas["name"] or key, key, late=bool(canvas["late"])), (
            canvas["file"] or top,
        )
    if _NOBODYS.fullmatch(top):
        return None
    return Sender(re.sub(r"(\.py)?\.\w+$", "", top)), parts


def _submitters(metadata: _Entry) -> dict[str, Sender]:
    """Gradescope's names for its folders. BaseLoader keeps ids as text and runs nothing."""
    if metadata.size > MAX_METADATA_BYTES:
        raise LimitError(f"{_METADATA} is larger than {MAX_METADATA_BYTES >> 20} MiB.")
    try:
        senders = {}
        for folder, about in yaml.load(metadata.read(), yaml.BaseLoader).items():
            name, sid, email = (
                tidy_name(" & ".join(filter(None, (p.get(key) for p in about[":submitters"]))), "")
                for key in (":name", ":sid", ":email")
            )
            senders[folder] = Sender(name or folder, sid, email, folder=folder)
    except (yaml.YAMLError, RecursionError, AttributeError, LookupError, TypeError) as error:
        raise UsageError(f"{_METADATA} is not as Gradescope writes it: {error}") from error
    return senders


def _parts(name: str) -> tuple[str, ...]:
    return tuple(tidy_name(name).split("/"))


def _may_hold_code(entry: _Entry) -> bool:
    return is_python(entry.parts[-1]) or entry.parts[-1].lower().endswith(".zip")
