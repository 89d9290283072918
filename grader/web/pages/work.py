"""What `code.html` and `comments.html` show of a submission, on whichever page includes them."""

from dataclasses import dataclass
from typing import Any

from fastapi import Request

from grader.classroom.access.permissions import may_see_reference
from grader.classroom.access.viewer import Viewer
from grader.classroom.access.visible_standings import record_behind
from grader.classroom.storage.tables import Submission
from grader.classroom.submissions import source
from grader.web.documents import CommentDocument, SubmissionDocument
from grader.web.formatting import Listing, listings


@dataclass(frozen=True)
class Work:
    id: str
    back: str
    files: list[str]
    code: list[Listing]
    comments: list[CommentDocument]
    previous: str | None
    show_reference: bool


def code_and_comments(
    request: Request,
    me: Viewer,
    submission: Submission,
    *,
    anonymous: bool = False,
    back: str = "",
    document: SubmissionDocument | None = None,
) -> dict[str, Any]:
    """The two templates' context, whose one key is `work`. Include neither inside a form.

    `anonymous` hides who the students are. `back` is the path, with any query, to which a form
    returns, if not the submission's page. `document` spares making it again.
    """
    document = document or SubmissionDocument.in_full(me, submission)
    files = source.code_files(me, submission) if document.report else []
    code = listings(files, document.report)
    if anonymous:
        code = [Listing(f"File {number}", each.blocks) for number, each in enumerate(code, 1)]
    previous, show_reference = None, False
    module = next((m for m in me.modules() if m.id == submission.module), None)
    if module and not anonymous:
        history = record_behind(me, submission)[0].history
        earlier = [entry.id for entry in history if entry.received_at < submission.received_at]
        previous, show_reference = earlier[-1] if earlier else None, may_see_reference(me, module)
    names = [] if anonymous else document.files
    work = Work(submission.id, back, names, code, document.comments, previous, show_reference)
    return {"work": work}
