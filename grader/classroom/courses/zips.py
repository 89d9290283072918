"""A course from a zip. Whoever uploads one need not be trusted with the server."""

import contextlib
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from grader.course.briefs import check_briefs
from grader.course.data import pieces_of
from grader.course.files import CourseFiles, is_pointer, read_course
from grader.course.loading import MANIFEST, course_from
from grader.course.manifests import CourseManifest
from grader.course.model import Course
from grader.errors import CourseError, GraderError, LimitError, UsageError
from grader.submission.limited import Limit, TooCostlyError, limited
from grader.submission.uploads import MAX_PATH_DEPTH, check_readable, tidy_name, unless_damaged

MAX_ZIP_BYTES = 256 * 2**20
MAX_UNPACKED_BYTES = 2**30
MAX_TEXT_BYTES = 32 * 2**20
"""Of code, manifests, briefs and notebooks, which every process keeps in memory."""
MAX_FILES = 20_000
_MAX_ID_CHARS = 100

_READING = Limit(cpu_seconds=30, mebibytes=1024)
_MANIFEST = re.compile(r"(.*/)?reference/[^/]+/module\.toml", re.DOTALL)
_OUTSIDE = re.compile(r"^([/\\]|\w:)|(^|[/\\])\.\.([/\\]|$)")
_UTF_8_NAME = 0x800

_Entries = dict[str, zipfile.ZipInfo]


@contextlib.contextmanager
def course_in(upload: BinaryIO) -> Iterator[Course]:
    """Its data files can be read until the block ends."""
    with tempfile.TemporaryDirectory(prefix="course-") as name:
        folder = Path(name)
        with (folder / "upload.zip").open("wb") as copy:
            shutil.copyfileobj(upload, copy)
        try:
            limited(_READING, _try_out, folder)
        except TooCostlyError as error:
            raise LimitError(
                f"The course takes over {_READING.cpu_seconds:g} s or "
                f"{_READING.mebibytes:g} MiB to read."
            ) from error
        yield _load(folder)


def _try_out(folder: Path) -> None:
    """This runs in a child process, so that the server itself reads only what is harmless."""
    try:
        _unpack(folder / "upload.zip", folder)
        course = check_briefs(_load(folder), Path())
    except CourseError as error:
        raise UsageError(f"The course cannot be loaded. {error}") from None
    except OSError as error:
        raise UsageError(f"The zip cannot be unpacked: {error.strerror}.") from None
    except (LimitError, MemoryError):
        raise
    except GraderError as error:
        raise UsageError(str(error)) from None
    except Exception as error:  # Such as code that is nested too deeply.
        raise UsageError(f"The course cannot be loaded: {str(error)[:200]}") from None
    for key in course.modules:
        if "/" in key or len(key) > _MAX_ID_CHARS or not key.isprintable():
            raise UsageError(
                f"reference/{tidy_name(key)} cannot be a module. That is a folder right inside "
                f"reference/, with a name of up to {_MAX_ID_CHARS} characters."
            )


def _load(folder: Path) -> Course:
    # With no folder given, messages name files as the zip does.
    files = read_course(folder)
    if CourseFiles(files, Path()).toml(MANIFEST, CourseManifest, optional=True).kit:
        raise UsageError("This is a student's kit, which has no references. Zip the course itself.")
    return course_from(files, read_data=lambda file: pieces_of(folder / file.path))


def _unpack(file: Path, folder: Path) -> None:
    if not zipfile.is_zipfile(file):
        raise UsageError("This is not a zip, or only a part of one. Zip the course's folder.")
    with unless_damaged("The file"), zipfile.ZipFile(file) as archive:
        entries = _of_the_course(archive)
        _check_sizes(entries)
        for name, entry in entries.items():
            check_readable(entry, tidy_name(name))
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            # zipfile gives no more than the size that an entry states.
            with archive.open(entry) as source, (folder / name).open("xb") as target:
                shutil.copyfileobj(source, target)


def _of_the_course(archive: zipfile.ZipFile) -> _Entries:
    named = []
    for entry in archive.infolist():
        if _OUTSIDE.search(entry.filename):
            raise UsageError(f"{tidy_name(entry.filename)} points outside the zip.")
        parts = [part for part in re.split(r"[/\\]", _name_of(entry)) if part not in ("", ".")]
        is_litter = any(part[0] == "." or part in ("__MACOSX", "__pycache__") for part in parts)
        if not (is_litter or entry.filename.endswith(("/", "\\"))):
            named.append(("/".join(parts), entry))
    root = _root_among([name for name, _ in named])
    entries: _Entries = {}
    for name, entry in named:
        # `mutants` by itself could be a link.
        is_read = f"{name}/".startswith((f"{root}reference/", f"{root}mutants/"))
        if is_read and entries.setdefault(name.removeprefix(root), entry) is not entry:
            raise UsageError(f"{tidy_name(name)} is in the zip twice. Make the zip anew.")
    return entries


def _name_of(entry: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so."""
    if not entry.flag_bits & _UTF_8_NAME:
        with contextlib.suppress(UnicodeError):
            return entry.filename.encode("cp437").decode()
    return entry.filename


def _root_among(names: list[str]) -> str:
    """The folders that wrap the course."""
    roots = {found[1] or "" for name in names if (found := _MANIFEST.fullmatch(name))}
    if not roots:
        raise UsageError(f"There is no reference/MODULE/module.toml in the zip. {_mistake(names)}")
    depth = min(root.count("/") for root in roots)
    first, *others = sorted(root for root in roots if root.count("/") == depth)
    if others:
        both = f"{tidy_name(first)} and {tidy_name(others[0])}"
        raise UsageError(f"The zip holds more than one course: {both}. Zip one of them.")
    return first


def _mistake(names: list[str]) -> str:
    files = {name.rpartition("/")[2] for name in names}
    if not files:
        return "It is empty."
    if "module.toml" in files:
        return "It holds modules without their course. Zip the folder that holds reference/."
    if all(name.lower().endswith(".zip") for name in files):
        return "It holds only another zip. Upload that one."
    if any(name.endswith((".py", ".ipynb")) for name in files):
        return (
            "It looks like a student's work, or a solution with its tests. "
            "`grader new` makes a course of a solution and its tests."
        )
    return "Zip the folder that holds reference/."


def _check_sizes(entries: _Entries) -> None:
    if len(entries) > MAX_FILES:
        raise LimitError(f"The course has more than {MAX_FILES:,} files.")
    if any(name.count("/") > MAX_PATH_DEPTH for name in entries):
        raise LimitError(f"A file lies more than {MAX_PATH_DEPTH} folders deep.")
    if sum(entry.file_size for entry in entries.values()) > MAX_UNPACKED_BYTES:
        raise LimitError(f"The course unpacks to more than {MAX_UNPACKED_BYTES >> 20:,} MiB.")
    if sum(e.file_size for name, e in entries.items() if not is_pointer(name)) > MAX_TEXT_BYTES:
        raise LimitError(
            f"The course's code, briefs and notebooks come to more than {MAX_TEXT_BYTES >> 20} MiB."
        )
