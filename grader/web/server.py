import socket
from collections.abc import Callable

import uvicorn

from grader.classroom import demo, people
from grader.classroom.service import Classroom
from grader.classroom.tables import Purpose
from grader.errors import UsageError
from grader.settings import Settings
from grader.web.app import create_app


def serve(
    settings: Settings, host: str, port: int, with_demo: bool, say: Callable[[str], None]
) -> None:
    # Bound first, so that a taken port stops us before a second set of workers starts.
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise UsageError(f"Cannot listen on {host}:{port}: {error}. Try --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if with_demo:
        settings = settings.model_copy(
            update={"data_dir": settings.data_dir / "demo", "database_url": None}
        )
    classroom = Classroom(settings)
    if with_demo:
        demo.fill(classroom)

    shown_host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    shown_host = f"[{shown_host}]" if ":" in shown_host else shown_host
    address = f"http://{shown_host}:{listener.getsockname()[1]}"
    say(f"Serving {classroom.course.manifest.title} at {address} on {classroom.pool.runtime.name}")
    with classroom.sessions() as session:
        instructor = people.first_instructor(session)
        if instructor.password_hash:
            say(f"Sign in at {address}/sign-in")
        else:
            link = f"{address}/enter/{people.issue(session, instructor, Purpose.SIGN_IN)}"
            session.commit()
            say(f"Sign in as {instructor.email} (this link works once): {link}")

    # No access log: the paths of sign-in links are secrets.
    config = uvicorn.Config(
        create_app(classroom, with_demo),
        log_level="warning",
        access_log=False,
        timeout_graceful_shutdown=10,
    )
    uvicorn.Server(config).run([listener])
