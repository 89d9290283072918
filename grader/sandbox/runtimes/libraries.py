"""The interpreter and the libraries that a container gets from the host."""

import functools
import importlib.util
import sys
from pathlib import Path

from grader.errors import RuntimeUnavailableError

# Each distribution with its top-level entries. Naming them is much quicker than reading metadata.
DISTRIBUTIONS = {
    "numpy": ("numpy", "numpy.libs"),
    "msgspec": ("msgspec",),
    "pytest": ("pytest", "_pytest", "py.py"),
    "pluggy": ("pluggy",),
    "iniconfig": ("iniconfig",),
    "packaging": ("packaging",),
    "pygments": ("pygments",),
}


def interpreter() -> Path:
    """The real program behind a virtual environment's `python`."""
    return Path(getattr(sys, "_base_executable", sys.executable)).resolve()


@functools.cache
def library_entries() -> list[Path]:
    entries = []
    for package, names in DISTRIBUTIONS.items():
        spec = importlib.util.find_spec(package)
        if spec is None or spec.origin is None:
            raise RuntimeUnavailableError(f"{package} is not installed for {sys.executable}.")
        site_packages = Path(spec.origin).parent.parent
        entries += [site_packages / name for name in names if (site_packages / name).exists()]
    return entries
