"""Routes for the caller's courses."""

from fastapi import APIRouter

from grader.classroom.accounts.users import enrolments
from grader.classroom.storage.tables import Role
from grader.web.context import Caller, Db, TheService
from grader.web.documents import Document

router = APIRouter()


class CourseLine(Document):
    slug: str
    title: str
    term: str
    archived: bool
    role: Role
    awaits_link: bool
    """You can enter it once you have opened a link from its staff."""


@router.get("/courses")
def list_courses(account: Caller, db: Db, service: TheService) -> list[CourseLine]:
    """Those that you are in, the newest first."""
    return [
        CourseLine(
            slug=offering.slug,
            title=service.title_of(offering),
            term=offering.term,
            archived=offering.archived,
            role=user.role,
            awaits_link=user.awaits_link,
        )
        for user, offering in reversed(enrolments(db, account))
        if user.role != Role.DROPPED
    ]
