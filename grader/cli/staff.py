"""`grader`, the staff's command."""

import textwrap
from contextlib import closing
from typing import Annotated

import typer

from grader.cli import authoring, courses, integrations, lti, mail, service, similarity, users
from grader.cli.common import RuntimeOption, new_app, run
from grader.errors import RuntimeUnavailableError, SandboxError, UsageError
from grader.sandbox.host.pool import Pool
from grader.sandbox.runtimes import image

app = new_app("Run a course.")
for commands in (service, users, courses, authoring, integrations, similarity, lti, mail):
    app.add_typer(commands.app)


@app.command()
def doctor(runtime: RuntimeOption = "auto") -> None:
    """Try each guard of each runtime for real. Exits with 0 if a runtime has them all."""
    from grader.sandbox.doctor.guards import examine
    from grader.sandbox.runtimes import candidates

    sound = False
    for kind in candidates(runtime):
        typer.echo(f"{kind.name}:")
        try:
            with closing(Pool.tested(kind())) as pool:
                holds, why_not = examine(pool), pool.runtime.why_no_templates
        except (RuntimeUnavailableError, SandboxError, UsageError) as error:
            typer.echo(textwrap.indent(f"unavailable: {error}", "  "))
            continue
        for guard, problem in holds.items():
            typer.echo(f"  MISSING  {guard}: {problem}" if problem else f"  ok       {guard}")
        if why_not:
            typer.echo(f"  Containers are single-use, and each is started anew: {why_not}.")
        else:
            typer.echo("  Each container is a fork of a template.")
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
