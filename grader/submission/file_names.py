"""File names as browsers, editors and learning systems leave them."""

import re

_PYTHON = re.compile(r"\.py( ?\(\d{1,9}\))?(\.txt)?$", re.IGNORECASE)
_NOTEBOOK = re.compile(r"\.ipynb( ?\(\d{1,9}\))?(\.txt|\.json)?$", re.IGNORECASE)
# Canvas numbers the first few uploads of one name, and gives later ones a UUID.
_UUID = r"-[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}"
_COPY = rf"({_UUID}| ?\(\d+\)|[-_ ]\d+|( -)? copy)"
_RENAMED = re.compile(rf"(copy of )?(?P<name>\w+)((?!_){_COPY})*", re.IGNORECASE)
_LONGEST_NAME = 255


def is_python(name: str) -> bool:
    return _PYTHON.search(name[-30:]) is not None


def is_notebook(name: str) -> bool:
    return _NOTEBOOK.search(name[-30:]) is not None


def is_code(name: str) -> bool:
    return is_python(name) or is_notebook(name)


def is_named_like(name: str, expected: str) -> bool:
    """True of `QR.py`, `qr (1).py`, `qr-2.py`, `qr.py.txt` and `qr.ipynb`, for `qr.py`."""
    stem, wanted = _stem(name).lower().removeprefix("copy of "), _stem(expected).lower()
    return stem.startswith(wanted) and bool(re.fullmatch(f"{_COPY}*", stem[len(wanted) :]))


def stands_for(name: str, expected: str) -> bool:
    return is_python(name) and is_named_like(name, expected)


def is_notebook_for(name: str, expected: str) -> bool:
    return is_notebook(name) and is_named_like(name, expected)


def import_name(name: str) -> str:
    """`util`, for `util.py`, `util-1.py` and `util (2).py`. Empty if it cannot be imported."""
    renamed = is_python(name) and _RENAMED.fullmatch(_stem(name))
    return renamed["name"] if renamed else ""


def _stem(name: str) -> str:
    return name[:_LONGEST_NAME].partition(".")[0].strip()
