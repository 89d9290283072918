"""Checks the signed token with which a platform launches us."""

import threading
import time
from collections import defaultdict
from typing import Any

import jwt
from pydantic import ValidationError
from pylti1p3.exception import LtiException, LtiKeyException
from pylti1p3.message_launch import MessageLaunch
from pylti1p3.registration import Registration

from grader.classroom.storage.tables import Platform
from grader.errors import ForbiddenError
from grader.integrations.lti.connection import Http, PlatformError, what_is_wrong
from grader.integrations.lti.messages import DEEP_LINKING, MESSAGE_TYPE, Launch

MAX_CHARS = 100_000
KEEP_KEYS_SECONDS = 600
# Anyone can send a token with an unknown key, and must not have us flood the platform.
ASK_AGAIN_SECONDS = 5

_PROBLEMS: dict[type, str] = {
    jwt.ExpiredSignatureError: "its token has expired",
    jwt.InvalidAudienceError: "its token is for another audience",
    jwt.InvalidIssuerError: "its token is from another issuer",
    jwt.InvalidSignatureError: "its token's signature is wrong",
}


class RefusedLaunchError(ForbiddenError):
    def __init__(self, reason: str, cure: str = "Open it again from your learning system.") -> None:
        super().__init__(f"This launch is refused: {reason}. {cure}")


class PlatformKeys:
    """A platform's public keys, fetched anew when they are old or lack the one that is wanted."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._keys: list[Any] = []
        self._fetched_at = self._asked_at = -float("inf")
        self._problem = ""

    def with_(self, url: str, key_id: object) -> Any:
        with self._lock:
            if not self._has(key_id) and time.monotonic() > self._asked_at + ASK_AGAIN_SECONDS:
                self._fetch(url)
            if self._problem and not self._has(key_id):
                raise PlatformError(f"The platform's keys cannot be fetched: {self._problem}")
            return {"keys": self._keys}

    def _has(self, key_id: object) -> bool:
        is_fresh = time.monotonic() < self._fetched_at + KEEP_KEYS_SECONDS
        return is_fresh and any(key.get("kid") == key_id for key in self._keys)

    def _fetch(self, url: str) -> None:
        try:
            with Http() as http:
                self._keys = [dict(key) for key in http.get(url).json()["keys"]]
            self._fetched_at, self._problem = time.monotonic(), ""
        except PlatformError as error:
            self._problem = str(error)
        except (ValueError, TypeError, KeyError):
            self._problem = f"{url} gives no key set."
        self._asked_at = time.monotonic()


_KEYS = defaultdict[str, PlatformKeys](PlatformKeys)


def verify(platform: Platform, token: str, nonce: str) -> Launch:
    """This may wait for the platform's keys."""
    try:
        claims = _Token(platform, token[:MAX_CHARS]).claims()
        launch = Launch.of(claims)
    except (LtiException, jwt.PyJWTError) as error:
        reason = _PROBLEMS.get(type(error), f"its token is not valid ({str(error).rstrip('.')})")
        raise RefusedLaunchError(reason) from error
    except ValidationError as error:
        cure = "The grader must be opened from within a course."
        raise RefusedLaunchError(
            f"its token lacks something ({what_is_wrong(error)})", cure
        ) from error
    if claims["nonce"] != nonce:
        raise RefusedLaunchError("its nonce is not the one of this sign-in")
    has_others = isinstance(claims["aud"], list) and len(claims["aud"]) > 1
    if claims.get("azp", None if has_others else platform.client_id) != platform.client_id:
        raise RefusedLaunchError("its token is for another audience")
    if launch.deployment_id not in platform.deployments:
        raise RefusedLaunchError(
            f"the deployment {launch.deployment_id!r} of {platform.name} is not registered",
            "The server's operator can add it, with `grader lti change --deployment`.",
        )
    return launch


class _Token(MessageLaunch[Any, Any, Any, Any]):
    """The library's checks of a token. Alone, they take any algorithm, and need no expiry."""

    def __init__(self, platform: Platform, token: str) -> None:
        self._platform, self._token = platform, token
        self._jwt, self._auto_validation = {}, False

    def claims(self) -> dict[str, Any]:
        header, platform = jwt.get_unverified_header(self._token), self._platform
        if header.get("alg") != "RS256":
            raise RefusedLaunchError("its token's algorithm is not RS256")
        keys = _KEYS[platform.keys_url].with_(platform.keys_url, header.get("kid"))
        self._registration = Registration().set_key_set(keys)
        try:
            key, _ = self.validate_jwt_format().get_public_key()
        except LtiKeyException as error:
            raise RefusedLaunchError("its token's key is not one of the platform's") from error
        claims = jwt.decode(
            self._token,
            key,
            algorithms=["RS256"],
            audience=platform.client_id,
            issuer=platform.issuer,
            options={
                "require": ["exp", "nonce"],
                # Our nonce shows that it is new, even if the platform's clock is a second ahead.
                "verify_iat": False,
                "verify_nbf": False,
                "verify_sub": False,  # It may be a number.
            },
        )
        if claims.get(MESSAGE_TYPE) not in ("LtiResourceLinkRequest", DEEP_LINKING):
            raise RefusedLaunchError("it is a kind of message that the grader does not take")
        try:
            self.validate_message()
        except AttributeError as error:
            raise LtiException("a claim that must be an object is none") from error
        return claims

    def _get_request_param(self, key: str) -> str:
        return {"id_token": self._token}[key]
