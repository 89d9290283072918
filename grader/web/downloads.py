"""Answers that are a file, for a browser to save or to show."""

import mimetypes
from collections.abc import Iterable, Iterator
from typing import IO
from urllib.parse import quote

from fastapi import Response
from fastapi.responses import StreamingResponse

_PIECE_BYTES = 2**18


class Download(Response):
    """An attachment, which a browser never shows in place, whatever it holds."""

    media_type = "application/octet-stream"

    def __init__(
        self, content: bytes | str, name: str = "download", status_code: int = 200
    ) -> None:
        super().__init__(content, status_code, _as_attachment(name))


class CsvDownload(Download):
    media_type = "text/csv"


def streamed(pieces: Iterable[bytes], name: str) -> StreamingResponse:
    """An image has its own type, so that a brief can show it. No script runs in an `img`."""
    kind = mimetypes.guess_type(name)[0] or ""
    media_type = kind if kind.startswith("image/") else Download.media_type
    return StreamingResponse(pieces, headers=_as_attachment(name), media_type=media_type)


def from_file(file: IO[bytes], name: str) -> StreamingResponse:
    """For a file that has just been written. It is closed once it has been sent."""

    def pieces() -> Iterator[bytes]:
        with file:
            file.seek(0)
            while piece := file.read(_PIECE_BYTES):
                yield piece

    response = streamed(pieces(), name)
    response.headers["Content-Length"] = str(file.tell())
    return response


def in_place(content: bytes, media_type: str, stem: str) -> Response:
    """An image or a PDF, whose bytes have been checked, and which only our own pages may frame."""
    # A PDF goes to the browser's own viewer, which a sandbox could only keep from starting.
    sandbox = "; sandbox" if media_type.startswith("image/") else ""
    headers = {
        "Content-Disposition": f"inline; filename={stem}.{media_type.partition('/')[2]}",
        "Content-Security-Policy": f"default-src 'none'; frame-ancestors 'self'{sandbox}",
    }
    return Response(content, headers=headers, media_type=media_type)


def _as_attachment(name: str) -> dict[str, str]:
    name = quote(name.rpartition("/")[2][-100:], safe="")
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
