"""The layout of a container's scratch folder.

work/      the working folder, with the temporary files; the bridge keeps both sides' alike
sources/   the student's file, for a catalog to read
suites/    test files. The course's side keeps them from task to task, and so compiles them once

The working folder and the suite's have links to the data files.
"""

import contextlib
import importlib.util
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType

import msgspec

from ..protocol.messages import PUBLIC_FOLDER, Task
from . import data

WORK = "work"
_SUITES = "suites"


@dataclass(frozen=True)
class Folders:
    root: Path
    digest: str = "none"
    data_files: set[str] = field(default_factory=set)
    """What of the working folder is data, which neither side may change for the other."""

    @property
    def working(self) -> Path:
        return self.root / WORK

    @property
    def sources(self) -> Path:
        return self.root / "sources"

    @property
    def lib_bytecode(self) -> Path:
        return self.root / _SUITES / "lib_bytecode"

    @property
    def suite(self) -> str:
        """With a slash. Its name is an identifier, since pytest may import it as a package."""
        return f"{self.root}/{_SUITES}/suite_{self.digest}/"

    def hide_suites(self) -> None:
        """A test may open a path that the solution returns. That must not lead to a catalog."""
        os.chmod(self.root / _SUITES, 0o300)

    def line_in_suite(self, innermost_first: Iterable[tuple[FrameType, int]]) -> int:
        """The innermost line of a test file among these frames. 0 if there is none."""
        files = ((frame.f_code.co_filename, line) for frame, line in innermost_first)
        ours = ((file.rpartition("/")[2], n) for file, n in files if file.startswith(self.suite))
        return next((n for name, n in ours if name.startswith("test") or "_test." in name), 0)

    def place(self, name: str, code: bytes) -> None:
        """Put a source file where plain pytest would have it: beside the tests, and at hand."""
        for path in (self.working / name, Path(self.suite, name)):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            path.write_bytes(code)


def prepare_scratch(task: Task) -> Folders:
    """Remove what earlier tasks left, write the suite, and enter the working folder."""
    with contextlib.suppress(FileNotFoundError):
        os.chmod(_SUITES, 0o700)
    for entry in Path().iterdir():
        if entry.is_symlink() or not entry.is_dir():
            entry.unlink()
        elif not (task.trusted and entry.name == _SUITES):
            shutil.rmtree(entry)
    files = task.suite.files if task.suite else {}
    folders = Folders(Path.cwd(), importlib.util.source_hash(msgspec.msgpack.encode(files)).hex())
    _write_suite(Path(folders.suite), files)
    folders.working.mkdir()
    os.chdir(folders.working)
    tempfile.tempdir = str(folders.working)
    os.environ.update(dict.fromkeys(("HOME", "TMPDIR", "TMP"), tempfile.tempdir))
    if task.on_disk:
        _prepare_for_programs(folders)
        for name, source in task.sources.items():
            folders.place(path_on_disk(name, source.path), source.code)
    folders.data_files.update(data.link_into(folders.working))
    # Without a suite, this is where a path beside the catalog leads once its secret is blanked out.
    blanked = Folders(folders.root, "_" * len(folders.digest))
    data.link_into(Path(folders.suite if task.suite else blanked.suite))
    sys.dont_write_bytecode = not task.trusted
    return folders


def _prepare_for_programs(folders: Folders) -> None:
    """Without a container, Python is reached through descriptors that a new program lacks."""
    paths = [str(folders.working), *os.environ["PYTHONPATH"].split(":")]
    if home := os.environ.get("PYTHONHOME"):
        os.environ["PYTHONHOME"] = os.path.realpath(home)
        paths[-1] = os.path.dirname(os.path.realpath(f"{paths[-1]}/numpy"))
    os.environ["PYTHONPATH"] = ":".join(paths)


def path_on_disk(module: str, path: str) -> str:
    if path.startswith(PUBLIC_FOLDER):
        return path
    return module.replace(".", "/") + ("/__init__.py" if path.endswith("__init__.py") else ".py")


def _write_suite(folder: Path, files: dict[str, bytes]) -> None:
    """A folder that is there already loses what an earlier task added to it."""
    folder.mkdir(parents=True, exist_ok=True)
    missing = set(files)
    for parent, inner, names in os.walk(folder):
        inner[:] = [name for name in inner if name != "__pycache__"]
        links = [name for name in inner if os.path.islink(f"{parent}/{name}")]
        for path in (Path(parent, name) for name in (*names, *links)):
            if (name := str(path.relative_to(folder))) in files:
                missing.remove(name)
            else:
                path.unlink()
    for name in missing:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(files[name])
