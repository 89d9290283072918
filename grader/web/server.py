"""`grader serve`: the site, a watch on the course's folder and, by default, a worker."""

import contextlib
import resource
import socket
import sys
import time
from collections.abc import Callable

import uvicorn
from fastapi import FastAPI

from grader.classroom import memory
from grader.classroom.accounts import credentials, users, ways_in
from grader.classroom.courses.stored import latest_offer
from grader.classroom.courses.watcher import CourseWatcher
from grader.classroom.demo import first_course, made_up_class, term
from grader.classroom.grades import standings
from grader.classroom.jobs.periodic import PeriodicCallback
from grader.classroom.jobs.worker import Worker
from grader.classroom.service import Classroom, Service
from grader.classroom.storage.scope import offering_of
from grader.classroom.storage.tables import Purpose, Review
from grader.course.model import Course
from grader.errors import CourseError, UsageError
from grader.integrations import background
from grader.settings import Settings
from grader.web.app import create_app
from grader.web.middleware.connections import ImpatientConnection

_LOOK_AT_COURSE_SECONDS = 2
_PATIENCE_SECONDS = 5
_OPEN_FILES = 2**16
_UNREAD_MILLISECONDS = 60_000


def serve(
    settings: Settings, host: str, port: int, with_demo: bool, say: Callable[[str], None]
) -> None:
    if with_demo:
        settings = settings.model_copy(
            update={"data_dir": settings.data_dir / "demo", "database_url": None}
        )
    with contextlib.ExitStack() as stack:
        # The port is bound first, so that a taken one stops us before anything else starts.
        listener = stack.enter_context(_listen(host, port))
        service = stack.enter_context(contextlib.closing(Service(settings)))
        classroom = service.classroom()
        added = first_course.files() if with_demo and not settings.course else None
        watch = CourseWatcher(classroom.courses, settings.course, added)
        grading = "with workers elsewhere"
        if settings.workers:
            worker = stack.enter_context(contextlib.closing(Worker(service)))
            grading = f"on {worker.pool.runtime.name}"
        course = _first_course(classroom, say)
        stack.callback(PeriodicCallback("course watch", _LOOK_AT_COURSE_SECONDS, watch.look).close)
        with classroom.sessions.begin() as db:
            if not (is_archived := offering_of(db).archived):
                standings.refresh_where_due(db)
        if with_demo and not is_archived:
            _begin_demo(service, stack)

        stack.enter_context(background.start(service))

        address = _address(host, listener)
        site = settings.public_url or address
        where = site if site == address else f"{site} (from {address})"
        say(f"Serving {course.manifest.title} at {where} {grading}")
        say(_sign_in_line(classroom, site))
        for who, secret in made_up_class.sign_in_secrets(classroom).items() if with_demo else ():
            link = f"{site}/enter/{secret}"
            say(f"Or as {who}, in a private window: {link}")
        # uvicorn ends the process by the signal that stopped it, so the app must close the stack.
        app = create_app(service, with_demo, lambda: server.should_exit, stack.close)
        server: uvicorn.Server = uvicorn.Server(configure(app, settings))
        _allow_many_connections()
        memory.settle()
        server.run([listener])


def _begin_demo(service: Service, stack: contextlib.ExitStack) -> None:
    to_mark = [made_up_class.fill(service)]

    def mark() -> None:
        if to_mark and term.mark_once_graded(service.classroom(), to_mark[0]):
            to_mark.clear()

    stack.callback(PeriodicCallback("demo marking", 1, mark).close)


def configure(app: FastAPI, settings: Settings) -> uvicorn.Config:
    proxies = settings.trusted_proxies
    return uvicorn.Config(
        app,
        http=ImpatientConnection,
        ws="none",
        # With None, uvicorn reads FORWARDED_ALLOW_IPS, and else trusts loopback.
        forwarded_allow_ips=None if proxies is None else [str(proxy) for proxy in proxies],
        log_config=None,
        access_log=False,  # The paths of sign-in links are secrets.
        timeout_graceful_shutdown=10,
    )


def _allow_many_connections() -> None:
    """One client could fill the usual limit of 1,024 open files with idle connections."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
    if 0 <= soft < wanted:
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise UsageError(f"Cannot listen on {host}:{port}: {error}. Try --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if sys.platform == "linux":
        # Only the kernel can tell a client that reads nothing from one that reads slowly.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, _UNREAD_MILLISECONDS)
    return listener


def _first_course(classroom: Classroom, say: Callable[[str], None]) -> Course:
    """Wait for the review of the course on disk, and give the last course that was accepted."""
    began = time.monotonic()
    has_worker, told, step = classroom.settings.workers, False, ""
    while True:
        with classroom.sessions() as db:
            offer = latest_offer(db)
            assert offer is not None
            decided = offer.review != Review.PENDING
            with contextlib.suppress(CourseError):
                # While an offer is being built, the last good course is served.
                if decided or offer.problem or not has_worker:
                    return classroom.courses.current(db)
        if decided:
            raise CourseError(offer.problem)
        if not (has_worker or told):
            say("Waiting for a `grader worker` to check the course.")
            told = True
        if has_worker and not told and time.monotonic() > began + _PATIENCE_SECONDS:
            say("Checking that each reference passes ...")
            told = True
        if offer.problem not in ("", step):
            say(step := offer.problem)
        time.sleep(0.05)


def _address(host: str, listener: socket.socket) -> str:
    shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{shown}]' if ':' in shown else shown}:{listener.getsockname()[1]}"


def _sign_in_line(classroom: Classroom, address: str) -> str:
    with classroom.sessions.begin() as db:
        instructor = users.first_instructor(db)
        if ways_in.can_return(db, instructor):
            return f"Sign in at {address}/sign-in"
        secret = credentials.replace(db, users.account_of(instructor), Purpose.SIGN_IN)
        link = f"{address}/enter/{secret}"
        return f"Sign in as {instructor.email} (this link works once): {link}"
