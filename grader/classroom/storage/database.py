"""SQLite and PostgreSQL, set up to behave alike."""

import logging
import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import alembic.command
import alembic.config
import alembic.util
from sqlalchemy import (
    URL,
    Connection,
    Engine,
    create_engine,
    event,
    func,
    inspect,
    make_url,
    select,
    text,
)
from sqlalchemy.exc import (
    IntegrityError,
    InterfaceError,
    InternalError,
    OperationalError,
    SQLAlchemyError,
)
from sqlalchemy.orm import Session

from grader.errors import UsageError
from grader.settings import Settings

UNAVAILABLE = (OperationalError, InterfaceError, InternalError)
"""The errors of a database that is away or full, or that has ended the session."""

_POSTGRESQL_CLIENT = {
    "client_encoding": "utf8",
    # With these, a connection that was cut fails within seconds, and not after TCP's 15 minutes.
    "connect_timeout": "5",
    "tcp_user_timeout": "10000",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "keepalives_count": "3",
}
# insufficient_privilege, and invalid_schema_name, which a role gets that may use no schema.
_LACKS_A_RIGHT = ("42501", "3F000")

_log = logging.getLogger(__name__)


def sqlite_url(file: Path) -> URL:
    """A path cannot be pasted into a URL, where % and ? have meanings."""
    return URL.create("sqlite", database=str(file.absolute()))


def database_url(settings: Settings) -> str | URL:
    if settings.database_url:
        return settings.database_url
    file = settings.data_dir.absolute() / "grader.db"
    # Release 0.1 did paste the path, and so kept the class wherever that URL led.
    misread = Path(make_url(f"sqlite:///{file}").database or "")
    if _is_sqlite(misread) and misread.resolve() != file.resolve():
        raise UsageError(
            f"There is a database at {misread}, where earlier releases kept the class of this "
            f"GRADER_DATA_DIR, having misread its % or ?. Stop every process, and move that file, "
            f"with its -wal file if it has one, to {file}"
            f"{', which is taken: move that one away first' if file.exists() else ''}. "
            f"Or name the database that you mean: GRADER_DATABASE_URL='{sqlite_url(misread)}' "
            f"or '{sqlite_url(file)}'."
        )
    return sqlite_url(file)


def open_database(url: str | URL, must_exist: bool = False) -> Engine:
    """Open the database, creating or migrating its tables."""
    with explaining_failure(url):
        url = make_url(url)
        if (
            must_exist
            and url.get_backend_name() == "sqlite"
            and not os.path.exists(url.database or "")
        ):
            raise UsageError(f"There is no class at {url.database}. Check GRADER_DATA_DIR.")
        engine = _engine(url)
        try:
            _migrate(engine)
        except BaseException:
            engine.dispose()
            raise
    return engine


@contextmanager
def explaining_failure(url: str | URL) -> Iterator[None]:
    """Turn what stops a database from being set up into a message."""
    try:
        yield
    except (OSError, ImportError, ValueError, SQLAlchemyError, alembic.util.CommandError) as error:
        cause = getattr(error, "orig", error)
        if getattr(cause, "sqlstate", None) in _LACKS_A_RIGHT:
            raise UsageError(_how_to_grant(make_url(url), str(cause))) from error
        raise UsageError(f"The database cannot be opened: {cause}") from error


def lock(db: Session | Connection, name: str, shared: bool = False) -> None:
    """Hold a named lock until the transaction ends. SQLite needs none: its writers take turns."""
    if (db.get_bind() if isinstance(db, Session) else db).dialect.name == "postgresql":
        take = func.pg_advisory_xact_lock_shared if shared else func.pg_advisory_xact_lock
        db.execute(select(take(zlib.crc32(name.encode()))))


def lock_for_writing(db: Session, name: str) -> None:
    """As `lock`, for a transaction that reads before it writes."""
    lock(db, name)
    if db.get_bind().dialect.name == "sqlite":
        db.execute(text("UPDATE alembic_version SET version_num = version_num"))


