"""Pages call the API's own functions, so the two cannot drift apart."""

from fastapi import APIRouter

from grader.web.pages import (
    account,
    comments,
    courses,
    coursework,
    dashboard,
    deadlines,
    gradebook,
    marking,
    marking_queue,
    membership,
    mistakes,
    people,
    policy,
    requests,
    rubric,
    teams,
    updates,
)

router = APIRouter(include_in_schema=False)
for part in (
    coursework,
    comments,
    requests,
    account,
    courses,
    updates,
    dashboard,
    policy,
    deadlines,
    gradebook,
    marking,
    marking_queue,
    rubric,
    membership,
    mistakes,
    people,
    teams,
):
    router.include_router(part.router)
