"""A module's data files. They lie in one read-only folder, and a task's folders get links."""

import itertools
import os
import sys
from collections.abc import Iterator
from pathlib import Path

folder = ""
"""Empty if there are none."""

# With more, a folder is one link, and nothing can be written into it.
_LINKED_ONE_BY_ONE = 200


def link_into(place: Path) -> set[str]:
    """Returns the paths under `place` that are data now. What is there already stays."""
    if not folder:
        return set()
    is_small = not any(itertools.islice(Path(folder).rglob("*"), _LINKED_ONE_BY_ONE, None))

    def link(inner: str) -> Iterator[str]:
        for entry in os.scandir(f"{folder}/{inner}"):
            yield (name := inner + entry.name)
            if entry.is_dir() and (is_small or (place / name).is_dir()):
                (place / name).mkdir(exist_ok=True)
                yield from link(f"{name}/")
            elif not (place / name).exists():
                (place / name).symlink_to(entry.path)

    place.mkdir(parents=True, exist_ok=True)
    return set(link(""))


def name_of(path: object) -> str:
    """The name of the data file that a path leads to. Empty if it leads to none."""
    if not isinstance(path, str | bytes | os.PathLike):
        return ""
    real = os.path.realpath(os.fsdecode(path))
    return real.removeprefix(f"{folder}/") if real.startswith(f"{folder}/") else ""


def is_called_by(files: set[str]) -> bool:
    frame = sys._getframe()
    while frame.f_back and frame.f_code.co_filename not in files:
        frame = frame.f_back
    return frame.f_code.co_filename in files
