"""Makes untrusted text safe to store and show. This file is also sent into containers."""

import io
import re
import tokenize

MAX_TEXT_CHARS = 4000

CUT = "\n[... cut ...]\n"
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def shorten(text: str, limit: int = MAX_TEXT_CHARS) -> str:
    """Cut the middle out. Shortening again after an append keeps the true start and end."""
    if len(text) <= limit:
        return text
    half = (limit - len(CUT)) // 2
    return text[:half] + CUT + text[-half:]


def clean(text: str, limit: int = MAX_TEXT_CHARS) -> str:
    """Shorten the text, and replace its control characters and lone surrogates."""
    return _UNPRINTABLE.sub("\ufffd", shorten(text, limit).replace("\r\n", "\n"))


def source_text(code: bytes) -> str:
    """Python source as text. Python lets a comment hold any bytes, so bad ones are replaced."""
    head = (line.decode(errors="replace").encode() for line in code.splitlines(True)[:2])
    encoding, _ = tokenize.detect_encoding(head.__next__)
    return io.TextIOWrapper(io.BytesIO(code), encoding, errors="replace").read()
