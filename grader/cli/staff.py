"""The staff's command."""

import textwrap
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from grader.cli import authoring, platforms
from grader.cli.common import RuntimeOption, new_app, offer_image, run
from grader.errors import RuntimeUnavailableError, SandboxError, UsageError
from grader.sandbox.pool import Pool
from grader.sandbox.runtimes import image

if TYPE_CHECKING:
    from sqlalchemy.orm import Session

app = new_app("Run a course.")
app.add_typer(authoring.app)
app.add_typer(platforms.app)
users = typer.Typer(no_args_is_help=True, help="Add people, and give them tokens.")
app.add_typer(users, name="user")


@app.command()
def serve(
    host: str = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    demo: Annotated[bool, typer.Option("--demo", help="A made-up class, kept apart.")] = False,
) -> None:
    """Start the site, the API and the workers. Settings are GRADER_* variables."""
    from grader.settings import read_settings
    from grader.web import server

    try:
        server.serve(read_settings(), host, port, demo, typer.echo)
    except RuntimeUnavailableError as error:
        if not offer_image(error):
            raise
        server.serve(read_settings(), host, port, demo, typer.echo)


@users.command("add")
def add_user(
    email: str, role: Literal["student", "ta", "instructor"] = "student", name: str = ""
) -> None:
    """Add a user. The last line of output is their API token, which is shown only this once."""
    from grader.classroom import people
    from grader.classroom.tables import Purpose, Role

    with _database() as session:
        user = people.add_user(session, email, Role(role), name)
        link, token = (
            people.issue(session, user, kind) for kind in (Purpose.PASSWORD, Purpose.API)
        )
    typer.echo(f"Added {email} as {role}. They can set a password on the site, at /welcome/{link}")
    typer.echo(f"Their API token:\n{token}")


@users.command("link")
def make_link(email: str) -> None:
    """Print the path of a single-use link at which a user sets a new password."""
    from grader.classroom import people
    from grader.classroom.tables import Purpose

    with _database() as session:
        user = people.find_user(session, email)
        if user is None:
            raise UsageError(f"There is no user {email}.")
        link = people.issue(session, user, Purpose.PASSWORD)
    typer.echo(f"/welcome/{link}")


@contextmanager
def _database() -> Iterator["Session"]:
    from sqlalchemy.orm import Session

    from grader.classroom.database import open_database
    from grader.settings import read_settings

    with Session(open_database(read_settings())) as session, session.begin():
        yield session


@app.command()
def doctor(runtime: RuntimeOption = "auto") -> None:
    """Try each guard of each runtime for real. Exits with 0 if a runtime has them all."""
    from grader.sandbox.doctor import examine
    from grader.sandbox.runtimes import candidates

    sound = False
    for kind in candidates(runtime):
        typer.echo(f"{kind.name}:")
        try:
            with closing(Pool.tested(kind())) as pool:
                holds = examine(pool)
        except (RuntimeUnavailableError, SandboxError, UsageError) as error:
            typer.echo(textwrap.indent(f"unavailable: {error}", "  "))
            continue
        for guard, problem in holds.items():
            typer.echo(f"  MISSING  {guard}: {problem}" if problem else f"  ok       {guard}")
        sound = sound or not any(holds.values())
    typer.echo("Student code can be contained here." if sound else "No runtime has every guard.")
    raise typer.Exit(0 if sound else 1)


@app.command("image")
def build_image(
    base: Annotated[str, typer.Option(help="An image with this Python.")] = image.DEFAULT_BASE,
) -> None:
    """Build the Docker runtime's sandbox image."""
    typer.echo(f"Building {image.name()} on {base} ...")
    image.build(base)


def main() -> None:
    run(app)
