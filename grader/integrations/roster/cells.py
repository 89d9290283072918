"""What a cell holds, once the wrappings of spreadsheets and mail programs are off."""

import re
import unicodedata

_NOTHING = "na none null nil nan tbd tba unknown missing pending noemail value ref".split()
_ADDRESS = re.compile(r"[^\s@,;|<>]+@[^\s@,;|<>]+")


def tidy(cell: str) -> str:
    text = unicodedata.normalize("NFC", " ".join(cell.split())).strip("\0\u200b\ufeff ")
    # Excel's ="007" protects leading zeros.
    return text[2:-1] if text.startswith('="') and text.endswith('"') else text


def identifier(cell: str) -> str:
    """Without Brightspace's # and Excel's '. Empty for what is typed in place of nothing."""
    # pandas writes a column of whole numbers as 12.0 if one of them is missing.
    text = re.sub(r"^(\d+)\.0$", r"\1", _visible(cell).lstrip("#'"))
    return "" if re.sub(r"[\W_]", "", text).lower() in ("", *_NOTHING) else text


def is_rounded(text: str) -> bool:
    """As a spreadsheet writes a long id: 1.23457E+11."""
    return bool(re.fullmatch(r"\d([.,]\d+)?[Ee]\+\d+", text))


def address(cell: str) -> str:
    """`a@b.c` from `Anna <a@b.c>`, `mailto:a@b.c` and `a@b.c;`."""
    text = _visible(cell).strip(" ;,")
    before, bracket, inside = text.partition("<")
    if bracket and inside.endswith(">") and before.strip(" '\"").partition("@")[2] in inside:
        text = inside[:-1].strip()
    if text[:1] == text[-1:] == "'":
        text = text[1:-1]
    return re.sub("(?i)^(mailto:|#)", "", text)


def holds_address(cell: str) -> bool:
    return "@" in cell and len(cell) < 500 and bool(_ADDRESS.fullmatch(address(cell)))


def _visible(text: str) -> str:
    return text if text.isascii() else "".join(c for c in text if unicodedata.category(c) != "Cf")
