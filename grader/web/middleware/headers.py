"""Adds the security headers to every answer."""

import re

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_POLICY = (
    "default-src 'none'; style-src 'self'{inline}; script-src 'self'{inline}; "
    "img-src 'self' data:; connect-src 'self'; frame-src 'self'; form-action {forms}; "
    "base-uri 'none'; frame-ancestors {framers}"
)
# A learning system shows these in a frame, from an origin that it has not told us. They use no
# session, so a frame gains nothing.
_FRAMED = re.compile(r"/lti/(login|launch|register/[^/]+)")
# These post to a learning system, which may redirect the form anywhere.
_POSTS_ELSEWHERE = re.compile(r"/lti/(login|setup/[^/]+/modules)")


def _policy_for(path: str) -> str:
    return _POLICY.format(
        # Swagger UI starts from an inline script.
        inline=" 'unsafe-inline'" if path == "/docs" else "",
        forms="*" if _POSTS_ELSEWHERE.fullmatch(path) else "'self'",
        framers="*" if _FRAMED.fullmatch(path) else "'none'",
    )


class SecurityHeaders:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.setdefault("Content-Security-Policy", _policy_for(scope["path"]))
                headers["X-Content-Type-Options"] = "nosniff"
                headers["Referrer-Policy"] = "same-origin"
                if not scope["path"].startswith("/static"):
                    headers["Cache-Control"] = "no-store"
            await send(message)

        await self._app(scope, receive, send_with_headers)
