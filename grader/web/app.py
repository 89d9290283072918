from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI
from fastapi.concurrency import run_in_threadpool
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from grader.classroom.service import Classroom
from grader.web import api, pages, problems
from grader.web.guards import Guards
from grader.web.waiting import WaitingRoom


def create_app(classroom: Classroom, is_demo: bool = False) -> FastAPI:
    """The app closes the classroom when it stops."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, object]]:
        yield {"waiting_room": WaitingRoom(classroom)}
        await run_in_threadpool(classroom.close)

    app = FastAPIOffline(title="Mutation grader", version="1", redoc_url=None, lifespan=lifespan)
    app.state.classroom, app.state.is_demo = classroom, is_demo
    app.add_middleware(Guards)
    problems.install(app)
    app.include_router(api.router)
    app.include_router(pages.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        """Needs no token."""
        return {"status": "ok"}

    return app
