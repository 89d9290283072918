"""The guest's code, as it travels to a container's boot program."""

import base64
import functools
import importlib.util
import marshal
import sys
import zlib
from importlib.machinery import SourceFileLoader
from pathlib import Path


@functools.cache
def packed(folder: Path) -> str:
    """With their bytecode, as unchecked .pyc files (PEP 552), which other Pythons ignore."""
    files = {}
    header = importlib.util.MAGIC_NUMBER + b"\1".ljust(12, b"\0")
    for path in folder.glob("*.py"):
        code = marshal.dumps(SourceFileLoader(path.stem, str(path)).get_code(path.stem))
        files[path.name] = path.read_bytes()
        files[f"__pycache__/{path.stem}.{sys.implementation.cache_tag}.pyc"] = header + code
    return base64.b64encode(zlib.compress(marshal.dumps(files), 1)).decode()
