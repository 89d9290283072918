"""The guest's code, packed for the boot program of a new container."""

import binascii
import contextlib
import functools
import glob
import hashlib
import importlib.util
import marshal
import os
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
    """It is kept where Python keeps the package's bytecode, since no container starts before it."""
    names = (n for each in PATTERNS for n in glob.glob(each, root_dir=package, recursive=True))
    sources = {name: (package / name).read_bytes() for name in sorted(names)}
    causes = (sources, Path(__file__).read_bytes(), str(package), sys.version, sys.flags.optimize)
    key = hashlib.sha256(marshal.dumps(causes, 2)).hexdigest()  # Later versions vary by refcount.
    kept = Path(importlib.util.cache_from_source(str(package / "guest.py"))).with_suffix(".bundle")
    with contextlib.suppress(OSError, ValueError):
        kept_key, bundle, end = kept.read_text("ascii").split("\n")
        if kept_key == end == key:
            return bundle
    bundle = _packed(package, sources)
    if not sys.dont_write_bytecode:
        _write_whole(kept, f"{key}\n{bundle}\n{key}")
    return bundle


def _packed(package: Path, sources: dict[str, bytes]) -> str:
    """Each file comes with an unchecked .pyc (PEP 552), which another Python version ignores."""
    files = dict(sources)
    header = importlib.util.MAGIC_NUMBER + b"\1".ljust(12, b"\0")
    for name in map(Path, sources):
        cached = name.parent / "__pycache__" / f"{name.stem}.{sys.implementation.cache_tag}.pyc"
        code = SourceFileLoader(name.stem, str(package / name)).get_code(name.stem)
        files[cached.as_posix()] = header + marshal.dumps(code)
    return binascii.b2a_base64(zlib.compress(marshal.dumps(files), 1), newline=False).decode()


def _write_whole(path: Path, text: str) -> None:
    unfinished = path.with_suffix(f".{os.urandom(4).hex()}")
    with contextlib.suppress(OSError):
        try:
            unfinished.write_text(text)
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)
