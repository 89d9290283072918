"""Takes in a request's whole body, within limits of size and time, before any route sees it.

So no route can wait for a client while it holds something that others need.
"""

import asyncio
from collections.abc import Callable, Mapping
from tempfile import SpooledTemporaryFile

from fastapi import HTTPException, Request, Response
from starlette.datastructures import UploadFile
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from grader.classroom.courses.zips import MAX_ZIP_BYTES
from grader.submission.uploads import MAX_LOOSE_BYTES, MAX_UPLOAD_BYTES
from grader.web.middleware import patience

_FRAMING_BYTES = 2**20
MAX_BODY_BYTES = MAX_UPLOAD_BYTES + _FRAMING_BYTES
# Decoding a URL-encoded field takes some 250 bytes for each escape, all at once.
_MAX_ESCAPES = 10**6
_PIECE_BYTES = 64 * 2**10
_TAKE_A_COURSE = (
    "/courses",
    "/dashboard/course/update",
    "/api/v1/courses",
    "/api/v1/course/update",
)

Refuse = Callable[[Request, int, str, Mapping[str, str] | None], Response]


class WholeBodies:
    def __init__(self, app: ASGIApp, refuse: Refuse) -> None:
        self._app = app
        self._refuse = refuse
        self._parsing = asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request = Request(scope, receive)
        with SpooledTemporaryFile(_PIECE_BYTES) as file:
            body = UploadFile(file)  # type: ignore[arg-type]
            try:
                size = await _take_in(request, body)
            except ClientDisconnect:
                return
            except HTTPException as error:
                refusal = self._refuse(request, error.status_code, error.detail, error.headers)
                await refusal(scope, receive, send)
                return
            await self._app(scope, self._replay(body, size, receive), send)

    def _replay(self, body: UploadFile, size: int, receive: Receive) -> Receive:
        left, more = size, True

        async def next_piece() -> Message:
            nonlocal left, more
            if not more:
                return await receive()
            piece = await body.read(_PIECE_BYTES)
            left -= len(piece)
            if not (more := left > 0):
                body.file.close()
            if size > _PIECE_BYTES:
                await self._pace()
            return {"type": "http.request", "body": piece, "more_body": more}

        return next_piece

    async def _pace(self) -> None:
        """Bodies are parsed in the event loop, so all large ones together get half of its time."""
        await self._parsing.acquire()
        loop = asyncio.get_running_loop()
        began = loop.time()
        # This runs once the caller has parsed its piece, and has let go of the loop.
        loop.call_soon(lambda: loop.call_later(loop.time() - began, self._parsing.release))


async def _take_in(request: Request, body: UploadFile) -> int:
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    limit_bytes = _limit_of(request.url.path) if kind == "multipart/form-data" else MAX_LOOSE_BYTES
    _check_size(int(request.headers.get("content-length", 0)), limit_bytes)
    loop = asyncio.get_running_loop()
    began, size, escapes = loop.time(), 0, 0
    try:
        async with asyncio.timeout(patience.SILENT_SECONDS) as limit:
            async for piece in request.stream():
                size += len(piece)
                if kind == "application/x-www-form-urlencoded":
                    escapes += piece.count(b"%")
                _check_size(size, limit_bytes, escapes)
                await body.write(piece)
                too_slow = began + patience.seconds_for(size)
                limit.reschedule(min(too_slow, loop.time() + patience.SILENT_SECONDS))
        await body.seek(0)
    except TimeoutError as error:
        detail = (
            f"The request stopped for {patience.SILENT_SECONDS:g} s, or came at less than "
            f"{patience.SLOWEST_BYTES_PER_SECOND >> 10} KiB a second. Send it again."
        )
        raise HTTPException(408, detail, {"Connection": "close"}) from error
    except OSError as error:
        detail = f"The server cannot hold this upload just now: {error.strerror}. Try again."
        raise HTTPException(503, detail, {"Retry-After": "5"}) from error
    return size


def _limit_of(path: str) -> int:
    if path in _TAKE_A_COURSE:
        return MAX_ZIP_BYTES
    return MAX_UPLOAD_BYTES if path.endswith("/submissions") else MAX_LOOSE_BYTES


def _check_size(size: int, limit: int, escapes: int = 0) -> None:
    if size > limit + _FRAMING_BYTES:
        raise HTTPException(413, f"The upload is larger than {limit >> 20} MiB.")
    if escapes > _MAX_ESCAPES:
        detail = f"The form has over {_MAX_ESCAPES:,} %-escapes. Send it as multipart/form-data."
        raise HTTPException(413, detail)
