"""The one filter on which comments a person sees."""

from datetime import datetime

from grader.classroom.access.viewer import Viewer
from grader.classroom.storage.tables import Comment, Submission
from grader.errors import NotFoundError


def shown_since(viewer: Viewer, submission: Submission, comment: Comment) -> datetime | None:
    """Since when students can read it. None while it is held."""
    published = viewer.rules(submission.module).marks_published_at
    return comment.sent_at or (published and max(published, comment.at))


def visible_comments(viewer: Viewer, submission: Submission) -> list[Comment]:
    return [
        comment
        for comment in submission.comments
        if viewer.user.is_staff or shown_since(viewer, submission, comment)
    ]


def find_comment(viewer: Viewer, submission: Submission, comment_id: int) -> Comment:
    """A held comment is refused to a student just like one that does not exist."""
    for comment in visible_comments(viewer, submission):
        if comment.id == comment_id:
            return comment
    raise NotFoundError("There is no such comment. Its author may have deleted it.")
