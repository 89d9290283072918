"""SQLite and PostgreSQL, set up to behave alike."""

import sqlite3
import zlib
from pathlib import Path
from typing import Any

import alembic.command
import alembic.config
import alembic.util
from sqlalchemy import Connection, Engine, create_engine, event, func, make_url, select
from sqlalchemy.exc import InterfaceError, InternalError, OperationalError, SQLAlchemyError
from sqlalchemy.orm import Session

from grader.errors import UsageError

UNAVAILABLE = (OperationalError, InterfaceError, InternalError)
"""The errors of a database that is away or full, or that has ended the session."""

# With these, a connection that was cut fails within seconds, and not after TCP's 15 minutes.
_POSTGRESQL_CLIENT = {
    "connect_timeout": 5,
    "tcp_user_timeout": 10_000,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 3,
}


def open_database(url: str) -> Engine:
    """Open the database, creating or migrating its tables."""
    try:
        engine = _engine(url)
        _migrate(engine)
    except (OSError, ImportError, ValueError, SQLAlchemyError, alembic.util.CommandError) as error:
        raise UsageError(
            f"The database cannot be opened: {getattr(error, 'orig', error)}"
        ) from error
    return engine


def lock(db: Session | Connection, name: str, shared: bool = False) -> None:
    """Hold a named lock until the transaction ends. SQLite needs none: its writers take turns."""
    if (db.get_bind() if isinstance(db, Session) else db).dialect.name == "postgresql":
        take = func.pg_advisory_xact_lock_shared if shared else func.pg_advisory_xact_lock
        db.execute(select(take(zlib.crc32(name.encode()))))


def _engine(text: str) -> Engine:
    url = make_url(text)
    if url.get_backend_name() == "sqlite":
        Path(url.database or "").parent.mkdir(0o700, parents=True, exist_ok=True)
        engine = create_engine(url, pool_size=10, max_overflow=-1)
        event.listen(engine, "connect", _prepare_sqlite)
        return engine
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise ValueError("its URL must start with sqlite:// or postgresql://")
    engine = create_engine(
        url.set(drivername="postgresql+psycopg"),
        pool_size=8,
        max_overflow=12,
        pool_pre_ping=True,
        connect_args={
            key: value for key, value in _POSTGRESQL_CLIENT.items() if key not in url.query
        },
    )
    event.listen(engine, "connect", _prepare_postgresql)
    return engine


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    # Writers queue for the lock at their first write, and do not fail on meeting each other.
    connection.isolation_level = "IMMEDIATE"
    for pragma in ("busy_timeout=30000", "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _prepare_postgresql(connection: Any, _: object) -> None:
    # The timeout frees the locks of a worker that was paused or cut off in a transaction.
    connection.execute("SET timezone = 'UTC'; SET idle_in_transaction_session_timeout = '20s'")
    connection.commit()


def _migrate(engine: Engine) -> None:
    config = alembic.config.Config()
    folder = str(Path(__file__).parent / "migrations")
    config.set_main_option("script_location", folder.replace("%", "%%"))
    with engine.begin() as connection:
        if engine.dialect.name == "sqlite":
            # sqlite3 would run each CREATE on its own, so a crash could leave half a schema.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        lock(connection, "migrations")
        config.attributes["connection"] = connection
        alembic.command.upgrade(config, "head")
