"""The service's settings. docs/operating.md describes each."""

from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

import platformdirs
from pydantic import Field, HttpUrl, IPvAnyNetwork, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from grader.errors import UsageError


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


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        problems = (f"GRADER_{str(e['loc'][0]).upper()}: {e['msg']}." for e in error.errors())
        raise UsageError("\n".join(problems)) from error
