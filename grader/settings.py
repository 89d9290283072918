"""The service's settings. docs/operating.md describes each."""

from pathlib import Path
from zoneinfo import ZoneInfo

import platformdirs
from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from grader.errors import UsageError


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="GRADER_", env_ignore_empty=True)

    data_dir: Path = platformdirs.user_data_path("mutation-grader")
    database_url: str | None = None
    course: Path | None = None
    runtime: str = "auto"
    timezone: ZoneInfo = ZoneInfo("UTC")
    workers: int = Field(default=2, ge=0, le=256)
    max_queue: int = Field(default=5000, ge=1)
    takeover_seconds: float = Field(default=10, ge=2, le=3600)

    @property
    def database(self) -> str:
        return self.database_url or f"sqlite:///{self.data_dir.absolute() / 'grader.db'}"


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        problems = (f"GRADER_{str(e['loc'][0]).upper()}: {e['msg']}." for e in error.errors())
        raise UsageError("\n".join(problems)) from error
