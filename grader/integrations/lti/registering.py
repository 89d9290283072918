"""Dynamic registration: the platform opens a URL of the operator's, and we swap details."""

from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from pylti1p3.dynamic_registration import DynamicRegistration
from pylti1p3.exception import LtiException
from sqlalchemy.orm import Session

from grader.classroom.accounts import handshakes
from grader.classroom.storage.tables import Platform
from grader.errors import NotFoundError
from grader.integrations.lti import platforms
from grader.integrations.lti.connection import Http, PlatformError
from grader.integrations.lti.messages import (
    COLUMN_SCOPES,
    DEEP_LINKING,
    ROSTER_SCOPE,
    SCORE_SCOPE,
    SPEC,
)
from grader.integrations.lti.platforms import KEYS_PATH, LAUNCH_PATH, LOGIN_PATH

LIFETIME = timedelta(days=7)
_KIND = "lti registration"
_SPENT = (
    "This registration URL has been used or has expired. The server's operator can make another."
)


def invite(db: Session, name: str, domains: list[str]) -> str:
    """The secret of a URL that registers one platform."""
    trust = platforms.checked(platforms.Trust, {"name": name, "domains": domains})
    platforms.make_key(db)  # A platform may fetch it while it registers us.
    platforms.check_name_is_free(db, trust["name"])
    return handshakes.begin(db, _KIND, trust, lifetime=LIFETIME)


def check_invitation(db: Session, secret: str) -> None:
    if (trust := handshakes.find(db, _KIND, secret)) is None:
        raise NotFoundError(_SPENT)
    platforms.check_name_is_free(db, trust["name"])


def exchange(site: str, configuration_url: str, token: str) -> dict[str, Any]:
    """Register with the platform, and give its details."""
    try:
        return _Registration(site, configuration_url, token).register()
    except (LtiException, AssertionError, KeyError, TypeError, AttributeError) as error:
        raise PlatformError(f"The platform's answer is not a registration: {error}", 200) from error


def complete(db: Session, secret: str, details: dict[str, Any]) -> Platform:
    if (trust := handshakes.redeem(db, _KIND, secret)) is None:
        raise NotFoundError(_SPENT)
    platform = platforms.add(db, details | trust)
    db.commit()
    return platform


class _Registration(DynamicRegistration):
    def __init__(self, site: str, configuration_url: str, token: str) -> None:
        self._site, self._configuration_url, self._token = site, configuration_url, token

    def get_request_session(self) -> Http:
        return Http()

    def get_openid_configuration_endpoint(self) -> str:
        return self._configuration_url

    def get_registration_token(self) -> Any:
        return self._token or None

    def get_openid_configuration(self) -> Any:
        """The library sends no token here, and some platforms want it."""
        headers = {"Authorization": f"Bearer {self._token}"} if self._token else {}
        with Http() as http:
            try:
                return http.get(self._configuration_url, headers=headers).json()
            except ValueError as error:
                raise PlatformError("The platform's configuration is not JSON.", 200) from error

    def lti_registration_data(self) -> dict[str, Any]:
        launch = self._site + LAUNCH_PATH
        choosing = {"type": DEEP_LINKING, "target_link_uri": launch, "label": "Grader"}
        return {
            "application_type": "web",
            "client_name": "Grader",
            "response_types": self.response_types,
            "grant_types": self.grant_types,
            "token_endpoint_auth_method": "private_key_jwt",
            "initiate_login_uri": self._site + LOGIN_PATH,
            "redirect_uris": [launch],
            "jwks_uri": self._site + KEYS_PATH,
            "scope": " ".join([SCORE_SCOPE, *COLUMN_SCOPES, ROSTER_SCOPE]),
            f"{SPEC}/lti-tool-configuration": {
                "domain": urlsplit(self._site).netloc,
                "target_link_uri": launch,
                "claims": ["iss", "sub", "name", "given_name", "family_name", "email"],
                "messages": [choosing | {"placements": ["ContentArea", "assignment_selection"]}],
                # Without this, Canvas withholds names and addresses.
                "https://canvas.instructure.com/lti/privacy_level": "public",
            },
        }

    def complete_registration(
        self, openid_configuration: dict[str, Any], openid_registration: dict[str, Any]
    ) -> dict[str, Any]:
        deployment = openid_registration[f"{SPEC}/lti-tool-configuration"].get("deployment_id")
        deployment = deployment or openid_registration.get("deployment_id")
        return {
            "issuer": openid_configuration["issuer"],
            "client_id": openid_registration["client_id"],
            "deployments": [deployment] if deployment else [],
            "auth_url": openid_configuration["authorization_endpoint"],
            "token_url": openid_configuration["token_endpoint"],
            "token_audience": openid_configuration.get("authorization_server") or "",
            "keys_url": openid_configuration["jwks_uri"],
        }
