"""The commands that use the class's database. Their settings are GRADER_* variables."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from grader.cli.common import InOption, ModuleArgument, with_image
from grader.errors import UsageError

if TYPE_CHECKING:
    from sqlalchemy import Engine
    from sqlalchemy.orm import Session

app = typer.Typer()
user_commands = typer.Typer(no_args_is_help=True, help="Add people, and give them tokens.")
app.add_typer(user_commands, name="user")

BackupArgument = Annotated[Path, typer.Argument(metavar="FILE")]


@app.command()
def serve(
    host: str = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    demo: Annotated[bool, typer.Option("--demo", help="A made-up class, kept apart.")] = False,
) -> None:
    """Start the site, the API and a worker. Settings are GRADER_* variables."""
    from grader.logs import log_as_json
    from grader.settings import read_settings
    from grader.web import server

    log_as_json(only_trouble=demo)  # The demo's grades would bury its sign-in links.
    with_image(lambda: server.serve(read_settings(), host, port, demo, typer.echo))


@app.command()
def worker() -> None:
    """Grade for the servers that use the same database."""
    from grader.classroom import memory
    from grader.classroom.jobs.worker import Worker
    from grader.classroom.service import Service
    from grader.logs import log_as_json
    from grader.settings import read_settings

    log_as_json()
    if not (settings := read_settings()).workers:
        raise UsageError("GRADER_WORKERS is 0, so this worker would grade nothing.")
    stop = threading.Event()
    with closing(Service(settings)) as room, closing(with_image(lambda: Worker(room))) as working:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        typer.echo(f"Worker {working.name} is grading on {working.pool.runtime.name}")
        memory.settle()
        stop.wait()
    # A normal exit would wait for any unfinished job, which another worker has taken by now.
    os._exit(0)


@app.command()
def backup(file: BackupArgument) -> None:
    """Copy the whole class into a file, while it runs."""
    from grader.classroom.storage.backup import back_up

    with _engine(must_exist=True) as engine:
        typer.echo(f"Wrote {file} ({back_up(engine, file)}).")


@app.command()
def restore(file: BackupArgument) -> None:
    """Fill an empty database, SQLite or PostgreSQL, from a backup."""
    from grader.classroom.storage import backup

    with _engine() as engine:
        typer.echo(f"Restored {file} ({backup.restore(file, engine)}).")


@app.command("mistakes")
def export_mistakes(
    module: ModuleArgument,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A course's folder.")],
    slug: InOption = None,
) -> None:
    """Write the mistakes that staff have named into a course's mutants/, for next term."""
    from grader.classroom.mistakes.exporting import export_all
    from grader.classroom.service import Service
    from grader.classroom.storage.scope import confine, find_offering
    from grader.settings import read_settings

    with (
        _engine(must_exist=True),
        closing(Service(read_settings())) as service,
        service.sessions() as db,
    ):
        confine(db, offering := find_offering(db, slug))
        course = service.classroom(offering.id).courses.current(db)
        for line in export_all(db, course, course.module(module), folder):
            typer.echo(line)


@user_commands.command("add")
def add_user(
    email: str,
    role: Literal["student", "ta", "instructor"] = "student",
    name: str = "",
    slug: InOption = None,
) -> None:
    """Add a person to a course. The last line of output is an API token, shown only this once."""
    from grader.classroom.accounts import credentials, users
    from grader.classroom.storage.tables import Purpose, Role

    with _database(slug) as session:
        had_one = users.find_account(session, email) is not None
        account = users.account_of(user := users.add_user(session, email, Role(role), name))
        needs_link = user.awaits_link or not had_one
        link = credentials.issue(session, account, Purpose.PASSWORD) if needs_link else ""
        token = credentials.issue(session, account, Purpose.API)
    way_in = "They sign in with the account that they have."
    if link and had_one:
        way_in = (
            "Another course's instructor could know their password. So they and their token "
            f"enter this course once they have set a new one, at {_welcome(link)}"
        )
    elif link:
        way_in = f"They can set a password on the site, at {_welcome(link)}"
    typer.echo(f"Added {email} as {role}. {way_in}")
    typer.echo(f"Their API token:\n{token}")


@user_commands.command("link")
def make_link(email: str) -> None:
    """Print a single-use link for setting a password: only its path, without GRADER_PUBLIC_URL."""
    from grader.classroom.accounts import credentials, users
    from grader.classroom.storage.tables import Purpose

    with _database() as session:
        account = users.find_account(session, email)
        if account is None:
            raise UsageError(f"There is no user {email}.")
        link = credentials.replace(session, account, Purpose.PASSWORD)
    typer.echo(_welcome(link))


def _welcome(secret: str) -> str:
    from grader.settings import read_settings

    return f"{read_settings().public_url or ''}/welcome/{secret}"


@contextmanager
def _engine(must_exist: bool = False) -> Iterator["Engine"]:
    from grader.classroom.storage.database import database_url, open_database
    from grader.settings import read_settings

    engine = open_database(database_url(read_settings()), must_exist)
    try:
        yield engine
    finally:
        engine.dispose()


@contextmanager
def _database(slug: str | None = None) -> Iterator["Session"]:
    from grader.classroom.storage.scope import confine, find_offering, sessions_on
    from grader.settings import read_settings

    with _engine() as engine, sessions_on(engine, read_settings().timezone).begin() as session:
        confine(session, find_offering(session, slug))
        yield session
