"""The service's settings. docs/operating.md describes each."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

import platformdirs
from pydantic import (
    Field,
    HttpUrl,
    IPvAnyNetwork,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from grader.errors import UsageError

_NEEDS = {
    "oidc_issuer": ("oidc_client_id", "oidc_domains", "public_url"),
    "oidc_client_id": ("oidc_issuer",),
    "smtp_host": ("mail_from", "public_url"),
    "smtp_user": ("smtp_host", "smtp_password"),
    "smtp_password": ("smtp_user",),
}


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="GRADER_", env_ignore_empty=True)

    data_dir: Path = Field(default_factory=lambda: platformdirs.user_data_path("mutation-grader"))
    database_url: str | None = None
    course: Path | None = None
    runtime: str = "auto"
    timezone: ZoneInfo = ZoneInfo("UTC")
    workers: int = Field(default=2, ge=0, le=256)
    follow_ups: bool = True
    max_queue: int = Field(default=5000, ge=1)
    max_memory_mib: int = Field(default=8192, ge=512)
    max_threads: int = Field(default=64, ge=1)
    max_cpu_seconds: float = Field(default=150, ge=2)
    takeover_seconds: float = Field(default=10, ge=2, le=3600)
    public_url: str | None = None
    trusted_proxies: Annotated[list[IPvAnyNetwork] | None, NoDecode] = None

    passwords: bool = True
    oidc_issuer: str | None = None
    oidc_client_id: str | None = None
    oidc_client_secret: SecretStr | None = None
    oidc_domains: Annotated[list[str], NoDecode] = []
    oidc_name: str = "your school's account"

    smtp_host: str | None = None
    smtp_port: int | None = Field(default=None, ge=1, le=65535)
    smtp_security: Literal["starttls", "tls", "none"] = "starttls"
    smtp_user: str | None = None
    smtp_password: SecretStr | None = None
    mail_from: str | None = None

    @property
    def sends_mail(self) -> bool:
        return self.smtp_host is not None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        for name, needed in _NEEDS.items():
            if getattr(self, name) and (missing := [n for n in needed if not getattr(self, n)]):
                names = " and ".join(f"GRADER_{each.upper()}" for each in missing)
                raise UsageError(f"GRADER_{name.upper()} is set, so {names} must be too.")
        return self

    @field_validator("oidc_domains", mode="before")
    @classmethod
    def _as_domains(cls, given: str | list[str]) -> list[str]:
        return mail_domains([given] if isinstance(given, str) else given)

    @field_validator("public_url")
    @classmethod
    def _as_origin(cls, text: str | None) -> str | None:
        """Spelt as a browser spells it in `Origin`."""
        if text is None:
            return None
        url = HttpUrl(text)
        if url.path != "/" or url.username or url.password or url.query or url.fragment:
            raise ValueError("give only a scheme, a host and a port: the site must be at the root")
        return str(url).partition("#")[0].rstrip("/?")

    @field_validator("trusted_proxies", mode="before")
    @classmethod
    def _as_list(cls, given: object) -> object:
        if not isinstance(given, str):
            return given
        proxies = given.replace(",", " ").split()
        if any(proxy == "*" or proxy.endswith("/0") for proxy in proxies):
            raise ValueError("name the proxies: trusting everyone lets a client choose its address")
        return proxies


def mail_domains(texts: Iterable[str]) -> list[str]:
    """Those for which an issuer is trusted, as people type them."""
    domains = [word.removeprefix("@") for word in re.findall(r"[^\s,;]+", " ".join(texts).lower())]
    for domain in domains:
        if not re.fullmatch(r"(\*\.)?[\w-]+(\.[\w-]+)+", domain):
            raise ValueError(f"{domain!r} is not a domain such as example.edu or *.example.edu")
    return sorted(set(domains))


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        problems = (f"GRADER_{str(e['loc'][0]).upper()}: {e['msg']}." for e in error.errors())
        raise UsageError("\n".join(problems)) from error
