import sqlite3
from pathlib import Path

import alembic.command
import alembic.config
import alembic.util
from sqlalchemy import Engine, create_engine, event
from sqlalchemy.exc import SQLAlchemyError

from grader.errors import UsageError
from grader.settings import Settings


def open_database(settings: Settings) -> Engine:
    """The database, made or brought up to date."""
    try:
        if settings.database_url is None:
            settings.data_dir.mkdir(0o700, parents=True, exist_ok=True)
        engine = create_engine(
            settings.database_url or f"sqlite:///{settings.data_dir.absolute() / 'grader.db'}",
            pool_size=10,
            max_overflow=-1,
        )
        if engine.dialect.name == "sqlite":
            event.listen(engine, "connect", _prepare_sqlite)
        _migrate(engine)
    except (OSError, ImportError, SQLAlchemyError, alembic.util.CommandError) as error:
        raise UsageError(f"The database cannot be opened: {error}") from error
    return engine


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    # Writers queue for the lock at their first write, and do not fail on meeting each other.
    connection.isolation_level = "IMMEDIATE"
    for pragma in ("busy_timeout=30000", "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _migrate(engine: Engine) -> None:
    config = alembic.config.Config()
    folder = str(Path(__file__).parent / "migrations")
    config.set_main_option("script_location", folder.replace("%", "%%"))
    with engine.begin() as connection:
        if engine.dialect.name == "sqlite":
            # sqlite3 would run each CREATE on its own, so a crash could leave half a schema.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        config.attributes["connection"] = connection
        alembic.command.upgrade(config, "head")
