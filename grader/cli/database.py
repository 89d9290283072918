"""Opens the database that the settings name, for a command."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqlalchemy import Engine
    from sqlalchemy.orm import Session


@contextmanager
def opened_engine(must_exist: bool = False) -> Iterator["Engine"]:
    from grader.classroom.storage.database import database_url, open_database
    from grader.settings import read_settings

    engine = open_database(database_url(read_settings()), must_exist)
    try:
        yield engine
    finally:
        engine.dispose()


@contextmanager
def opened_session(slug: str | None = None) -> Iterator["Session"]:
    from grader.classroom.storage.scope import confine, find_offering, sessions_on
    from grader.settings import read_settings

    with opened_engine() as engine, sessions_on(engine, read_settings()).begin() as session:
        confine(session, find_offering(session, slug))
        yield session
