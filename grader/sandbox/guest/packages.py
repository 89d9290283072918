"""The course's packages, by the names under which they are imported."""

import contextlib
import importlib
import os
import site
import sys
from collections.abc import Iterable, Mapping

from ..protocol.messages import SITE

shared: set[str] = set()
"""Those that both sides have."""
for_tests_alone: set[str] = set()
"""Those that this side has, and a solution's side lacks."""
folders: list[str] = []


def is_installed(module: str) -> bool:
    package = module.partition(".")[0]
    return package in shared or package in for_tests_alone


def is_on_both_sides(package: str) -> bool:
    return package in sys.stdlib_module_names or package == "numpy" or package in shared


def load(mounted: Mapping[str, str], preloaded: Iterable[str]) -> None:
    """In the warden, which has these folders on its path already."""
    for name, found in (("packages", shared), ("test_packages", for_tests_alone)):
        if name in mounted:
            folders.append(folder := f"{mounted[name]}/{SITE}")
            site.addsitedir(folder)  # For the packages that need their .pth file.
            entries = (each for each in os.scandir(folder) if each.name not in ("bin", "share"))
            stems = (e.name if e.is_dir() else e.name.partition(".")[0] for e in entries)
            found.update(stem for stem in stems if stem.isidentifier() and stem[:2] != "__")
    for_tests_alone.difference_update(shared, ["numpy"])
    for module in filter(is_installed, preloaded):
        # A task that needs it will meet the same error, and can report it.
        with contextlib.suppress(Exception):
            importlib.import_module(module)


def pytest_plugins() -> list[str]:
    if not folders:
        return []
    from importlib.metadata import distributions

    points = (point for each in distributions(path=folders) for point in each.entry_points)
    return sorted({point.name for point in points if point.group == "pytest11"})
