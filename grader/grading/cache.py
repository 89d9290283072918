"""Results that take long to work out, kept under a digest of their causes."""

import contextlib
import hashlib
from pathlib import Path
from typing import Generic, TypeVar

import msgspec
import platformdirs

T = TypeVar("T")


def digest(causes: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(causes, order="sorted")).hexdigest()[:32]


class Cache(Generic[T]):
    """One that cannot be read or written is no fault."""

    def __init__(self, name: str, kind: type[T], folder: Path | None = None) -> None:
        self._path = (folder or platformdirs.user_cache_path("mutation-grader")) / f"{name}.json"
        self._kind = kind

    def read(self) -> T | None:
        with contextlib.suppress(OSError, msgspec.DecodeError):
            return msgspec.json.decode(self._path.read_bytes(), type=self._kind)
        return None

    def write(self, content: T) -> None:
        with contextlib.suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.write_bytes(msgspec.json.encode(content))
