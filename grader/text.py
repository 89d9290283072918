"""Makes untrusted text safe to store and show. This file is also sent into containers."""

import re

MAX_TEXT_CHARS = 4000

_CUT = "\n[... cut ...]\n"
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def shorten(text: str, limit: int = MAX_TEXT_CHARS) -> str:
    """Cut the middle out. Shortening again after an append keeps the true start and end."""
    if len(text) <= limit:
        return text
    half = (limit - len(_CUT)) // 2
    return text[:half] + _CUT + text[-half:]


def clean(text: str, limit: int = MAX_TEXT_CHARS) -> str:
    """Shorten the text, and replace its control characters and lone surrogates."""
    return _UNPRINTABLE.sub("\ufffd", shorten(text, limit).replace("\r\n", "\n"))
