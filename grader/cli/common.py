"""The options, the error handling and the pool that both commands share."""

import contextlib
import gc
import io
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, NoReturn, TypeVar

import typer

from grader.cli import head_start
from grader.course.loading import load_course
from grader.errors import GraderError, RuntimeUnavailableError
from grader.grading.report import Status
from grader.sandbox.host.pool import Pool
from grader.sandbox.runtimes import image

T = TypeVar("T")


def complete_module(incomplete: str) -> list[str]:
    folder = os.environ.get("GRADER_COURSE")
    with contextlib.suppress(GraderError):
        known = load_course(Path(folder) if folder else None).modules
        return [module_id for module_id in known if module_id.startswith(incomplete)]
    return []


InOption = Annotated[
    str | None,
    typer.Option("--in", metavar="SLUG", help="The server's course. By default, its first."),
]
ModuleArgument = Annotated[
    str, typer.Argument(metavar="MODULE", help="Such as M03.3.", autocompletion=complete_module)
]
RefDepsOption = Annotated[
    bool, typer.Option("--ref-deps", help="Use the reference for missing or failing dependencies.")
]
SeedOption = Annotated[
    int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="Chooses the random inputs.")
]
CourseOption = Annotated[
    Path | None,
    typer.Option(
        "--course", envvar="GRADER_COURSE", metavar="DIR", help="Default: the bundled course."
    ),
]
RuntimeOption = Annotated[
    str,
    typer.Option(
        "--runtime",
        envvar="GRADER_RUNTIME",
        metavar="NAME",
        help="auto, bubblewrap, docker, or process (no container).",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def new_app(about: str) -> typer.Typer:
    return typer.Typer(
        help=about,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def run(app: typer.Typer) -> NoReturn:
    """Exit codes are statuses, so wrong usage and our own faults must not exit with 1 or 2."""
    head_start.calm_the_collector()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        code = app(standalone_mode=False) or 0
    except typer.TyperException as error:
        if message := error.format_message():
            print(f"{message}\nTry --help.", file=sys.stderr)
        code = Status.ERROR.exit_code
    except (GraderError, OSError, typer.Abort) as error:
        print(error, file=sys.stderr)
        code = Status.ERROR.exit_code
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
        code = Status.ERROR.exit_code
    gc.freeze()
    sys.exit(code)


def open_pool(runtime: str, spares: int = 0) -> contextlib.AbstractContextManager[Pool]:
    return contextlib.closing(with_image(lambda: Pool.open(runtime, spares, head_start.take())))


def with_image(start: Callable[[], T]) -> T:
    """Build the Docker image if that is what is missing and someone is there to agree."""
    try:
        return start()
    except RuntimeUnavailableError as error:
        question = "Docker has no sandbox image yet. Build it now?"
        can_ask = image.is_missing_from(str(error)) and sys.stdin.isatty()
        if not (can_ask and typer.confirm(question, default=True, err=True)):
            raise
    image.build()
    return start()
