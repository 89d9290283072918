"""Puts the routes, the middleware and the error handlers together."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI
from fastapi.concurrency import run_in_threadpool
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from grader.classroom.service import Service
from grader.classroom.storage.turns import Turns
from grader.web import api, monitoring, pages, problems
from grader.web.context import FORM_LIMITS
from grader.web.long_polls import LongPolls
from grader.web.middleware.bodies import WholeBodies
from grader.web.middleware.course_prefix import CoursePrefix, with_prefixed_paths
from grader.web.middleware.headers import SecurityHeaders
from grader.web.middleware.public_url import PublicUrl
from grader.web.urls import Urls


def create_app(
    service: Service,
    is_demo: bool = False,
    is_stopping: Callable[[], bool] = lambda: False,
    on_stop: Callable[[], object] = lambda: None,
) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, object]]:
        yield {"long_polls": LongPolls(service, is_stopping), "turns": Turns()}
        await run_in_threadpool(on_stop)

    app = FastAPIOffline(
        title="Mutation grader",
        version="1",
        redoc_url=None,
        lifespan=lifespan,
        form_limits=FORM_LIMITS,
    )
    app.state.service, app.state.is_demo = service, is_demo
    app.state.url_for = Urls(pages.router, app.router)
    app.add_middleware(WholeBodies, refuse=problems.problem)
    app.add_middleware(SecurityHeaders)
    app.add_middleware(CoursePrefix)
    if service.settings.public_url:
        app.add_middleware(PublicUrl, url=service.settings.public_url)
    problems.install(app)
    app.include_router(api.router)
    app.include_router(monitoring.router)
    app.include_router(pages.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"), name="static")
    describe = app.openapi
    app.openapi = lambda: with_prefixed_paths(describe())  # type: ignore[method-assign]
    return app
