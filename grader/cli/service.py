"""The commands that run a site, or copy its data. Their settings are GRADER_* variables."""

import os
import signal
import threading
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from grader.cli.common import InOption, ModuleArgument, with_image
from grader.cli.database import opened_engine
from grader.errors import UsageError

app = typer.Typer()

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

    with opened_engine(must_exist=True) as engine:
        typer.echo(f"Wrote {file} ({back_up(engine, file)}).")


@app.command()
def restore(file: BackupArgument) -> None:
    """Fill an empty database, SQLite or PostgreSQL, from a backup."""
    from grader.classroom.storage import backup

    with opened_engine() as engine:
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
        opened_engine(must_exist=True),
        closing(Service(read_settings())) as service,
        service.sessions() as db,
    ):
        confine(db, offering := find_offering(db, slug))
        course = service.classroom(offering.id).courses.current(db)
        for line in export_all(db, course, course.module(module), folder):
            typer.echo(line)
