"""The layout of a container's scratch folder, which is its working folder."""

import importlib.util
import shutil
import sys
from pathlib import Path

import msgspec

from ..protocol.messages import Task

# The course's side keeps this folder from task to task, so that it compiles a catalog only once.
_SUITES = Path("suites")
LIB_BYTECODE = _SUITES / "lib_bytecode"


def prepare_scratch(task: Task) -> str:
    """Remove what earlier tasks left, and write the suite. Returns its folder, with a slash."""
    for entry in Path().iterdir():
        if entry.is_symlink() or not entry.is_dir():
            entry.unlink()
        elif not (task.trusted and entry == _SUITES):
            shutil.rmtree(entry)
    files = task.suite.files if task.suite else {}
    digest = importlib.util.source_hash(msgspec.msgpack.encode(files)).hex()
    # The folder's name is an identifier, since pytest may import the suite as a package.
    folder = _SUITES.absolute() / f"suite_{digest}"
    if not folder.exists():
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
    sys.dont_write_bytecode = not task.trusted
    return f"{folder}/"
