"""Pages call the API's own functions, so the two cannot drift apart."""

from fastapi import APIRouter

from grader.web.pages import account, courses, coursework, dashboard, mistakes, people, teams

router = APIRouter(include_in_schema=False)
for part in (coursework, account, courses, dashboard, mistakes, people, teams):
    router.include_router(part.router)
