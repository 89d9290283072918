"""Limits the size of every request, and adds the security headers to every answer."""

from fastapi import HTTPException, Request
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from grader.submission.uploads import MAX_UPLOAD_BYTES

_MAX_BODY_BYTES = MAX_UPLOAD_BYTES + 2**20  # Room for the multipart framing.

_POLICY = (
    "default-src 'none'; style-src 'self'{0}; script-src 'self'{0}; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


class BodyLimitAndHeaders:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        declared = int(Request(scope).headers.get("content-length", 0))
        received = 0

        # Starlette's own limit answers in plain text, where the API promises problem documents.
        async def receive_within_limit() -> Message:
            nonlocal received
            if declared <= _MAX_BODY_BYTES:
                message = await receive()
                received += len(message.get("body", b""))
                if received <= _MAX_BODY_BYTES:
                    return message
            raise HTTPException(413, f"The upload is larger than {MAX_UPLOAD_BYTES >> 20} MiB.")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                # Swagger UI starts from an inline script.
                inline = " 'unsafe-inline'" if scope["path"] == "/docs" else ""
                headers["Content-Security-Policy"] = _POLICY.format(inline)
                headers["X-Content-Type-Options"] = "nosniff"
                headers["Referrer-Policy"] = "same-origin"
                if not scope["path"].startswith("/static"):
                    headers["Cache-Control"] = "no-store"
            await send(message)

        await self._app(scope, receive_within_limit, send_with_headers)
