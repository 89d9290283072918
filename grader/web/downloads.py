"""Answers that a browser saves as a file."""

from urllib.parse import quote

from fastapi import Response


class Download(Response):
    """An attachment, which a browser never shows in place, whatever it holds."""

    media_type = "application/octet-stream"

    def __init__(
        self, content: bytes | str, name: str = "download", status_code: int = 200
    ) -> None:
        name = quote(name.rpartition("/")[2][-100:], safe="")
        super().__init__(
            content, status_code, {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
        )


class CsvDownload(Download):
    media_type = "text/csv"
