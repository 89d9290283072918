"""Files as they arrive, loose or in a zip. Nothing is ever unpacked to disk."""

import io
import re
import stat
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from grader.errors import InvalidSubmissionError, LimitError
from grader.submission.file_names import is_notebook
from grader.submission.limited import Limit, TooCostlyError, limited
from grader.text import clean

MAX_UPLOAD_BYTES = 64 * 2**20
MAX_LOOSE_BYTES = 8 * 2**20
MAX_UNPACKED_BYTES = 32 * 2**20
"""Notebooks, which hold their images, count towards neither of these two."""
MAX_SOURCE_BYTES = 512 * 2**10
MAX_FILES = 2000
MAX_PATH_DEPTH = 20
MAX_NAME_CHARS = 1000

_UNZIPPING = Limit(cpu_seconds=3)
_LITTER_FOLDERS = {"__MACOSX", "__pycache__", "node_modules", "site-packages", "venv"}


@dataclass(frozen=True)
class File:
    name: str
    content: bytes
    origin: str = field(default="", compare=False)
    """The path that it was read from, if it came from this machine's disk."""

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.name)


def is_litter(name: str) -> bool:
    """True for hidden files, and for the folders that tools leave beside a student's work."""
    return name.startswith(".") or name in _LITTER_FOLDERS


def tidy_name(name: str, if_empty: str = "unnamed") -> str:
    """A relative path that is safe to store and show."""
    parts = re.split(r"[/\\]", re.sub(r"\s", " ", clean(name, MAX_NAME_CHARS)))
    return "/".join(part for part in parts if part not in ("", ".", "..")) or if_empty


def unpack(uploads: Iterable[File]) -> list[File]:
    """The files in an upload, with zips opened and litter left out."""
    uploads = [replace(upload, name=tidy_name(upload.name)) for upload in uploads]
    if sum(len(upload.content) for upload in uploads) > MAX_UPLOAD_BYTES:
        raise LimitError(f"The upload is larger than {MAX_UPLOAD_BYTES >> 20} MiB.")
    loose = (file for file in uploads if not (_is_zip(file) or is_notebook(file.name)))
    if sum(len(file.content) for file in loose) > MAX_LOOSE_BYTES:
        raise LimitError(f"Notebooks aside, the upload is larger than {MAX_LOOSE_BYTES >> 20} MiB.")
    if not any(map(_is_zip, uploads)):
        return unpack_here(uploads)
    try:
        return limited(_UNZIPPING, unpack_here, uploads)
    except TooCostlyError as error:
        raise LimitError("The zip takes too long to unpack. Send only your code.") from error


def unpack_here(uploads: list[File]) -> list[File]:
    """`unpack`, with no limit on the time that a zip takes."""
    budget = _Budget()
    files: list[File] = []
    for upload in uploads:
        if _is_zip(upload):
            files += _unzip(upload, budget)
            continue
        budget.spend(upload.name, len(upload.content))
        if len(uploads) == 1 and upload.path.suffix.lower() == ".py":
            check_source_size(upload)
        if not is_litter(upload.path.name):
            files.append(upload)
    return files


def check_source_size(file: File) -> None:
    if len(file.content) > MAX_SOURCE_BYTES:
        raise LimitError(f"{file.name} is larger than {MAX_SOURCE_BYTES >> 10} KiB.")


def _is_zip(file: File) -> bool:
    return file.path.suffix.lower() == ".zip"


class _Budget:
    def __init__(self) -> None:
        self._files = self._bytes = self._in_notebooks = 0

    def spend(self, name: str, size: int) -> None:
        self._files += 1
        self._bytes += 0 if is_notebook(name) else size
        self._in_notebooks += size if is_notebook(name) else 0
        if self._in_notebooks > MAX_UPLOAD_BYTES:
            raise LimitError(
                f"The upload's notebooks are larger than {MAX_UPLOAD_BYTES >> 20} MiB."
            )
        if self._files > MAX_FILES:
            raise LimitError(f"The upload holds more than {MAX_FILES} files. Send only your code.")
        if self._bytes > MAX_UNPACKED_BYTES:
            raise LimitError(f"The upload unpacks to more than {MAX_UNPACKED_BYTES >> 20} MiB.")
        if name.count("/") > MAX_PATH_DEPTH:
            raise LimitError(f"A file lies more than {MAX_PATH_DEPTH} folders deep.")


def _unzip(upload: File, budget: _Budget) -> Iterator[File]:
    with unless_damaged(upload.name), zipfile.ZipFile(io.BytesIO(upload.content)) as archive:
        for entry in archive.infolist():
            name = tidy_name(entry.filename)
            if re.search(r"^([/\\]|\w:)|(^|[/\\])\.\.([/\\]|$)", entry.filename):
                raise InvalidSubmissionError(f"{name} points outside {upload.name}.")
            if entry.filename.endswith(("/", "\\")) or any(map(is_litter, name.split("/"))):
                continue
            budget.spend(name, entry.file_size)
            yield File(name, read_entry(archive, entry, upload.name))


def read_entry(
    archive: zipfile.ZipFile, entry: zipfile.ZipInfo, zip_name: str = "the zip"
) -> bytes:
    where = f"{tidy_name(entry.filename)} in {zip_name}"
    check_readable(entry, where)
    with unless_damaged(where), archive.open(entry) as stream:
        # The read is bounded, so that an entry which lies about its size is not inflated whole.
        return stream.read(entry.file_size + 1)


@contextmanager
def unless_damaged(name: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OverflowError, RuntimeError) as e:
        message = f"{name} is damaged or is not a zip. Make it again, or send the files."
        raise InvalidSubmissionError(message) from e


def check_readable(entry: zipfile.ZipInfo, where: str) -> None:
    if stat.S_ISLNK(entry.external_attr >> 16):
        raise InvalidSubmissionError(f"{where} is a link. Send the file itself.")
    if entry.flag_bits & 1:
        raise InvalidSubmissionError(f"{where} is encrypted. Make the zip without a password.")
    # zipfile cannot bound the output of its other decompressors.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InvalidSubmissionError(f"{where} has unusual compression. Make an ordinary zip.")
