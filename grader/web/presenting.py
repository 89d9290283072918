"""Text turned into what a page shows. Only `brief`, `with_code` and `highlighted` make markup."""

import functools
import re
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

import latex2mathml.converter
import pygments
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from grader.grading.report import Report
from grader.reports.places import mentioned_lines

_MAX_SIDE = 8
_NUMBER = r"\s*-?(?:[\d.]+(?:e[-+]?\d+)?|nan|inf)\s*"
_MATRIX = re.compile(r"(\w+) = (?:np\.array\()?\[(\[[^=]*\])\]\)?")


@dataclass(frozen=True)
class Listing:
    name: str
    text: str
    marked: set[int]


@functools.cache
def brief(markdown: str) -> Markup:
    def mathematics(latex: str, options: dict[str, bool]) -> str:
        display = "block" if options["display_mode"] else "inline"
        return latex2mathml.converter.convert(latex, display=display)

    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.use(dollarmath_plugin, renderer=mathematics)
    # The page has the title already.
    return Markup(parser.render(re.sub(r"\A# .*\n", "", markdown)))


@functools.cache
def with_code(description: str) -> Markup:
    return Markup(MarkdownIt("zero").enable("backticks").renderInline(description))


def highlighted(code: str) -> list[Markup]:
    """One piece for each line."""
    html = pygments.highlight(code, PythonLexer(stripnl=False), HtmlFormatter(nowrap=True))
    return [Markup(line) for line in html.removesuffix("\n").split("\n")]


def matrices(text: str) -> list[tuple[str, list[list[str]]]]:
    """Small matrices that stand as `name = [[...]]`, or none unless all of the text is such."""
    found = []
    for statement in re.split(r"\n(?=\w+ = )", text.strip()):
        match = _MATRIX.fullmatch(statement)
        rows = [row.split(",") for row in re.findall(r"\[([^\[\]]*)\]", match[2])] if match else []
        if not match or not rows or max(len(rows), *map(len, rows)) > _MAX_SIDE:
            return []
        if not all(re.fullmatch(_NUMBER, cell) for row in rows for cell in row):
            return []
        found.append((match[1], [[_short(cell.strip()) for cell in row] for row in rows]))
    return found


def inputs(code: str) -> list[tuple[str, list[list[str]]]]:
    return [matrix for line in code.splitlines() for matrix in matrices(line)]


def marked_lines(
    files: list[tuple[str, str]], report: Report | None, main_name: str
) -> list[Listing]:
    """The first file is the main one, which the report calls by its proper name."""
    if report is None:
        return []
    text = "\n".join([report.message, *(f"{f.message}\n{f.traceback}" for f in report.findings)])
    listings = []
    for index, (path, code) in enumerate(files):
        names = {path.rpartition("/")[2], *([main_name] if index == 0 and main_name else [])}
        listings.append(Listing(path, code, set(mentioned_lines(text, names))))
    return listings


def moment(when: datetime, zone: ZoneInfo) -> str:
    return f"{when.astimezone(zone):%a %d %b %Y, %H:%M}"


def zone_of(when: datetime, zone: ZoneInfo) -> str:
    """Abbreviations such as CST mean several zones."""
    offset = when.astimezone(zone).isoformat()[-6:]
    return "UTC" if zone.key == "UTC" else f"{zone.key}, UTC{offset}"


def percent(share: float | None) -> str:
    return "–" if share is None else f"{round(100 * share, 1):g}%"  # noqa: RUF001


def _short(number: str) -> str:
    try:
        return f"{float(number):.10g}"
    except ValueError:
        return number
