"""Pages call the API's own functions, so the two cannot drift apart."""

from fastapi import APIRouter

from grader.web.pages import account, dashboard, people, work

router = APIRouter(include_in_schema=False)
for part in (work, account, dashboard, people):
    router.include_router(part.router)
