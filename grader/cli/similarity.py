"""`grader similar`."""

import typer

app = typer.Typer()
