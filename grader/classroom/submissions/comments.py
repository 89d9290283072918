"""Staff's comments on a submission, which its owner can read."""

from typing import Annotated

from pydantic import Field

from grader.classroom.accounts.actor import Actor
from grader.classroom.fields import Input, Prose
from grader.classroom.storage.tables import (
    Comment,
    Submission,
    now,
)


class NewComment(Input):
    text: Annotated[Prose, Field(min_length=1)]


def add_comment(staff: Actor, submission: Submission, new: NewComment) -> None:
    submission.comments.append(Comment(author=staff.user, text=new.text, sent_at=now()))
    staff.record(f"commented on submission {submission.id} of {submission.user.email}")
