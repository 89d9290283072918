"""`--format`. Each rendering is imported when it is asked for, so that `ol` starts quickly."""

import os
from pathlib import Path
from typing import Annotated, Literal

import typer

from grader.cli.output import write_json, write_lines, write_text
from grader.reports.graded import Graded

Format = Literal["terminal", "json", "junit", "github", "gradescope", "prairielearn", "markdown"]
FormatOption = Annotated[
    Format,
    typer.Option(
        "--format",
        metavar="F",
        help="terminal, json, junit, github, gradescope, prairielearn or markdown.",
    ),
]


def show(results: list[Graded], form: Format, output: Path | None, many: bool = False) -> None:
    reports = [result.report for result in results]
    match form:
        case "json":
            write_json(reports if many else reports[0], output)
        case "terminal":
            from grader.reports.terminal import course_lines, report_lines

            write_lines(course_lines(reports) if many else report_lines(reports[0]), output)
        case "junit":
            from grader.reports.junit import junit

            write_text(junit(reports), output)
        case "gradescope" | "prairielearn":
            from grader.reports.platforms import gradescope, prairielearn

            write_json((gradescope if form == "gradescope" else prairielearn)(reports), output)
        case "markdown":
            from grader.reports.markdown import markdown

            write_text(markdown(reports), output)
        case "github":
            from grader.reports.github import github
            from grader.reports.markdown import markdown

            write_text(github(results), output)
            if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
                with open(summary, "a", encoding="utf-8") as file:
                    file.write(markdown(reports))
