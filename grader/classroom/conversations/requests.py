"""A student's regrade request or reply, and what staff do with it."""

from datetime import datetime

from sqlalchemy import func, select

from grader.classroom.access.viewer import Viewer
from grader.classroom.conversations.comments import Seen, Text, append, changing
from grader.classroom.conversations.markdown import to_html
from grader.classroom.conversations.news import announce_answer
from grader.classroom.conversations.reading import find_comment, shown_since
from grader.classroom.conversations.window import window_of
from grader.classroom.storage.tables import Comment, Submission
from grader.errors import ConflictError

MAX_COMMENTS_OF_A_STUDENT = 30
"""On one module."""


class Reply(Text, Seen):
    pass


def ask_for_regrade(me: Viewer, submission: Submission, reason: Text) -> Comment:
    if me.user.is_staff:
        raise ConflictError("Staff need not ask: they can start a regrade themselves.")
    html = to_html(reason.text)
    with changing(me, submission, "asked about"):
        window = window_of(me, submission)
        _check_may_write(me, submission, window.days)
        if window.closes_at is None:
            raise ConflictError("This submission has no result yet.")
        if not window.is_open:
            raise ConflictError(f"Regrade requests closed on {_moment(me, window.closes_at)}.")
        if request_waits(submission):
            raise ConflictError("A regrade request is waiting already. Reply to it to add to it.")
        append(me, submission, comment := Comment(text=reason.text, html=html, asks_regrade=True))
    return comment


def reply(me: Viewer, submission: Submission, comment_id: int, new: Reply) -> Comment:
    """It is sent at once. Staff's answers what the students have written in that thread."""
    html = to_html(new.text)
    with changing(me, submission, "replied on"):
        to = find_comment(me, submission, comment_id)
        if not shown_since(me, submission, to):
            raise ConflictError("That comment is held, and a reply would not be. Add a comment.")
        if not me.user.is_staff:
            window = window_of(me, submission)
            _check_may_write(me, submission, window.days)
            if not window.takes_reply(to.thread):
                when = _moment(me, window.threads.get(to.thread, to.at))
                raise ConflictError(f"Replies to this comment closed on {when}.")
        comment = Comment(text=new.text, html=html, thread_id=to.thread)
        comment.file_number, comment.file = to.file_number, to.file
        comment.cell, comment.line = to.cell, to.line
        append(me, submission, comment)
        for each in submission.comments if me.user.is_staff else ():
            is_unanswered = not (each.by_staff or each.answer_id)
            if each.thread == to.thread and is_unanswered and new.includes(each):
                each.answer_id, each.is_closed = comment.id, False
        announce_answer(me.db, submission, comment)
    return comment


def close(staff: Viewer, submission: Submission, read: Seen) -> None:
    """Take a conversation out of the open ones without an answer."""
    with changing(staff, submission, "closed the request on"):
        if not (waiting := [comment for comment in submission.comments if comment.waits]):
            raise ConflictError("Nothing waits here. Someone may have answered it just now.")
        if not all(map(read.includes, waiting)):
            raise ConflictError("The student has written again. Reload, and read that first.")
        for comment in waiting:
            comment.is_closed = True


def request_waits(submission: Submission) -> bool:
    return any(comment.asks_regrade and comment.waits for comment in submission.comments)


def comments_left(me: Viewer, module_id: str) -> int:
    # With a join, SQLite might start from all of the module's submissions.
    module = select(Submission.module).filter_by(id=Comment.submission_id).scalar_subquery()
    written = (
        select(func.count())
        .select_from(Comment)
        .where(Comment.author_id == me.user.id, ~Comment.by_staff)
        .where(module == module_id)
    )
    return max(0, MAX_COMMENTS_OF_A_STUDENT - me.db.scalars(written).one())


def _check_may_write(me: Viewer, submission: Submission, days: int) -> None:
    if not days:
        raise ConflictError(f"{submission.module} takes no regrade requests or replies.")
    if not comments_left(me, submission.module):
        raise ConflictError(
            f"You have written {MAX_COMMENTS_OF_A_STUDENT} comments on {submission.module}, which "
            "is the most. You can still edit them."
        )


def _moment(me: Viewer, when: datetime) -> str:
    return f"{when.astimezone(me.zone):%a %d %b %Y, %H:%M} ({me.zone.key})"
