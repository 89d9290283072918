"""`--format`: the option, and writing a result in the chosen format."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from grader.cli.output import write_lines, write_text
from grader.reports.formats import SUFFIXES, render
from grader.reports.graded import Graded

if TYPE_CHECKING:
    Format = str
else:
    Format = Literal[tuple(SUFFIXES)]

_NAMES = " or ".join(", ".join(SUFFIXES).rsplit(", ", 1))
FormatOption = Annotated[Format, typer.Option("--format", metavar="F", help=f"{_NAMES}.")]


def show(
    results: list[Graded], form: Format, output: Path | None, all_modules: bool = False
) -> None:
    rendered = render(form, results, all_modules)
    if isinstance(rendered, str):
        write_text(rendered, output)
    else:
        write_lines(rendered, output)
    if form == "github" and (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
        with open(summary, "a", encoding="utf-8") as file:
            print(render("markdown", results), end="", file=file)
