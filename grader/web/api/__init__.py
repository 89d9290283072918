"""The routes under /api/v1."""

from fastapi import APIRouter

from grader.web.api import (
    account,
    comments,
    courses,
    coursework,
    deadlines,
    gradebook,
    learning_system,
    mail,
    marking,
    membership,
    mistakes,
    people,
    requests,
    similarity,
    staff,
    teams,
    updates,
)
from grader.web.problems import DOCUMENTED

router = APIRouter(prefix="/api/v1", responses=DOCUMENTED)
router.include_router(coursework.router, tags=["Modules and submissions"])
router.include_router(comments.router, tags=["Comments and requests"])
router.include_router(requests.router, tags=["Comments and requests"])
router.include_router(account.router, tags=["Account"])
router.include_router(courses.router, tags=["Courses"])
router.include_router(updates.router, tags=["Courses"])
router.include_router(staff.router, tags=["Staff"])
router.include_router(gradebook.router, tags=["Gradebook"])
router.include_router(mistakes.router, tags=["The class's mistakes"])
router.include_router(marking.router, tags=["Marking by hand"])
router.include_router(deadlines.router, tags=["Extensions and late days"])
router.include_router(people.router, tags=["People"])
router.include_router(membership.router, tags=["People"])
router.include_router(mail.router, tags=["People"])
router.include_router(teams.router, tags=["Teams"])
router.include_router(learning_system.router, tags=["Learning systems"])
router.include_router(similarity.router, tags=["Similarity"])
