"""Chooses where `ol` gets its course: a folder, a kit, the bundled one, or a server."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from grader.cli.common import open_pool
from grader.cli.output import say
from grader.course.loading import MANIFEST, load_course
from grader.course.model import Course
from grader.student import login
from grader.student.backend import Backend
from grader.student.local import LocalBackend

if TYPE_CHECKING:
    from grader.student.remote import RemoteBackend

_KIT = Path("kit")


def local_course(folder: Path | None) -> Course:
    return load_course(folder or (_KIT if (_KIT / MANIFEST).is_file() else None))


@contextmanager
def backend_for(
    module_id: str | None,
    remote: bool,
    folder: Path | None,
    runtime: str = "auto",
    seed: int = 0,
    spares: int = 0,
) -> Iterator[Backend]:
    """A module that is not on this machine is looked for on the server, after a login.

    It is not if the course's `folder` was named.
    """
    course = None if remote else local_course(folder)
    is_here = course and (
        not module_id or module_id.casefold() in map(str.casefold, course.modules)
    )
    if course and (is_here or folder or not login.exists()):
        with local_backend(course, runtime, seed, spares) as local:
            yield local
    else:
        with remote_backend(login.current()) as backend:
            yield backend


@contextmanager
def local_backend(
    course: Course, runtime: str, seed: int = 0, spares: int = 0
) -> Iterator[LocalBackend]:
    with ExitStack() as stack:
        yield LocalBackend(
            course, lambda: stack.enter_context(open_pool(runtime, spares)), say, seed
        )


@contextmanager
def remote_backend(to: login.Login) -> Iterator["RemoteBackend"]:
    from grader.student.client import Client
    from grader.student.remote import RemoteBackend

    with closing(Client(to, say)) as client:
        yield RemoteBackend(client, say)
