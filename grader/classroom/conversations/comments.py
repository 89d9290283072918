"""Writing, changing and deleting comments."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from pydantic import BeforeValidator, Field
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.classroom.access.viewer import Viewer
from grader.classroom.conversations import news
from grader.classroom.conversations.markdown import to_html
from grader.classroom.conversations.places import AskedPlace, find_place
from grader.classroom.conversations.reading import find_comment, shown_since
from grader.classroom.fields import Input, Prose
from grader.classroom.storage.database import lock_for_writing
from grader.classroom.storage.tables import (
    Comment,
    Conversation,
    RequestState,
    Submission,
    UnreadComment,
    now,
)
from grader.errors import ForbiddenError, NotFoundError


def _one_sign_a_line(text: object) -> object:
    """A browser counts a line's end as one character, and sends two."""
    return text.replace("\r\n", "\n") if isinstance(text, str) else text


class Text(Input):
    text: Annotated[Prose, Field(min_length=1), BeforeValidator(_one_sign_a_line)]
    """Markdown."""


class Seen(Input):
    seen: Annotated[int, Field(ge=0, lt=2**31)] | None = None
    """The id of the last comment that staff have read. Any after it goes on waiting."""

    def includes(self, comment: Comment) -> bool:
        return self.seen is None or comment.id <= self.seen


class NewComment(Text, AskedPlace, Seen):
    send_now: bool | None = None
    """If not given, only a comment on the whole submission goes before the marks."""
    answers: bool = False
    """It answers all that the students have asked, and so is sent now."""


def add_comment(staff: Viewer, submission: Submission, new: NewComment) -> Comment:
    place, html = find_place(submission, new), to_html(new.text)
    goes_now = new.answers or (place.file is None if new.send_now is None else new.send_now)
    with changing(staff, submission, "commented on"):
        comment = Comment(text=new.text, html=html, **vars(place))
        append(staff, submission, comment, goes_now)
        for each in submission.comments:
            if new.answers and each.waits and new.includes(each):
                each.answer_id = comment.id
        news.announce_answer(staff.db, submission, comment)
    return comment


def edit_comment(me: Viewer, submission: Submission, comment_id: int, new: Text) -> Comment:
    html = to_html(new.text)
    with changing(me, submission, "edited a comment on"):
        comment = _own(me, submission, comment_id)
        if new.text != comment.text:
            comment.text, comment.html = new.text, html
            # What a comment said while it was held is nothing to students.
            if shown_since(me, submission, comment):
                comment.edited_at = now()
                news.announce_comment(me.db, submission, comment)
    return comment


def send_comment(staff: Viewer, submission: Submission, comment_id: int) -> None:
    with changing(staff, submission, "sent a held comment on"):
        comment = _own(staff, submission, comment_id)
        comment.sent_at = shown_since(staff, submission, comment) or now()


def delete_comment(me: Viewer, submission: Submission, comment_id: int) -> None:
    """Replies to it stay, and what it answered waits again."""
    with changing(me, submission, "deleted a comment on"):
        comment = _own(me, submission, comment_id)
        me.db.execute(delete(UnreadComment).filter_by(comment_id=comment.id))
        me.db.delete(comment)
        me.db.flush()
        me.db.expire(submission, ["comments"])
        for asked in submission.comments:
            if asked.answer_id == comment_id:
                later = (c for c in submission.comments if c.id > comment_id and c.by_staff)
                asked.answer_id = next((c.id for c in later if c.thread == asked.thread), None)


def append(me: Viewer, submission: Submission, comment: Comment, goes_now: bool = True) -> None:
    """Within `changing`."""
    comment.author, comment.by_staff, comment.at = me.user, me.user.is_staff, now()
    comment.sent_at = comment.at if goes_now else None
    submission.comments.append(comment)
    me.db.flush()
    news.announce_comment(me.db, submission, comment)


@contextmanager
def changing(me: Viewer, submission: Submission, action: str) -> Iterator[None]:
    """Nobody else writes on the submission meanwhile. At the end it is all committed."""
    db = me.db
    try:
        lock_for_writing(db, f"comments {submission.id}")
        is_there = select(Submission.id).filter_by(id=submission.id)
        if not db.scalar(is_there.with_for_update(read=True, key_share=True)):
            raise NotFoundError("There is no such submission.")  # Its student has been erased.
        theirs = select(Comment).filter_by(submission_id=submission.id)
        db.scalars(theirs.execution_options(populate_existing=True)).all()
        db.expire(submission, ["comments"])
        yield
        sum_up(db, submission)
        if me.user.is_staff:
            is_anonymous = me.policy(submission.module).anonymous_marking
            whose = submission.module if is_anonymous else submission.user.email
            me.record(f"{action} submission {submission.id} of {whose}")
        db.commit()
    except BaseException:
        db.rollback()
        raise


def _own(me: Viewer, submission: Submission, comment_id: int) -> Comment:
    comment = find_comment(me, submission, comment_id)
    if not is_author(me, comment):
        raise ForbiddenError("Only its author can change a comment.")
    return comment


def is_author(me: Viewer, comment: Comment) -> bool:
    """Someone who has left the staff no longer speaks for it."""
    return comment.author_id == me.user.id and (me.user.is_staff or not comment.by_staff)


def sum_up(db: Session, submission: Submission) -> None:
    stored = db.get(Conversation, submission.id, populate_existing=True)
    if not (asked := [comment for comment in submission.comments if not comment.by_staff]):
        if stored:
            db.delete(stored)
        return
    row = stored or Conversation(submission_id=submission.id, module=submission.module)
    if waiting := [comment for comment in asked if comment.waits]:
        row.state, row.since = RequestState.OPEN, waiting[0].at
    else:
        row.state = RequestState.CLOSED if asked[-1].is_closed else RequestState.ANSWERED
        row.since = asked[-1].at
    requests = {comment.thread for comment in asked if comment.asks_regrade}
    row.asks_regrade = any(comment.thread in requests for comment in waiting or asked)
    db.add(row)
