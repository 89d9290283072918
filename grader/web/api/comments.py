"""Routes for comments, and for the files that they are about."""

from typing import Annotated

from fastapi import APIRouter, Path, Response

from grader.classroom.conversations import comments, news, requests
from grader.classroom.conversations.anonymity import neutral_name
from grader.classroom.conversations.reading import visible_comments
from grader.classroom.storage.tables import Submission
from grader.classroom.submissions.source import unpacked
from grader.errors import NotFoundError
from grader.submission.figures import figure_in
from grader.submission.uploads import File
from grader.web.context import Me, NamedSubmission, RowId, Staff
from grader.web.documents import CommentDocument, Document
from grader.web.downloads import Download, in_place

router = APIRouter(prefix="/submissions/{submission_id}")

FileNumber = Annotated[int, Path(ge=1)]


class Content(Document):
    number: int
    name: str
    size: int
    is_figure: bool


@router.get("/comments")
def list_comments(me: Me, submission: NamedSubmission) -> list[CommentDocument]:
    """Oldest first. A student gets none that is held. This marks nothing as read."""
    return CommentDocument.all_on(me, submission)


@router.post("/comments", status_code=204)
def comment(staff: Staff, submission: NamedSubmission, new: comments.NewComment) -> None:
    """The student can read one on the whole submission at once. Others wait for the marks."""
    comments.add_comment(staff, submission, new)


@router.put("/comments/{comment_id}", status_code=204)
def edit_comment(
    me: Me, submission: NamedSubmission, comment_id: RowId, new: comments.Text
) -> None:
    comments.edit_comment(me, submission, comment_id, new)


@router.delete("/comments/{comment_id}", status_code=204)
def delete_comment(me: Me, submission: NamedSubmission, comment_id: RowId) -> None:
    """Replies to it stay, and a request that it answered is open again."""
    comments.delete_comment(me, submission, comment_id)


@router.post("/comments/{comment_id}/send", status_code=204)
def send_comment(staff: Staff, submission: NamedSubmission, comment_id: RowId) -> None:
    """Let the student read a held comment of yours before the marks are published."""
    comments.send_comment(staff, submission, comment_id)


@router.post("/comments/{comment_id}/replies", status_code=201)
def reply(
    me: Me, submission: NamedSubmission, comment_id: RowId, new: requests.Reply
) -> CommentDocument:
    """A student's reply opens the conversation. Staff's answers that thread."""
    return CommentDocument.of(me, submission, requests.reply(me, submission, comment_id, new))


@router.post("/read", status_code=204)
def mark_read(me: Me, submission: NamedSubmission) -> None:
    """Its comments and its marks are no longer new to you."""
    news.mark_read(me, submission, news.unread_among(me, visible_comments(me, submission)))


@router.get("/contents")
def list_contents(submission: NamedSubmission) -> list[Content]:
    """The files, with zips opened. A comment's `file_number` is one of these numbers."""
    return [
        Content(number=n, name=file.name, size=len(file.content), is_figure=bool(_type_of(file)))
        for n, file in enumerate(unpacked(submission), 1)
    ]


@router.get("/contents/{number}", response_class=Download)
def get_content(submission: NamedSubmission, number: FileNumber, unnamed: bool = False) -> Download:
    """With `unnamed`, it is saved under a name that says nothing of its author."""
    file = _file(submission, number)
    return Download(file.content, neutral_name(number, file.name) if unnamed else file.name)


@router.get("/figures/{number}", response_class=Download)
def get_figure(submission: NamedSubmission, number: FileNumber) -> Response:
    """One of the contents for a browser to show, if its bytes are a PNG, JPEG, GIF or PDF."""
    file = _file(submission, number)
    if not (media_type := _type_of(file)):
        raise NotFoundError(f"File {number} is no image or PDF that can be shown.")
    return in_place(file.content, media_type, f"file-{number}")


def _file(submission: Submission, number: int) -> File:
    if number > len(files := unpacked(submission)):
        raise NotFoundError("There is no such file.")
    return files[number - 1]


def _type_of(file: File) -> str:
    return figure.media_type if (figure := figure_in(file)) else ""
