import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from grader.errors import GraderError, RuntimeUnavailableError
from grader.grading.report import Status
from grader.sandbox.pool import Pool
from grader.sandbox.runtimes import image

ModuleArgument = Annotated[str, typer.Argument(metavar="MODULE", help="Such as M03.3.")]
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


def run(app: typer.Typer) -> NoReturn:
    """Exit codes are verdicts, so wrong usage and our own faults must not exit with 1 or 2."""
    try:
        code = app(standalone_mode=False) or 0
    except typer.TyperException as error:
        if message := error.format_message():
            print(f"{message}\nTry --help.", file=sys.stderr)
        code = Status.ERROR.exit_code
    except GraderError as error:
        print(error, file=sys.stderr)
        code = Status.ERROR.exit_code
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
        code = Status.ERROR.exit_code
    sys.exit(code)


@contextlib.contextmanager
def open_pool(runtime: str) -> Iterator[Pool]:
    try:
        pool = Pool.open(runtime)
    except RuntimeUnavailableError as error:
        if not offer_image(error):
            raise
        pool = Pool.open(runtime)
    with contextlib.closing(pool):
        yield pool


def offer_image(error: RuntimeUnavailableError) -> bool:
    """Build the Docker image if that is what is missing and someone is there to agree."""
    if not (image.is_missing_from(str(error)) and sys.stdin.isatty()):
        return False
    if not typer.confirm("Docker has no sandbox image yet. Build it now?", default=True, err=True):
        return False
    image.build()
    return True
