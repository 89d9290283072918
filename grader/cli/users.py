"""`grader user`: people, and their ways in."""

from typing import TYPE_CHECKING, Literal

import typer

from grader.cli.common import InOption
from grader.cli.database import opened_session
from grader.errors import UsageError

if TYPE_CHECKING:
    from sqlalchemy.orm import Session

    from grader.classroom.storage.tables import Account

app = typer.Typer()
commands = typer.Typer(no_args_is_help=True, help="Add people, and let them in.")
app.add_typer(commands, name="user")


@commands.command("add")
def add_user(
    email: str,
    role: Literal["student", "ta", "instructor"] = "student",
    name: str = "",
    slug: InOption = None,
) -> None:
    """Add a person to a course. The last line of output is an API token, shown only this once."""
    from grader.classroom.accounts import credentials, users, ways_in
    from grader.classroom.storage.tables import Purpose, Role

    with opened_session(slug) as session:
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


@commands.command("link")
def make_link(email: str) -> None:
    """Print a single-use link for setting a password: only its path, without GRADER_PUBLIC_URL."""
    from grader.classroom.accounts import credentials, ways_in
    from grader.classroom.storage.tables import Purpose

    with opened_session() as session:
        if not ways_in.has_passwords(session):
            raise UsageError(f"{ways_in.NO_PASSWORDS} `grader user enter` prints a sign-in link.")
        secret = credentials.replace(session, _account(session, email), Purpose.PASSWORD)
    typer.echo(_link("welcome", secret))


@commands.command("enter")
def enter(email: str) -> None:
    """Print a single-use link that signs someone in, even with passwords off or sign-on down."""
    from grader.classroom.accounts import credentials, identities
    from grader.classroom.storage.tables import Purpose

    with opened_session() as session:
        was_doubtful = identities.open_all_courses(session, account := _account(session, email))
        secret = credentials.replace(session, account, Purpose.SIGN_IN)
    if was_doubtful:
        typer.echo(
            "A course awaited them, and another's instructor could have had their account. So its "
            "password, sessions and tokens have ended.",
            err=True,
        )
    typer.echo(_link("enter", secret))


@commands.command("detach")
def detach(email: str) -> None:
    """Remove an account's identities at the school's systems, and end its sessions and tokens."""
    from grader.classroom.accounts import identities
    from grader.settings import read_settings

    with opened_session() as session:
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
