"""A comment's Markdown as HTML in which nothing can run or fetch."""

import functools

from markdown_it import MarkdownIt

from grader.errors import UsageError
from grader.submission.limited import Limit, TooCostlyError, limited

_LIMIT = Limit(cpu_seconds=1)


def to_html(text: str) -> str:
    try:
        return limited(_LIMIT, _render, text)
    except TooCostlyError as error:
        raise UsageError("This Markdown takes too long to lay out. Use fewer brackets.") from error


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("https://", "http://", "mailto:"))


@functools.cache
def _parser() -> MarkdownIt:
    # A line that starts with # is Python's comment more often than a heading. With references,
    # a short text could repeat a long address many times.
    left_out = ["image", "heading", "lheading", "reference"]
    return _Parser("commonmark", {"html": False, "breaks": True}).disable(left_out)


def _render(text: str) -> str:
    parser = _parser()
    tokens = parser.parse(text)
    for token in (child for block in tokens for child in block.children or ()):
        if token.type == "link_open":
            token.attrs["rel"] = "nofollow noreferrer"
    html: str = parser.renderer.render(tokens, parser.options, {})
    return html
