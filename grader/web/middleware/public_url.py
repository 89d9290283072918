"""Makes every request seem to have come to the public URL, whatever a proxy did to it.

Links, redirects, cookies and the origin check all follow from a request's scheme and host.
"""

from starlette.datastructures import URL, MutableHeaders
from starlette.types import ASGIApp, Receive, Scope, Send


class PublicUrl:
    def __init__(self, app: ASGIApp, url: str) -> None:
        self._app = app
        self._url = URL(url)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            scope["scheme"] = self._url.scheme
            MutableHeaders(scope=scope)["Host"] = self._url.netloc
        await self._app(scope, receive, send)
