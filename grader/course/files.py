"""A course's files, and the reading of each. A mistake is reported with its file and line."""

import ast
import contextlib
import io
import os
import re
import tokenize
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import NoReturn, TypeVar

import msgspec

from grader.bundled import bundled
from grader.course.data import pointer_to
from grader.course.locks import INPUTS_LOCK, LOCKS
from grader.course.model import SOURCE_ROOT, TEXT_SUFFIXES
from grader.errors import CourseError
from grader.parsing import syntax_tree

T = TypeVar("T")


def read_course(folder: Path | None) -> dict[str, bytes]:
    root = folder or bundled()
    files = {}
    for part in ("reference", "mutants"):
        for parent, inner, names in os.walk(root / part):
            # Editors and notebooks keep hidden copies.
            inner[:] = [name for name in inner if name[0] != "." and name != "__pycache__"]
            prefix = Path(parent).relative_to(root).as_posix()
            for name in (name for name in names if name[0] != "."):
                path, on_disk = f"{prefix}/{name}", Path(parent, name)
                if not is_pointer(path):
                    files[path] = on_disk.read_bytes()
                elif on_disk.is_file():
                    with contextlib.suppress(OSError):  # If a module lists it, it is missed there.
                        files[path] = pointer_to(on_disk)
    return files


def is_pointer(path: str) -> bool:
    """Whether a course holds only a pointer to the file of this name."""
    is_reference = path.endswith(".ipynb") and f"/{SOURCE_ROOT}/" in path
    is_lock = path in (*LOCKS.values(), INPUTS_LOCK)
    return not (path.endswith(TEXT_SUFFIXES) or is_lock or is_reference)


class CourseFiles:
    def __init__(self, files: dict[str, bytes], folder: Path) -> None:
        """`folder` only names them in messages."""
        self.files = dict(sorted(files.items()))
        self.folder = folder

    def parsable(self, folder: str, names: Iterable[str]) -> dict[str, ast.Module]:
        """A helper that nothing imports may be broken."""
        trees = {}
        for name in sorted(names):
            with contextlib.suppress(CourseError):
                trees[name] = self.parse(f"{folder}/{name}")
        return trees

    def under(self, folder: str) -> dict[str, bytes]:
        prefix = f"{folder}/"
        return {p.removeprefix(prefix): b for p, b in self.files.items() if p.startswith(prefix)}

    def read(self, path: str) -> bytes:
        if path not in self.files:
            raise CourseError(f"{self.folder / path} is missing.")
        return self.files[path]

    def parse(self, path: str) -> ast.Module:
        try:
            self.read(path).decode(encoding_of(self.read(path)))
            return syntax_tree(self.read(path))
        except UnicodeDecodeError as error:
            refuse_encoding(self.folder / path, error)
        except SyntaxError as error:
            raise CourseError(f"{self.folder / path}:{error.lineno or 1}: {error.msg}") from error
        except ValueError as error:
            self.refuse(path, f"{error}. Save it as UTF-8")

    def toml(self, path: str, kind: type[T], optional: bool = False) -> T:
        content = self.files.get(path, b"") if optional else self.read(path)
        try:
            return msgspec.convert(tomllib.loads(content.decode("utf-8-sig")), kind)
        except msgspec.ValidationError as error:
            # msgspec's message names the key last, as `key` or as `$.table.key`.
            quoted = str(error).split("`")[1::2]
            key = quoted[0] if "unknown field" in str(error) else quoted[-1].rpartition(".")[2]
            self.refuse(path, str(error), near=key.partition("[")[0])
        except UnicodeDecodeError as error:
            refuse_encoding(self.folder / path, error)
        except ValueError as error:
            line = (
                int(at[1])
                if (at := re.search(r"at line (\d+)", str(error)))
                else content.count(b"\n")
            )
            raise CourseError(f"{self.folder / path}:{line}: {error}") from error

    def check_known(self, path: str, names: Iterable[str], known: Iterable[str]) -> None:
        for name in sorted(set(names) - set(known)):
            quoted = f'"{name}"'
            near = quoted if quoted.encode() in self.files[path] else name
            self.refuse(path, f"there is no {name}", near=near)

    def refuse(self, path: str, problem: str, near: str = "") -> NoReturn:
        lines = self.files.get(path, b"").splitlines()
        line = next((n for n, text in enumerate(lines, 1) if near.encode() in text), 1)
        raise CourseError(f"{self.folder / path}:{line}: {problem}")


def refuse_encoding(path: Path, error: UnicodeDecodeError) -> NoReturn:
    line = error.object.count(b"\n", 0, error.start) + 1
    raise CourseError(f"{path}:{line}: save it as UTF-8") from error


def encoding_of(source: bytes) -> str:
    return tokenize.detect_encoding(io.BytesIO(source).readline)[0]
