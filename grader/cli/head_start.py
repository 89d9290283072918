"""Starts the templates of `ol check`, which come up on another core while `ol` itself does.

The arguments are only glanced at, since reading them takes most of the imports. A wrong guess
costs time and nothing else: the pool that takes them over still tests its runtime.
"""

import contextlib
import gc
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from grader.sandbox.host.templates import Templates

_started: list["Templates"] = []


def calm_the_collector() -> None:
    """Commands import a great deal, and by default it would keep walking that."""
    gc.set_threshold(50_000)


@contextlib.contextmanager
def given(arguments: list[str]) -> Iterator[None]:
    elsewhere = ("--remote", "--runtime", "--help", "-h")
    if arguments[:1] == ["check"] and not any(each.startswith(elsewhere) for each in arguments):
        _start(os.environ.get("GRADER_RUNTIME") or "auto")
    try:
        yield
    finally:
        if unused := take():
            unused.close()


def take() -> "Templates | None":
    return _started.pop() if _started else None


def _start(runtime: str) -> None:
    from grader.errors import GraderError
    from grader.sandbox.host.templates import FOR_CATALOGS, FOR_SOLUTIONS, Templates
    from grader.sandbox.runtimes import candidates

    with contextlib.suppress(GraderError, OSError):  # The pool meets it again, and explains it.
        templates = Templates(candidates(runtime)[0]())
        if templates.is_starting(FOR_CATALOGS):
            _started.append(templates)
            templates.is_starting(FOR_SOLUTIONS)
