"""Text from code that may print without end, made safe to store and show."""

import re

MAX_TEXT_CHARS = 4000

_CUT = "\n[... cut ...]\n"
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def shorten(text: str, limit: int = MAX_TEXT_CHARS) -> str:
    """Keep both ends. Shortening again after an append keeps the true start and the true end."""
    if len(text) <= limit:
        return text
    half = (limit - len(_CUT)) // 2
    return text[:half] + _CUT + text[-half:]


def named(error: BaseException, text: str) -> str:
    return f"{type(error).__name__}: {text}".removesuffix(": ")


def clean(text: str, limit: int = MAX_TEXT_CHARS) -> str:
    return _UNPRINTABLE.sub("\ufffd", shorten(text, limit).replace("\r\n", "\n"))
