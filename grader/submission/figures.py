"""The images and PDFs among a student's files, told by their bytes. Only headers are read."""

import struct
from dataclasses import dataclass

from grader.submission.file_names import is_code
from grader.submission.uploads import File

MAX_FIGURES_SHOWN = 20
MAX_PIXELS = 50 * 10**6
"""A small file can unpack to more than the reader's browser can hold."""
PDF = "application/pdf"

_FIGURE_SUFFIXES = {".png", ".jpg", ".jpeg", ".gif", ".pdf"}
_OTHER_SUFFIXES = {".svg", ".html", ".htm", ".webp", ".tif", ".tiff", ".bmp", ".heic", ".eps"}
_JPEG_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_MAX_JPEG_SEGMENTS = 500


@dataclass(frozen=True)
class Figure:
    media_type: str = ""
    """Empty if it is only offered as a download."""
    why_not: str = ""


def figure_in(file: File) -> Figure | None:
    """None if neither its bytes nor its name are those of something to look at."""
    if is_code(file.name):
        return None
    if file.content.startswith(b"%PDF-"):
        return Figure(PDF)
    media_type, width, height = _image(file.content)
    if width * height > MAX_PIXELS:
        return Figure(why_not=f"It has more than {MAX_PIXELS // 10**6} million pixels.")
    if width * height:
        return Figure(media_type)
    suffix = file.path.suffix.lower()
    if suffix in _FIGURE_SUFFIXES:
        return Figure(why_not=f"It is damaged, or is no {suffix[1:].upper()} file.")
    if suffix in _OTHER_SUFFIXES:
        return Figure(why_not="Only PNG, JPEG, GIF and PDF files are shown here.")
    return None


def _image(content: bytes) -> tuple[str, int, int]:
    try:
        if content.startswith(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"):
            width, height = struct.unpack_from(">II", content, 16)
            return "image/png", width, height
        if content.startswith((b"GIF87a", b"GIF89a")):
            width, height = struct.unpack_from("<HH", content, 6)
            return "image/gif", width, height
        if content.startswith(b"\xff\xd8\xff"):
            return "image/jpeg", *_jpeg_size(content)
    except struct.error:
        pass
    return "", 0, 0


def _jpeg_size(content: bytes) -> tuple[int, int]:
    at = 2
    for _ in range(_MAX_JPEG_SEGMENTS):
        lead, marker, length = struct.unpack_from(">BBH", content, at)
        if lead != 0xFF:
            break
        if marker in _JPEG_FRAMES:
            height, width = struct.unpack_from(">HH", content, at + 5)
            return width, height
        at += 1 if marker == 0xFF else 2 + length
    return 0, 0
