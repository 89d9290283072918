"""Data files. A course holds only each one's digest and size, and reads it when it must."""

import functools
import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

MAX_DATA_BYTES = 512 * 2**20
MAX_DATA_FILES = 10_000
"""These two hold for each module."""
PIECE_BYTES = 2**20


@dataclass(frozen=True)
class DataFile:
    path: str
    """In the course's folder."""
    digest: str
    size: int
    is_apart: bool = True
    """If not, the course holds the file itself, as it does any manifest or brief."""

    @classmethod
    def from_pointer(cls, path: str, pointer: bytes) -> Self:
        digest, size = pointer.decode().split()
        return cls(path, digest, int(size))


ReadData = Callable[[DataFile], Iterator[bytes]]


def pointer_to(path: Path) -> bytes:
    """What stands for a data file among a course's files."""
    status = path.stat()
    return _pointer(path.absolute(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@functools.lru_cache(10 * MAX_DATA_FILES)
def _pointer(path: Path, size: int, *times: int) -> bytes:
    if size > MAX_DATA_BYTES:
        return f"unread {size}".encode()
    with path.open("rb") as file:
        return f"{hashlib.file_digest(file, 'sha256').hexdigest()} {size}".encode()


def pieces_of(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(functools.partial(file.read, PIECE_BYTES), b"")
