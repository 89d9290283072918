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

    from grader.classroom.storage.tables import Account

app = typer.Typer()
user_commands = typer.Typer(no_args_is_help=True, help="Add people, and let them in.")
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
    from grader.classroom.accounts import credentials, users, ways_in
    from grader.classroom.storage.tables import Purpose, Role

    with _database(slug) as session:
        had_one = users.find_account(session, email) is not None
        account = users.account_of(user := users.add_user(session, email, Role(role), name))
        signs_on = ways_in.holds(session, ways_in.proves_address(session), account)
        doubt = "Another course's instructor could know their password. So they and their token "
        if had_one and not user.awaits_link and ways_in.can_return(session, user):
            way_in = "They sign in with the account that they have."
        elif signs_on:
            way_in = "They sign in through their school."
            way_in += " Their token enters this course once they have." * user.awaits_link
        elif not ways_in.has_passwords(session):
            way_in = (
                "Passwords are off, and sign-on is not trusted for their address. "
                f"`grader user enter {account.email}` prints a link that signs them in."
            )
        else:
            link = _link("welcome", credentials.issue(session, account, Purpose.PASSWORD))
            way_in = f"They can set a password on the site, at {link}"
            if user.awaits_link:
                way_in = f"{doubt}enter this course once they have set a new one, at {link}"
        token = credentials.issue(session, account, Purpose.API)
    typer.echo(f"Added {email} as {role}. {way_in}")
    typer.echo(f"Their API token:\n{token}")


@user_commands.command("link")
def make_link(email: str) -> None:
    """Print a single-use link for setting a password: only its path, without GRADER_PUBLIC_URL."""
    from grader.classroom.accounts import credentials, ways_in
    from grader.classroom.storage.tables import Purpose

    with _database() as session:
        if not ways_in.has_passwords(session):
            raise UsageError(f"{ways_in.NO_PASSWORDS} `grader user enter` prints a sign-in link.")
        secret = credentials.replace(session, _account(session, email), Purpose.PASSWORD)
    typer.echo(_link("welcome", secret))


@user_commands.command("enter")
def enter(email: str) -> None:
    """Print a single-use link that signs someone in, even with passwords off or sign-on down."""
    from grader.classroom.accounts import credentials, identities
    from grader.classroom.storage.tables import Purpose

    with _database() as session:
        was_doubtful = identities.open_all_courses(session, account := _account(session, email))
        secret = credentials.replace(session, account, Purpose.SIGN_IN)
    if was_doubtful:
        typer.echo(
            "A course awaited them, and another's instructor could have had their account. So its "
            "password, sessions and tokens have ended.",
            err=True,
        )
    typer.echo(_link("enter", secret))


@user_commands.command("detach")
def detach(email: str) -> None:
    """Remove an account's identities at the school's systems, and end its sessions and tokens."""
    from grader.classroom.accounts import identities
    from grader.settings import read_settings

    with _database() as session:
        removed = identities.remove_all(session, _account(session, email))
        systems = [identities.system_of(session, read_settings(), each.issuer) for each in removed]
    if not systems:
        raise UsageError(f"{email} has no identities, so nothing was changed.")
    typer.echo(
        f"Detached {email} from {' and '.join(systems)}, and ended their sessions and tokens."
    )


def _account(session: "Session", email: str) -> "Account":
    from grader.classroom.accounts import users

    if account := users.find_account(session, email):
        return account
    raise UsageError(f"There is no user {email}.")


def _link(page: str, secret: str) -> str:
    from grader.settings import read_settings

    return f"{read_settings().public_url or ''}/{page}/{secret}"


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

    settings = read_settings()
    with (
        _engine() as engine,
        sessions_on(engine, settings.timezone, None, settings).begin() as session,
    ):
        confine(session, find_offering(session, slug))
        yield session
