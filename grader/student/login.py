"""Which server to talk to, and with what token."""

import os
from pathlib import Path

import msgspec
import platformdirs

from grader.errors import UsageError


class Login(msgspec.Struct, frozen=True):
    url: str
    token: str

    @classmethod
    def as_typed(cls, url: str, token: str) -> "Login":
        url, token = url.strip().rstrip("/"), token.strip()
        if not url.startswith(("http://", "https://")):
            raise UsageError(f"{url[:80]!r} is no address of a server. Start it with https://")
        if not (token and token.isascii() and token.isprintable()):
            raise UsageError("That is no API token. Make one on the site, under Account.")
        return cls(url, token)


def current() -> Login:
    """GRADER_URL and GRADER_TOKEN go before what was saved. A saved token goes to no other URL."""
    url, token = os.environ.get("GRADER_URL", ""), os.environ.get("GRADER_TOKEN", "")
    try:
        saved = msgspec.json.decode(_path().read_bytes(), type=Login)
    except (OSError, msgspec.DecodeError):
        saved = Login("", "")
    url = url or saved.url
    token = token or (saved.token if url.rstrip("/") == saved.url else "")
    if not (url and token):
        raise UsageError("Run `ol login URL` first, or set GRADER_URL and GRADER_TOKEN.")
    return Login.as_typed(url, token)


def exists() -> bool:
    return bool(os.environ.get("GRADER_URL")) or _path().exists()


def save(login: Login) -> None:
    _path().parent.mkdir(parents=True, exist_ok=True)
    _path().touch(0o600)
    _path().write_bytes(msgspec.json.encode(login))


def _path() -> Path:
    return platformdirs.user_config_path("mutation-grader") / "login.json"
