"""Asks the school's OpenID Connect provider who someone is: the code flow, with PKCE."""

import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Annotated, Any

import anyio
import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.httpx_client import AsyncOAuth2Client
from authlib.oauth2.rfc6749.parameters import prepare_grant_uri
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from authlib.oidc.core import CodeIDToken
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import KeySet
from joserfc.jws import JWSRegistry
from pydantic import AfterValidator, BaseModel, ValidationError

from grader.classroom.accounts import identities, users
from grader.classroom.accounts.identities import Claim
from grader.errors import ServerError, UsageError
from grader.integrations.addresses import is_secure
from grader.settings import Settings
from grader.text import clean

PATIENCE_SECONDS = 15
"""For all that one page asks of the provider."""
MAX_ANSWER_BYTES = 2**20
KEPT_SECONDS = 3600
"""How long the provider's addresses and keys are believed."""
_SKEW_SECONDS = 120
# Not `none`, and none whose key is a secret that we share.
_ALGORITHMS = {f"{kind}{bits}" for kind in ("RS", "PS", "ES") for bits in (256, 384, 512)}


def _secure(address: str) -> str:
    if not is_secure(address):
        raise ServerError(f"{address[:200]} is not an https address.")
    return address


_Endpoint = Annotated[str, AfterValidator(_secure)]


class Discovery(BaseModel):
    """What a provider publishes about itself."""

    issuer: str
    authorization_endpoint: _Endpoint
    token_endpoint: _Endpoint
    jwks_uri: _Endpoint
    userinfo_endpoint: _Endpoint | None = None
    id_token_signing_alg_values_supported: list[str] = ["RS256"]
    token_endpoint_auth_methods_supported: list[str] = ["client_secret_basic"]


@dataclass(frozen=True)
class Secrets:
    """What ties the provider's answer to one sign-in."""

    nonce: str = field(default_factory=secrets.token_urlsafe)
    verifier: str = field(default_factory=secrets.token_urlsafe)


