"""The encodings in which a roster is read."""

import codecs
import math

import charset_normalizer

from grader.errors import UsageError

ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Windows-1252, Western European",
    "cp1250": "Windows-1250, Central European",
    "cp1251": "Windows-1251, Cyrillic",
    "cp1253": "Windows-1253, Greek",
    "cp1254": "Windows-1254, Turkish",
    "cp1255": "Windows-1255, Hebrew",
    "cp1256": "Windows-1256, Arabic",
    "cp1257": "Windows-1257, Baltic",
    "cp1258": "Windows-1258, Vietnamese",
    "cp874": "Windows-874, Thai",
    "cp932": "Windows-932, Japanese",
    "shift_jis": "Shift JIS, Japanese",
    "cp949": "Windows-949, Korean",
    "euc_kr": "EUC-KR, Korean",
    "gbk": "GBK, Simplified Chinese",
    "gb18030": "GB 18030, Simplified Chinese",
    "big5": "Big5, Traditional Chinese",
    "iso8859-1": "ISO 8859-1, Western European",
    "iso8859-2": "ISO 8859-2, Central European",
    "iso8859-15": "ISO 8859-15, Western European",
    "koi8-r": "KOI8-R, Cyrillic",
    "mac-roman": "Mac Roman",
    "cp850": "MS-DOS 850",
    "utf-16-le": "UTF-16, little-endian, unmarked",
    "utf-16-be": "UTF-16, big-endian, unmarked",
    "utf-32": "UTF-32",
}
USUAL = "cp1252"


def encoding_of(content: bytes, chosen: str) -> str:
    """Unicode shows in the bytes. Among the rest, a few names are too little to guess from."""
    try:
        if chosen and (chosen := codecs.lookup(chosen).name.removesuffix("-sig")) not in ENCODINGS:
            raise LookupError
    except (LookupError, ValueError) as error:
        known = ", ".join(ENCODINGS)
        raise UsageError(f"{chosen[:40]!r} is not one of the encodings {known}.") from error
    unicode = charset_normalizer.from_bytes(
        content, threshold=math.inf, cp_isolation=["utf_8", "utf_16", "utf_32"]
    ).best()
    found = codecs.lookup(unicode.encoding).name if unicode else USUAL
    return found if found == "utf-8" and b"\0" not in content else chosen or found
