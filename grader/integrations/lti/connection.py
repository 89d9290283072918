"""Requests to a platform, with the limits and the errors that the library leaves to us."""

import re
import time
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests
from pydantic import ValidationError
from pylti1p3.registration import Registration
from pylti1p3.service_connector import ServiceConnector

from grader.errors import ServerError, UsageError
from grader.integrations.addresses import is_secure
from grader.text import clean

TIMEOUT_SECONDS = 15
MAX_BYTES = 32 * 2**20
MAX_PAGES = 2000
_LONGEST_WAIT = 3600
_LINK_PART = re.compile(r'<([^<>]*)>|;\s*([\w*-]+)\s*=\s*("[^"]*"|[^;,]*)')


class PlatformError(ServerError):
    def __init__(self, text: str, status: int | None = None, wait_seconds: int = 0) -> None:
        """`status` is None if there was no answer."""
        super().__init__(text)
        self.status, self.wait = status, timedelta(seconds=min(wait_seconds, _LONGEST_WAIT))


class TokenError(PlatformError):
    """The platform gives no access token, so no service can be used."""


def check_url(url: str) -> str:
    if not is_secure(url):
        raise UsageError(f"{url[:200]!r} is not an https URL.")
    return url


def next_in(link_header: str) -> str:
    """Both libraries miss some forms of it, and a page that is missed would drop its people."""
    url = ""
    for target, name, value in _LINK_PART.findall(link_header):
        url = target or url
        if name.lower() == "rel" and "next" in value.strip("\"' ").lower().split():
            return url
    return ""


def what_is_wrong(error: ValidationError) -> str:
    first = error.errors()[0]
    return f"{' '.join(str(part).rpartition('/')[2] for part in first['loc'])}: {first['msg']}"


class Http(requests.Session):
    """It follows no redirect, and raises `PlatformError` for anything but success."""

    last: requests.Response

    def request(
        self, method: str | bytes, url: str | bytes, *_: Any, **options: Any
    ) -> requests.Response:
        options |= {"timeout": TIMEOUT_SECONDS, "allow_redirects": False, "stream": True}
        try:
            host = urlsplit(check_url(str(url))).netloc
        except UsageError as error:
            raise PlatformError(str(error), 400) from error
        try:
            with super().request(method, url, **options) as self.last:
                self.last._content = _read(self.last, host)
        except requests.RequestException as error:
            how = (
                "did not answer in time"
                if isinstance(error, requests.Timeout)
                else "cannot be reached"
            )
            if isinstance(error, requests.exceptions.SSLError):
                how = "has a certificate that cannot be verified"
            raise PlatformError(f"{host} {how}.") from error
        if (status := self.last.status_code) >= 300:
            said = " ".join(clean(self.last.content[:300].decode(errors="replace")).split())
            wait = self.last.headers.get("Retry-After", "")
            seconds = int(wait[:9]) if wait.isdecimal() else 0
            raise PlatformError(
                f"{host} answered {status}{': ' * bool(said)}{said}", status, seconds
            )
        return self.last


class Connector(ServiceConnector):
    """For one thread. It keeps its connections and its access tokens."""

    def __init__(self, registration: Registration) -> None:
        self.http = Http()
        super().__init__(registration, self.http)
        self._tokens: dict[str, tuple[str, float]] = {}

    def get_access_token(self, scopes: Sequence[str]) -> str:
        try:
            token = super().get_access_token(scopes)
        except PlatformError as error:
            text = f"The platform gives no access token: {error}" if error.status else str(error)
            raise TokenError(text, error.status, error.wait.seconds) from error
        except Exception as error:
            raise TokenError("The platform's answer holds no access token.", 200) from error
        return str(token)

    def make_service_request(self, *arguments: Any, **options: Any) -> Any:
        had_a_token = bool(self._tokens)
        try:
            return super().make_service_request(*arguments, **options)
        except requests.JSONDecodeError as error:
            if options.get("is_post") and b"<" not in self.http.last.content:
                return None  # What a platform answers to a score is its own affair.
            raise PlatformError(
                "The platform's answer is not JSON. Is it a sign-in page?", 200
            ) from error
        except PlatformError as error:
            if error.status != 401 or not had_a_token:
                raise
        self._tokens.clear()  # It may have been revoked before its time.
        return self.make_service_request(*arguments, **options)

    def pages(self, scope: str, url: str, accept: str) -> Iterator[Any]:
        origin, seen = urlsplit(url)[:2], set[str]()
        while url:
            if url in seen or len(seen) == MAX_PAGES:
                raise PlatformError("The platform's list of pages does not end.", 200)
            if urlsplit(url)[:2] != origin:
                raise PlatformError(
                    f"The platform's next page is on another site: {url[:200]}", 200
                )
            seen.add(url)
            body = self.make_service_request([scope], url, accept=accept)["body"]
            in_body = body.get("next") if isinstance(body, dict) else None
            following = next_in(self.http.last.headers.get("Link", "")) or in_body
            yield body
            url = urljoin(url, str(following)) if following else ""

    def _get_cached_access_token(self, scope_key: str) -> str | None:
        token, until = self._tokens.get(scope_key, ("", 0))
        return token if time.monotonic() < until else None

    def _cache_access_token(self, scope_key: str, access_token: str, expires_in: float) -> None:
        self._tokens[scope_key] = access_token, time.monotonic() + 0.9 * float(expires_in or 300)


def _read(response: requests.Response, host: str) -> bytes:
    content, until = bytearray(), time.monotonic() + 4 * TIMEOUT_SECONDS
    for piece in response.iter_content(2**14):
        content += piece
        if len(content) > MAX_BYTES or time.monotonic() > until:
            raise PlatformError(f"The answer of {host} is too long, or too slow.", 200)
    return bytes(content)
