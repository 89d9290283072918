"""Writes a course's files."""

import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from grader.course.files import is_pointer, read_course

_DATA_FILES_NAMED = 10


def write_course(
    folder: Path, files: dict[str, bytes], origins: Mapping[str, Path]
) -> Iterator[str]:
    """Gives a line for what changes. `origins` says where new data files are now."""
    before = read_course(folder)
    changed = [name for name in files if files[name] != before.get(name)]
    # Until its manifest is there, a module that is half written is no part of the course.
    for name in sorted(changed, key=lambda name: name.endswith("/module.toml")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if is_pointer(name):
            shutil.copyfile(origins[name], folder / name)
        else:
            (folder / name).write_bytes(files[name])
    is_many = len(origins) > _DATA_FILES_NAMED
    yield from (f"Wrote {folder / name}" for name in changed if not (is_many and name in origins))
    if is_many:
        yield f"Copied {len(origins):,} data files"
    for name in sorted(before.keys() - files.keys()):
        (folder / name).unlink()
        yield f"Removed {folder / name}"
