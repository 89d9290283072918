"""Routes for regrade requests, the staff's inbox, and what is new."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query

from grader.classroom.conversations import inbox, news, requests
from grader.classroom.conversations.comments import Seen, Text
from grader.classroom.conversations.window import window_of
from grader.classroom.fields import PAGE_SIZE
from grader.classroom.jobs import regrades
from grader.classroom.storage.tables import Conversation, RequestState
from grader.web.context import Me, NamedSubmission, Staff, TheClassroom
from grader.web.documents import CommentDocument, Document, RegradeDocument

router = APIRouter()


class RequestDocument(Document):
    state: RequestState | None
    """Null until a student has written."""
    asks_regrade: bool
    closes_at: datetime | None
    """The last moment to ask for a regrade. Null without a result, or if requests are off."""
    is_in_time: bool


class NewsDocument(Document):
    count: int
    """As in the site's navigation: for staff, the number of open requests."""
    items: list[news.News]


@router.get("/submissions/{submission_id}/request")
def get_request(me: Me, submission: NamedSubmission) -> RequestDocument:
    stored, window = me.db.get(Conversation, submission.id), window_of(me, submission)
    return RequestDocument(
        state=stored.state if stored else None,
        asks_regrade=bool(stored and stored.asks_regrade),
        closes_at=window.closes_at,
        is_in_time=window.is_open,
    )


@router.post("/submissions/{submission_id}/request", status_code=201)
def ask_for_regrade(me: Me, submission: NamedSubmission, reason: Text) -> CommentDocument:
    """A student asks staff to look again. It changes no grade by itself."""
    return CommentDocument.of(me, submission, requests.ask_for_regrade(me, submission, reason))


@router.post("/submissions/{submission_id}/request/close", status_code=204)
def close_request(staff: Staff, submission: NamedSubmission, read: Seen | None = None) -> None:
    """Close it without an answer."""
    requests.close(staff, submission, read or Seen())


@router.post("/submissions/{submission_id}/request/regrade", status_code=201)
def regrade_sender(
    staff: Staff, submission: NamedSubmission, classroom: TheClassroom
) -> RegradeDocument:
    """Run the tests again on its sender's submissions to the module. The request stays open."""
    module = staff.module(submission.module)
    started = regrades.start(staff, classroom.queue, module, submission.user)
    return RegradeDocument.model_validate(started)


@router.get("/requests")
def list_requests(staff: Staff, only: Annotated[inbox.Filter, Query()]) -> inbox.Inbox:
    """The open ones, oldest first, and then the others, newest first. 50 at a time."""
    return inbox.inbox(staff, only)


@router.get("/news")
def get_news(me: Me) -> NewsDocument:
    """The latest 50 comments, answers and marks that you have not read on your submissions."""
    return NewsDocument(count=news.count(me), items=news.newest(me, PAGE_SIZE))
