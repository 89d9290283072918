from fastapi import APIRouter

from grader.web.api import account, people, staff, work
from grader.web.problems import DOCUMENTED

router = APIRouter(prefix="/api/v1", responses=DOCUMENTED)
router.include_router(work.router, tags=["Modules and submissions"])
router.include_router(account.router, tags=["Account"])
router.include_router(staff.router, tags=["Staff"])
router.include_router(people.router, tags=["People"])
