"""A page of the gradebook."""

from dataclasses import dataclass

from sqlalchemy import select

from grader.classroom.access.viewer import Viewer
from grader.classroom.accounts.searching import has_word
from grader.classroom.analytics.sections import in_section
from grader.classroom.fields import PAGE_SIZE, Input, Line, PageNumber
from grader.classroom.gradebook.book import Book, GradebookRow
from grader.classroom.gradebook.cells import Caveat, Missing
from grader.classroom.gradebook.histogram import Histogram, histogram
from grader.classroom.storage.tables import Standing
from grader.errors import UsageError


class GradebookChoices(Input):
    """The histogram is of `module`, or else of the totals."""

    q: Line = ""
    section: Line = ""
    missing: Missing = "blank"
    module: Line = ""
    page: PageNumber = 1


@dataclass(frozen=True)
class GradebookColumn:
    id: str
    title: str
    points: float
    caveats: dict[Caveat, int]
    has_submissions: bool
    """Whether any counts for a grade."""


@dataclass(frozen=True)
class Gradebook:
    modules: list[GradebookColumn]
    left_out: list[str]
    """Drafts, and modules that are not released yet."""
    items: list[GradebookRow]
    next_page: int | None
    histogram: Histogram | None
    """A search has none."""


def gradebook(staff: Viewer, only: GradebookChoices) -> Gradebook:
    book, modules = Book(staff, only.missing, only.section), staff.course.modules
    shown = staff.module(only.module).id if only.module else None
    if shown and shown not in book.points:
        raise UsageError(f"{shown} is not released, so the gradebook leaves it out.")
    query = book.students().where(*map(has_word, only.q.split()))
    found = staff.db.scalars(query.limit(PAGE_SIZE + 1).offset((only.page - 1) * PAGE_SIZE)).all()
    sent = _with_submissions(book)
    return Gradebook(
        modules=[
            GradebookColumn(
                key, modules[key].manifest.title, book.points[key], caveats, key in sent
            )
            for key, caveats in book.caveats().items()
        ],
        left_out=[key for key in modules if key not in book.points],
        items=book.rows(found[:PAGE_SIZE], book.points),
        next_page=only.page + 1 if len(found) > PAGE_SIZE else None,
        histogram=None if only.q else histogram(book, shown),
    )


def _with_submissions(book: Book) -> set[str]:
    if not book.points:
        return set()
    counted = select(Standing.user_id).where(Standing.counted_id.is_not(None))
    counted = in_section(counted, Standing.user_id, book.section)
    firsts = [counted.filter_by(module=key).limit(1).scalar_subquery() for key in book.points]
    found = book.staff.db.execute(select(*firsts)).one()
    return {key for key, someone in zip(book.points, found, strict=True) if someone}