def refers_to_nothing(error: IntegrityError) -> bool:
    return (
        getattr(error.orig, "sqlstate", None) == "23503"
        or getattr(error.orig, "sqlite_errorname", None) == "SQLITE_CONSTRAINT_FOREIGNKEY"
    )


def read_one_moment(connection: Connection) -> None:
    """Until the transaction ends, it sees no change by others. Call it before any statement."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN")
    else:
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")


def _is_sqlite(file: Path) -> bool:
    try:
        with file.open("rb") as stream:
            return stream.read(16) == b"SQLite format 3\0"
    except PermissionError:
        return os.path.isfile(file)
    except (OSError, ValueError):
        return False


def _how_to_grant(url: URL, cause: str) -> str:
    role = url.username or "ROLE"
    return (
        f"The database's role lacks a right: {cause.splitlines()[0]}. It must be able to create "
        "tables, and the schema `dbos` for the queue, and must own any that are there already. "
        "As PostgreSQL's administrator, in that database, run:\n"
        f'GRANT CONNECT, CREATE ON DATABASE "{url.database or role}" TO "{role}"; '
        f'GRANT ALL ON SCHEMA public TO "{role}";'
    )


def _engine(url: URL) -> Engine:
    if url.get_backend_name() == "sqlite":
        Path(url.database or "").parent.mkdir(0o700, parents=True, exist_ok=True)
        # The connection that was used last has the pages and statements in its caches.
        engine = create_engine(url, pool_size=10, max_overflow=-1, pool_use_lifo=True)
        event.listen(engine, "connect", _prepare_sqlite)
        return engine
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise ValueError("its URL must start with sqlite:// or postgresql://")
    engine = create_engine(
        # These go in the URL, since DBOS makes an engine of its own from it.
        url.set(drivername="postgresql+psycopg", query={**_POSTGRESQL_CLIENT, **url.query}),
        pool_size=8,
        max_overflow=12,
        pool_pre_ping=True,
    )
    event.listen(engine, "connect", _prepare_postgresql)
    return engine


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    # Writers queue for the lock at their first write, and do not fail on meeting each other.
    connection.isolation_level = "IMMEDIATE"
    for pragma in ("busy_timeout=30000", "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")
    # Each connection has a cache, which another's write empties. The system's is shared, and stays.
    connection.execute("PRAGMA cache_size=-256")


def _prepare_postgresql(connection: Any, _: object) -> None:
    # The timeout frees the locks of a worker that was paused or cut off in a transaction.
    connection.execute("SET timezone = 'UTC'; SET idle_in_transaction_session_timeout = '20s'")
    connection.commit()


def _check_encoding(connection: Connection) -> None:
    encoding = connection.scalar(select(func.current_setting("server_encoding")))
    if encoding == "UTF8":
        return
    problem = (
        f"The database's encoding is {encoding}, and names and code need UTF8. Use one made with: "
        "CREATE DATABASE name OWNER role ENCODING 'UTF8' LOCALE 'C' TEMPLATE template0;"
    )
    if not inspect(connection).has_table("alembic_version"):
        raise UsageError(problem)
    # A class that is there already must still open, if only to be backed up.
    _log.warning("%s Move the class with `grader backup` and `grader restore`.", problem)


def _migrate(engine: Engine) -> None:
    config = alembic.config.Config()
    folder = str(Path(__file__).parent / "migrations")
    config.set_main_option("script_location", folder.replace("%", "%%"))
    with engine.connect() as connection, connection.begin():
        if engine.dialect.name == "sqlite":
            # A table that others refer to can be changed only so, and not within a transaction.
            connection.detach()
            connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
            # sqlite3 would run each CREATE on its own, so a crash could leave half a schema.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            _check_encoding(connection)
            # A migration may work between statements for longer than a request may.
            connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
        lock(connection, "migrations")
        config.attributes["connection"] = connection
        alembic.command.upgrade(config, "head")
