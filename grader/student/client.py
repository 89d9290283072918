"""Requests to a server's API, tried again while it is restarting or busy."""

import ssl
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import httpx
import msgspec

from grader.errors import LimitError, ServerError
from grader.student.login import Login
from grader.text import clean

T = TypeVar("T")

WAIT_SECONDS = 25
"""The length of one long poll. Proxies commonly give up after 30 or 60."""

_PAUSES = (0.5, 1, 2, 4, 8)
_MAX_PAUSE_SECONDS = 60
_TEMPORARY_STATUSES = (429, 502, 503, 504)


class _Problem(msgspec.Struct):
    detail: str


class Client:
    def __init__(self, login: Login, say: Callable[[str], None]) -> None:
        self.url = login.url
        self._say = say
        self._answered = False
        self._http = httpx.Client(
            headers={"Authorization": f"Bearer {login.token}"},
            timeout=httpx.Timeout(WAIT_SECONDS + 30, connect=10),
            # The system's certificates, which may include a campus's own.
            verify=ssl.create_default_context(),
        )

    def close(self) -> None:
        self._http.close()

    def document(self, kind: type[T], path: str, method: str = "GET", **options: Any) -> T:
        try:
            return msgspec.json.decode(self.content(path, method, **options), type=kind)
        except msgspec.DecodeError as error:
            raise ServerError(f"{self.url} does not answer like a grader: {error}") from error

    def pieces(self, path: str) -> Iterator[bytes]:
        try:
            with self._http.stream("GET", f"{self.url}/api/v1/{path}") as response:
                if not response.is_success:
                    response.read()
                    raise ServerError(self._explain(response))
                yield from response.iter_bytes()
        except httpx.TransportError as error:
            raise ServerError(f"Cannot reach {self.url}: {error}") from error

    def content(self, path: str, method: str = "GET", **options: Any) -> bytes:
        """A POST must carry an Idempotency-Key, since it may be sent twice."""
        for pause in (*_PAUSES, None):
            try:
                response = self._http.request(method, f"{self.url}/api/v1/{path}", **options)
            except (httpx.TransportError, httpx.InvalidURL) as error:
                trouble = f"Cannot reach {self.url}: {error}"
                if not self._answered:
                    break
            else:
                self._answered = True
                if response.is_success:
                    return response.content
                trouble = self._explain(response)
                if response.status_code == 413:
                    raise LimitError(trouble)
                asked = response.headers.get("Retry-After", "")
                pause = pause and (int(asked) if asked.isdecimal() else pause)
                if response.status_code not in _TEMPORARY_STATUSES:
                    break
            if pause is None or pause > _MAX_PAUSE_SECONDS:
                break
            self._say(f"{trouble} (trying again in {pause:g} s)")
            time.sleep(pause)
        raise ServerError(trouble)

    def _explain(self, response: httpx.Response) -> str:
        if response.status_code == 401:
            return f"{self.url} does not know this token. Make one on the site, under Account."
        if response.has_redirect_location:
            return f"{self.url} sends us on to {clean(response.headers['Location'], 200)}"
        try:
            return clean(msgspec.json.decode(response.content, type=_Problem).detail)
        except msgspec.DecodeError:
            return f"{self.url} answered {response.status_code}. Is it the grader's address?"
