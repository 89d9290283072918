"""Text as a page shows it. Only `brief`, `with_code`, `coloured` and `listings` make markup."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from zoneinfo import ZoneInfo

from markdown_it import MarkdownIt
from markupsafe import Markup

from grader.classroom.grades.arithmetic import GradeStep
from grader.course.briefs import brief_html
from grader.grading import percent as percentages
from grader.grading.report import Location, Report, Status
from grader.reports import wording
from grader.submission.display import highlighted, lines_before_a_gap, texts
from grader.submission.file_names import is_notebook
from grader.submission.notebook_display import THE_REST, Output, shown_cells
from grader.submission.uploads import File


@dataclass(frozen=True)
class Block:
    """A Python file, or a cell of a notebook."""

    lines: list[Markup]
    marked: set[int]
    cell: int | None = None
    prose: Markup = Markup()  # noqa: RUF009
    outputs: Sequence[Output] = ()
    true_lines: int = 0
    """How many of the first lines are the file's own, before any part is left out."""
    is_real: bool = True
    """Not so if it stands for the cells that are left out."""


@dataclass(frozen=True)
class Listing:
    file: File
    blocks: list[Block]


def brief(markdown: str, addresses: dict[str, str]) -> Markup:
    return _brief(markdown, tuple(addresses.items()))


@functools.cache
def _brief(markdown: str, addresses: tuple[tuple[str, str], ...]) -> Markup:
    return Markup(brief_html(markdown, dict(addresses)))


@functools.lru_cache(4096)
def with_code(description: str) -> Markup:
    return Markup(MarkdownIt("zero").enable("backticks").renderInline(description))


def listings(files: list[tuple[File, str]], report: Report | None) -> list[Listing]:
    """Each file with the lines that the report names, under its own name or the one beside it."""
    if report is None:
        return []
    locations = report.locations + [each for f in report.findings for each in f.locations]
    locations += filter(None, [report.line_to_look_at])
    scripts = [file.content for file, _ in files if not is_notebook(file.name)]
    shown = texts(scripts)
    coloured = zip(shown, highlighted(tuple(shown)), strict=True)
    found: list[Listing] = []
    for file, graded_as in files:
        names = {file.path.name, graded_as.rpartition("/")[2]}
        here = [each for each in locations if each.file in names]
        if not is_notebook(file.name):
            text, lines = next(coloured)
            marked, true_lines = {each.line for each in here}, lines_before_a_gap(text)
            blocks = [Block(list(map(Markup, lines)), marked, true_lines=true_lines)]
        elif graded_as or not found:
            blocks = _cells(file.content, here)
        else:
            continue  # Each can weigh megabytes, and this one was not graded.
        found.append(Listing(file, blocks))
    return found


def coloured(codes: Iterable[str]) -> list[list[Markup]]:
    return [list(map(Markup, lines)) for lines in highlighted(tuple(codes))]


def _cells(notebook: bytes, locations: list[Location]) -> list[Block]:
    cells = shown_cells(notebook)
    coloured = iter(highlighted(tuple(cell.content for cell in cells if cell.is_code)))
    return [
        Block(
            list(map(Markup, next(coloured))) if cell.is_code else [],
            {each.line for each in locations if each.cell == cell.number},
            cell.number,
            Markup("" if cell.is_code else cell.content),
            cell.outputs,
            lines_before_a_gap(cell.content) if cell.is_code else 0,
            cell.is_code or cell.content != THE_REST,
        )
        for cell in cells
    ]


def cell(number: float | str) -> str:
    return f"{float(number):.10g}"


def moment(when: datetime, zone: ZoneInfo) -> str:
    return f"{when.astimezone(zone):%a %d %b %Y, %H:%M}"


def zone_of(when: datetime, zone: ZoneInfo) -> str:
    """The zone's name and offset, since an abbreviation such as CST means several zones."""
    offset = when.astimezone(zone).isoformat()[-6:]
    return "UTC" if zone.key == "UTC" else f"{zone.key}, UTC{offset}"


def percent(share: float | None) -> str:
    return "–" if share is None else percentages.percent(share)  # noqa: RUF001


def points(number: float) -> str:
    return f"{number:.2f}".rstrip("0").rstrip(".")


def changes(steps: Sequence[GradeStep]) -> list[str]:
    """Between the totals as they are shown, so that the column adds up to the last of them."""
    totals = [percentages.signed_percent(step.total) for step in steps]
    moves = [round(after - before, 2) + 0.0 for before, after in pairwise([0.0, *totals])]
    shown = [f"{move:{'+' if index else ''}.10g}%" for index, move in enumerate(moves)]
    return [each.replace("-", "−") for each in shown]  # noqa: RUF001


def out_of(share: float, full: float) -> str:
    return percentages.points(share, full)


def headline(report: Report, worth: float | None, is_final: bool = True) -> str:
    """A score is never shown without what it is worth."""
    if not report.tests or report.status == Status.BLOCKED:
        return wording.headline(report)
    return f"{wording.headline(report)}, worth {percent(worth or 0)}{'' if is_final else ' so far'}"
