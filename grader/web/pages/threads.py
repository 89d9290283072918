"""Comments in threads, each put where a page can show it."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from grader.classroom.conversations.window import Window
from grader.web.documents import CommentDocument
from grader.web.formatting import Listing

Spot = tuple[int | None, int | None, int | None]
"""A file's number, a cell and a line. With no line it is the end of the cell, or of the file."""

APART: Spot = (None, None, None)


@dataclass(frozen=True)
class Thread:
    comments: list[CommentDocument]
    place: str
    """In words. Empty for the whole submission."""
    is_past_the_page: bool
    takes_reply: bool
    closes_at: datetime | None
    """For a student's reply."""


def threads_by_spot(
    comments: list[CommentDocument],
    code: dict[int, Listing],
    figures: Collection[int],
    window: Window | None,
) -> dict[Spot, list[Thread]]:
    """`window` is None for staff, who may always reply."""
    grouped = defaultdict[int, list[CommentDocument]](list)
    for comment in comments:
        grouped[comment.thread].append(comment)
    found = defaultdict[Spot, list[Thread]](list)
    for key, thread in grouped.items():
        first = thread[0]
        spot = _spot(first, code, figures)
        found[spot].append(
            Thread(
                thread,
                _in_words(first),
                bool(first.cell or first.line) and spot[1:] != (first.cell, first.line),
                window.takes_reply(key) if window else not thread[-1].held,
                window.threads.get(key) if window else None,
            )
        )
    return dict(found)


def _spot(comment: CommentDocument, code: dict[int, Listing], figures: Collection[int]) -> Spot:
    number, cell, line = comment.file_number, comment.cell, comment.line
    if number not in code:
        return (number, None, None) if number in figures else APART
    for block in code[number].blocks:
        if block.cell == cell and block.is_real:
            return number, cell, line if line and line <= block.true_lines else None
    return number, None, None


def _in_words(comment: CommentDocument) -> str:
    cell, line = comment.cell and f"cell {comment.cell}", comment.line and f"line {comment.line}"
    return ", ".join(filter(None, [comment.file, cell or "", line or ""]))
