"""`grader lti`: the learning systems that may launch this server."""

from typing import TYPE_CHECKING, Annotated

import typer

from grader.cli.database import opened_session
from grader.errors import UsageError

if TYPE_CHECKING:
    from grader.classroom.storage.tables import Platform

app = typer.Typer()
commands = typer.Typer(no_args_is_help=True, help="Register learning systems, by LTI 1.3.")
app.add_typer(commands, name="lti")

Name = Annotated[str, typer.Argument(help="What people call it, such as Canvas.")]
Domains = Annotated[
    list[str] | None,
    typer.Option(
        "--trust", metavar="DOMAIN", help="Believe its addresses at this domain. Repeatable."
    ),
]
Deployments = Annotated[
    list[str] | None, typer.Option("--deployment", metavar="ID", help="Repeatable.")
]
Audience = Annotated[str | None, typer.Option(help="If it is not the token URL.")]


@commands.command()
def invite(name: Name, domains: Domains = None) -> None:
    """Print a URL with which one learning system can register itself, within a week."""
    from grader.integrations.lti import registering

    site = _site()
    with opened_session() as db:
        secret = registering.invite(db, name, domains or [])
    _warn_unless(domains)
    typer.echo(f"{site}/lti/register/{secret}")


@commands.command()
def urls() -> None:
    """Print what a learning system asks for, when a tool is added by hand."""
    from grader.integrations.lti import platforms

    site = _site()
    with opened_session() as db:
        platforms.make_key(db)
    typer.echo(f"Login initiation URL:  {site}{platforms.LOGIN_PATH}")
    typer.echo(f"Redirect, target link and deep linking URL:  {site}{platforms.LAUNCH_PATH}")
    typer.echo(f"Public key set URL:  {site}{platforms.KEYS_PATH}")


@commands.command()
def add(
    name: Name,
    issuer: Annotated[str, typer.Option()],
    client_id: Annotated[str, typer.Option()],
    auth_url: Annotated[str, typer.Option()],
    token_url: Annotated[str, typer.Option()],
    keys_url: Annotated[str, typer.Option()],
    deployments: Deployments = None,
    token_audience: Audience = None,
    domains: Domains = None,
) -> None:
    """Register a learning system by hand."""
    from grader.integrations.lti import platforms

    given = _given(
        name=name,
        issuer=issuer,
        client_id=client_id,
        auth_url=auth_url,
        token_url=token_url,
        keys_url=keys_url,
        deployments=deployments,
        token_audience=token_audience,
        domains=domains,
    )
    with opened_session() as db:
        platform = platforms.add(db, given)
    _warn_unless(domains)
    _show(platform)
    typer.echo("Registered. An instructor links a course by opening the grader from it.")


@commands.command()
def change(
    name: Name,
    deployments: Deployments = None,
    domains: Domains = None,
    remove_those: Annotated[
        bool, typer.Option("--remove", help="Take those ids and domains away.")
    ] = False,
    auth_url: str | None = None,
    token_url: str | None = None,
    keys_url: str | None = None,
    token_audience: Audience = None,
) -> None:
    """Add deployments or trusted domains to a learning system, or change its URLs."""
    from grader.integrations.lti import platforms

    news = _given(
        auth_url=auth_url, token_url=token_url, keys_url=keys_url, token_audience=token_audience
    )
    with opened_session() as db:
        platform = platforms.named(db, name)
        platforms.change(platform, news, deployments or [], domains or [], remove_those)
    _show(platform)


@commands.command("list")
def list_platforms() -> None:
    """List the learning systems that are registered."""
    from grader.integrations.lti import platforms

    with opened_session() as db:
        known = platforms.every(db)
    for platform in known:
        _show(platform)
    if not known:
        typer.echo("No learning system is registered.")


@commands.command()
def remove(
    name: Name, yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False
) -> None:
    """Forget a learning system. People keep their accounts and work, but cannot come through it."""
    from grader.integrations.lti import platforms

    with opened_session() as db:
        name = platforms.named(db, name).name
    if not yes:
        typer.confirm(f"Remove {name}, with its links to courses?", abort=True)
    with opened_session() as db:
        platforms.remove(db, platforms.named(db, name))
    typer.echo(f"Removed {name}.")


def _given(**options: object) -> dict[str, object]:
    return {name: value for name, value in options.items() if value is not None}


def _site() -> str:
    from grader.settings import read_settings

    if site := read_settings().public_url:
        return site
    raise UsageError("Set GRADER_PUBLIC_URL to the address at which people reach this server.")


def _warn_unless(domains: list[str] | None) -> None:
    if not domains:
        warning = "Without --trust DOMAIN, whoever has an account here must first sign in to it."
        typer.echo(warning, err=True)


def _show(platform: "Platform") -> None:
    facts = {
        "issuer": platform.issuer,
        "client id": platform.client_id,
        "deployments": ", ".join(platform.deployments) or "none, so every launch is refused",
        "trusted for": ", ".join(platform.domains) or "no domain",
        "auth URL": platform.auth_url,
        "token URL": platform.token_url,
        "token audience": platform.token_audience,
        "keys URL": platform.keys_url,
    }
    typer.echo("\n".join([platform.name, *(f"  {k:<15} {v}" for k, v in facts.items() if v)]))
