"""File names as browsers, editors and learning systems leave them."""

import re

_PYTHON = re.compile(r"(\.py)+( ?\(\d+\))?(\.txt)?$", re.IGNORECASE)
_COPY = re.compile(r"^copy of |( ?\(\d+\)|[-_ ]\d+|( -)? copy)+$")


def is_python(name: str) -> bool:
    return _PYTHON.search(name) is not None


def stem(name: str) -> str:
    """`qr` for `QR.py`, `qr (1).py`, `qr-2.py`, `qr.py.txt` and `qr.ipynb`."""
    return _COPY.sub("", name[-100:].lower().partition(".")[0].strip())


def stands_for(name: str, expected: str) -> bool:
    wanted = expected.lower().removesuffix(".py")
    return is_python(name) and wanted in (stem(name), name.lower().partition(".")[0])
