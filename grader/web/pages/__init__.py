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
    learning_system,
    lti_launch,
    lti_setup,
    mail,
    marking,
    marking_queue,
    membership,
    mistakes,
    people,
    policy,
    requests,
    reset,
    rubric,
    sign_on,
    similarity,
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
    sign_on,
    reset,
    mail,
    similarity,
    learning_system,
    lti_launch,
    lti_setup,
):
    router.include_router(part.router)
