"""`grader mail`."""

from typing import Annotated

import typer

app = typer.Typer()


@app.command("mail")
def send_trial(address: Annotated[str, typer.Argument(metavar="ADDRESS")]) -> None:
    """Send a trial mail with the GRADER_SMTP_* settings, and print the mail server's answer."""
    from grader.integrations.mail.messages import Letter, Mailbox
    from grader.integrations.mail.smtp import MailServer
    from grader.settings import read_settings

    server = MailServer(settings := read_settings())
    text = f"The grader at {settings.public_url} can send mail."
    answer = server.send(Letter(Mailbox.parse(address), "A trial mail from the grader", [text]))
    typer.echo(f"The mail server took it: {answer}")
