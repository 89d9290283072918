"""The list of one's courses."""

from fastapi import APIRouter, Request, Response

from grader.web.api import courses as api
from grader.web.context import Caller, Db, TheService
from grader.web.rendering import render

router = APIRouter()


@router.get("/courses")
def courses(request: Request, account: Caller, db: Db, service: TheService) -> Response:
    return render(request, "courses.html", courses=api.list_courses(account, db, service))
