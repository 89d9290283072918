"""Where `ol` starts. Its commands are imported only once a check has its head start."""

import sys

from grader.cli import head_start

_INTERRUPTED = 130
"""As Typer exits, once it is running."""


def main() -> None:
    head_start.calm_the_collector()
    try:
        with head_start.given(sys.argv[1:]):
            from grader.cli.common import run
            from grader.cli.student import app

            run(app)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
