"""What `code.html` and `comments.html` show of a submission, on whichever page includes them."""

from dataclasses import dataclass, replace
from typing import Any

from fastapi import Request
from markupsafe import Markup

from grader.classroom.access.permissions import may_see_reference
from grader.classroom.access.viewer import Viewer
from grader.classroom.access.visible_standings import record_behind
from grader.classroom.conversations import news, requests
from grader.classroom.conversations.anonymity import Mask, neutral_name
from grader.classroom.conversations.window import Window, window_of
from grader.classroom.storage.tables import Conversation, RequestState, Submission
from grader.classroom.submissions import source
from grader.submission.figures import MAX_FIGURES_SHOWN, Figure, figure_in
from grader.submission.uploads import File
from grader.web.context import is_background
from grader.web.documents import CommentDocument, SubmissionDocument
from grader.web.formatting import Listing, listings
from grader.web.pages.threads import Spot, Thread, threads_by_spot
from grader.web.rendering import url_for

MAX_FILES_LINKED = 50


@dataclass(frozen=True)
class Work:
    id: str
    back: str
    aside: bool
    anonymous: bool
    names: dict[int, str]
    """By file number, as they are shown."""
    downloads: list[tuple[str, str]]
    code: dict[int, Listing]
    figures: dict[int, Figure]
    more_figures: int
    previous: str | None
    show_reference: bool
    comments: list[CommentDocument]
    threads: dict[Spot, list[Thread]]
    state: RequestState | None
    holds: bool
    """The marks are not published."""
    may_write: bool
    is_at_the_limit: bool
    window: Window | None
    """A student's."""
    request_waits: bool


def code_and_comments(
    request: Request,
    me: Viewer,
    submission: Submission,
    *,
    anonymous: bool = False,
    back: str = "",
    document: SubmissionDocument | None = None,
    beside_a_form: bool = True,
) -> dict[str, Any]:
    """The two templates' context, whose one key is `work`. Include neither inside a form.

    `anonymous` hides who the students are. `back` is the path, with any query, to which a form
    returns, if not the submission's page. That page is never reloaded if it is `beside_a_form`,
    which would lose what was entered. `document` spares making it again.
    """
    document = document or SubmissionDocument.in_full(me, submission)
    files = source.unpacked(submission) if document.report else []
    shown = source.code_files(me, submission, files) if files else []
    numbers = {id(file): number for number, file in enumerate(files, 1)}
    code = {numbers[id(each.file)]: each for each in listings(shown, document.report)}
    figures = [(n, figure) for n, file in enumerate(files, 1) if (figure := figure_in(file))]
    names, comments = {number: file.name for number, file in enumerate(files, 1)}, document.comments
    if anonymous:
        mask = Mask(owner.user for owner in submission.owners)
        names = {number: neutral_name(number, name) for number, name in names.items()}
        names |= {numbers[id(file)]: graded_as for file, graded_as in shown if graded_as}
        code = {number: _masked_listing(each, mask) for number, each in code.items()}
        comments = [_masked_comment(each, mask, names) for each in comments]

    window = None if me.user.is_staff else window_of(me, submission)

    may_be_asked = window is not None and (window.is_open or bool(comments))
    is_at_the_limit = may_be_asked and not requests.comments_left(me, submission.module)
    stored = me.db.get(Conversation, submission.id) if comments else None
    previous, show_reference = (None, False) if anonymous else _comparisons(me, submission)
    work = Work(
        id=submission.id,
        back=back,
        aside=bool(back) and beside_a_form,
        anonymous=anonymous,
        names=names,
        downloads=_downloads(request, document, names if anonymous else None),
        code=code,
        figures=dict(figures[:MAX_FIGURES_SHOWN]),
        more_figures=len(figures[MAX_FIGURES_SHOWN:]),
        previous=previous,
        show_reference=show_reference,
        comments=comments,
        threads=threads_by_spot(comments, code, dict(figures[:MAX_FIGURES_SHOWN]), window),
        state=stored.state if stored else None,
        holds=not me.rules(submission.module).marks_published_at,
        may_write=not me.offering.archived,
        is_at_the_limit=is_at_the_limit,
        window=window,
        request_waits=requests.request_waits(submission),
    )
    unread = [each.id for each in comments if each.is_new]
    if not is_background(request) and news.mark_read(me, submission, unread):
        request.state.news = news.count(me)
    return {"work": work}


def _comparisons(me: Viewer, submission: Submission) -> tuple[str | None, bool]:
    if not (module := next((m for m in me.modules() if m.id == submission.module), None)):
        return None, False
    history = record_behind(me, submission)[0].history
    earlier = [entry.id for entry in history if entry.received_at < submission.received_at]
    return earlier[-1] if earlier else None, may_see_reference(me, module)


def _downloads(
    request: Request, document: SubmissionDocument, neutral: dict[int, str] | None
) -> list[tuple[str, str]]:
    """A zip has names inside, so an anonymous page offers its files one by one."""
    key = document.id
    if neutral is None:
        return [
            (name, url_for(request, "get_file", submission_id=key, position=position))
            for position, name in enumerate(document.files)
        ]
    return [
        (name, url_for(request, "get_content", submission_id=key, number=number) + "?unnamed=true")
        for number, name in list(neutral.items())[:MAX_FILES_LINKED]
    ]


def _masked_listing(listing: Listing, mask: Mask) -> Listing:
    blocks = [
        replace(
            block,
            lines=[Markup(mask.html(line)) for line in block.lines],
            prose=Markup(mask.html(block.prose)),
            outputs=[replace(output, text=mask.text(output.text)) for output in block.outputs],
        )
        for block in listing.blocks
    ]
    return Listing(File("", b""), blocks)


def _masked_comment(comment: CommentDocument, mask: Mask, names: dict[int, str]) -> CommentDocument:
    number = comment.file_number
    return comment.model_copy(
        update={
            "author": comment.author if comment.by_staff else "Student",
            "html": mask.html(comment.html),
            "file": number and names.get(number, f"file-{number}"),
        }
    )
