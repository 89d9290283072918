"""The guest's code, packed for the boot program of a new container."""

import base64
import functools
import importlib.util
import marshal
import sys
import zlib
from importlib.machinery import SourceFileLoader
from pathlib import Path

PACKAGE = Path(__file__).parents[2]
PATTERNS = (
    "__init__.py",
    "text.py",
    "sandbox/__init__.py",
    "sandbox/protocol/*.py",
    "sandbox/guest/**/*.py",
)


@functools.cache
def guest_bundle(package: Path = PACKAGE) -> str:
    """Each file comes with an unchecked .pyc (PEP 552), which another Python version ignores."""
    files: dict[str, bytes] = {}
    header = importlib.util.MAGIC_NUMBER + b"\1".ljust(12, b"\0")
    for path in (path for pattern in PATTERNS for path in package.glob(pattern)):
        name = path.relative_to(package)
        cached = name.parent / "__pycache__" / f"{path.stem}.{sys.implementation.cache_tag}.pyc"
        code = marshal.dumps(SourceFileLoader(path.stem, str(path)).get_code(path.stem))
        files |= {name.as_posix(): path.read_bytes(), cached.as_posix(): header + code}
    return base64.b64encode(zlib.compress(marshal.dumps(files), 1)).decode()
