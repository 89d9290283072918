"""Text turned into what a page shows. Only `brief`, `with_code` and `listings` make markup."""

import functools
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from markdown_it import MarkdownIt
from markupsafe import Markup

from grader.course.briefs import brief_html
from grader.grading import percent as percentages
from grader.grading.report import Report
from grader.submission.display import highlighted


@dataclass(frozen=True)
class Listing:
    name: str
    lines: list[Markup]
    marked: set[int]


@functools.cache
def brief(markdown: str) -> Markup:
    return Markup(brief_html(markdown))


@functools.cache
def with_code(description: str) -> Markup:
    return Markup(MarkdownIt("zero").enable("backticks").renderInline(description))


def listings(files: list[tuple[str, str]], report: Report | None, main_name: str) -> list[Listing]:
    """Each file with the lines that the report names. It calls the first file `main_name`."""
    if report is None:
        return []
    locations = report.locations + [each for f in report.findings for each in f.locations]
    coloured = highlighted(tuple(code for _, code in files))
    found = []
    for index, (path, _) in enumerate(files):
        names = {path.rpartition("/")[2], *([main_name] if index == 0 and main_name else [])}
        marked = {each.line for each in locations if each.file in names}
        found.append(Listing(path, list(map(Markup, coloured[index])), marked))
    return found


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
