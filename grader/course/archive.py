"""A course in a zip."""

import contextlib
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from grader.course.data import DataFile
from grader.course.files import is_pointer
from grader.course.model import Course


@contextlib.contextmanager
def new_archive(path: Path) -> Iterator[zipfile.ZipFile]:
    """It takes the place of an earlier one only when it is whole."""
    unfinished = path.with_name(f".{path.name}.unfinished")
    try:
        with zipfile.ZipFile(unfinished, "w") as archive:
            yield archive
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def add_file(
    archive: zipfile.ZipFile, name: str, pieces: Iterable[bytes], mode: int = 0o644
) -> None:
    entry = zipfile.ZipInfo(name)
    entry.external_attr, entry.compress_type = (0o100000 | mode) << 16, zipfile.ZIP_DEFLATED
    with archive.open(entry, "w") as file:
        file.writelines(pieces)


def add_course(archive: zipfile.ZipFile, course: Course, folder: str) -> None:
    for path, content in course.files.items():
        data = DataFile.from_pointer(path, content) if is_pointer(path) else None
        add_file(archive, f"{folder}/{path}", course.pieces(data) if data else [content])