class Provider:
    """It is first contacted when someone signs on. Each failure is a `ServerError`."""

    def __init__(self, settings: Settings, return_to: str) -> None:
        assert settings.oidc_issuer and settings.oidc_client_id
        self._issuer, self._client_id = settings.oidc_issuer, settings.oidc_client_id
        self._secret = settings.oidc_client_secret
        self._domains, self._return_to = settings.oidc_domains, return_to
        self._kept: tuple[float, Discovery] | None = None
        self._keys: KeySet | None = None

    async def discover(self) -> Discovery:
        if self._kept and time.monotonic() < self._kept[0] + KEPT_SECONDS:
            return self._kept[1]
        async with self._client() as client:
            url = f"{_secure(self._issuer).rstrip('/')}/.well-known/openid-configuration"
            found = Discovery.model_validate(await _get(client, url))
        if found.issuer != self._issuer:
            raise ServerError(
                f"The provider calls itself {found.issuer[:200]}, but GRADER_OIDC_ISSUER is "
                f"{self._issuer}."
            )
        self._kept, self._keys = (time.monotonic(), found), None
        return found

    def sign_in_url(self, found: Discovery, state: str, ours: Secrets, afresh: bool) -> str:
        """`afresh`: whoever is signed in there already has to sign in again."""
        return prepare_grant_uri(
            found.authorization_endpoint,
            self._client_id,
            "code",
            self._return_to,
            "openid email profile",
            state,
            nonce=ours.nonce,
            code_challenge=create_s256_code_challenge(ours.verifier),
            code_challenge_method="S256",
            prompt="login" if afresh else None,
        )

    async def claim_for(self, code: str, ours: Secrets) -> Claim:
        found = await self.discover()
        async with self._client(found.token_endpoint_auth_methods_supported) as client:
            tokens = await client.fetch_token(
                found.token_endpoint,
                grant_type="authorization_code",
                code=code,
                code_verifier=ours.verifier,
            )
            if not isinstance(tokens.get("id_token"), str):
                raise ServerError("The provider sent no ID token.")
            token = await self._signed(client, found, tokens["id_token"])
            about = CodeIDToken(
                token.claims,
                token.header,
                {"iss": {"essential": True, "value": self._issuer}, "exp": {"essential": True}},
                {"client_id": self._client_id, "nonce": ours.nonce}
                | {"access_token": tokens.get("access_token")},
            )
            about.validate(leeway=_SKEW_SECONDS)
            if found.userinfo_endpoint and not (about.get("email") and "email_verified" in about):
                bearer = {"Authorization": f"Bearer {tokens['access_token']}"}
                more = await _get(client, found.userinfo_endpoint, bearer)
                if more.get("sub") != about["sub"]:
                    raise ServerError("The provider's details are those of another user.")
                # An address and the word that it is verified must come together.
                if more.get("email"):
                    return self._claim(more)
        return self._claim(about)

    async def _signed(self, client: AsyncOAuth2Client, found: Discovery, token: str) -> jwt.Token:
        if not (allowed := _ALGORITHMS.intersection(found.id_token_signing_alg_values_supported)):
            raise ServerError("The provider does not sign with an RSA or elliptic-curve key.")
        registry = JWSRegistry(algorithms=sorted(allowed), strict_check_header=False)
        if self._keys:
            with suppress(JoseError):  # It may have changed its keys.
                return jwt.decode(token, self._keys, registry=registry)
        self._keys = KeySet.import_key_set(await _get(client, found.jwks_uri))
        return jwt.decode(token, self._keys, registry=registry)

    def _claim(self, about: dict[str, Any]) -> Claim:
        subject, given, email = about["sub"], str(about.get("email")), ""
        if not (isinstance(subject, str) and 0 < len(subject) <= 255 and subject.isprintable()):
            raise ServerError("The provider's `sub` is not text of 1 to 255 characters.")
        with suppress(UsageError):
            email = users.normal_email(given)
        said = about.get("email_verified")
        is_verified = said is True or said == "true"  # Some providers send the word.
        is_proven = is_verified and identities.is_believed(self._domains, given, email)
        name = clean(str(about.get("name") or ""))[:200]
        return Claim(self._issuer, subject, email, is_proven, name)

    @asynccontextmanager
    async def _client(self, methods: list[str] | None = None) -> AsyncIterator[AsyncOAuth2Client]:
        offered = set(methods or ())
        in_form = "client_secret_post" in offered and "client_secret_basic" not in offered
        method = "client_secret_post" if in_form else "client_secret_basic"
        try:
            with anyio.fail_after(PATIENCE_SECONDS):
                async with AsyncOAuth2Client(
                    self._client_id,
                    self._secret and self._secret.get_secret_value(),
                    token_endpoint_auth_method=method if self._secret else "none",
                    redirect_uri=self._return_to,
                    headers={"Accept-Encoding": "identity"},
                    event_hooks={"response": [_limit]},
                    timeout=None,
                ) as client:
                    yield client
        except TimeoutError as error:
            raise ServerError("The provider did not answer in time.") from error
        except httpx2.HTTPStatusError as error:
            status = error.response.status_code
            raise ServerError(f"{error.request.url} answered with status {status}.") from error
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise ServerError(f"The provider cannot be reached: {error}") from error
        except JoseError as error:
            raise ServerError(f"The provider's ID token is not valid: {error}"[:300]) from error
        except AuthlibBaseError as error:
            raise ServerError(f"The provider refused: {error}"[:300]) from error
        except ValidationError as error:
            wrong = ", ".join(str(each["loc"][0]) for each in error.errors() if each["loc"])
            raise ServerError(f"The provider's description lacks a sound {wrong}.") from error
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise ServerError("The provider's answer cannot be read.") from error


async def _get(client: AsyncOAuth2Client, url: str, headers: dict[str, str] | None = None) -> Any:
    answer = await client.request("GET", url, withhold_token=True, headers=headers)
    return dict(answer.raise_for_status().json())


async def _limit(answer: httpx2.Response) -> None:
    if answer.headers.get("Content-Encoding", "identity") != "identity":
        raise ServerError("The provider's answer is compressed, which was not asked for.")
    assert isinstance(answer.stream, httpx2.AsyncByteStream)
    answer.stream = _Limited(answer.stream)


class _Limited(httpx2.AsyncByteStream):
    def __init__(self, whole: httpx2.AsyncByteStream) -> None:
        self._whole = whole

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for part in self._whole:
            if (size := size + len(part)) > MAX_ANSWER_BYTES:
                raise ServerError("The provider's answer is over 1 MiB.")
            yield part

    async def aclose(self) -> None:
        await self._whole.aclose()
