"""Where results go. Rich is imported only when it is needed, since it takes a while."""

import contextlib
import importlib
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

import typer

from grader.errors import UsageError
from grader.reports.formats.json import json_line

if TYPE_CHECKING:
    from rich.text import Text

OutputOption = Annotated[
    Path | None, typer.Option("--output", metavar="FILE", help="Write the result here.")
]


def say(message: str) -> None:
    """Print to standard error, which keeps the message out of a piped result."""
    typer.echo(message, err=True)


def write_json(document: object, output: Path | None = None) -> None:
    write_text(json_line(document), output)


def write_text(text: str, output: Path | None = None) -> None:
    with _opened(output) as stream:
        stream.buffer.write(text.encode(errors="replace"))
        stream.flush()


def write_lines(lines: Iterable["Text"], output: Path | None = None) -> None:
    from rich.console import Console

    with _opened(output) as stream:
        console = Console(file=stream, soft_wrap=True)
        if joined := list(lines):
            console.print(*joined, sep="\n")


def prepare_lines() -> None:
    """Import Rich ahead, at a time when the command would only wait."""
    importlib.import_module("rich.console")


def clear_screen() -> None:
    from rich.console import Console

    Console().clear()


@contextlib.contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@contextlib.contextmanager
def spinner(label: str) -> Iterator[None]:
    from rich.console import Console

    console = Console(stderr=True)
    with console.status(label) if console.is_terminal else contextlib.nullcontext():
        yield


@contextlib.contextmanager
def _opened(output: Path | None) -> Iterator[TextIO]:
    if output is None:
        yield sys.stdout
        return
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        with output.open("w", encoding="utf-8") as stream:
            yield stream
    except OSError as error:
        raise UsageError(f"Cannot write {output}: {error.strerror}.") from error
