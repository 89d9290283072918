"""A brief as HTML, and the check of its mathematics. `ol` does not import this, to start sooner."""

import functools
import html
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from grader.course.loading import check_brief_encodings
from grader.course.mathematics import MathematicsError, to_mathml
from grader.course.model import SOURCE_ROOT, Course
from grader.errors import CourseError

_OPENING = re.compile(r"\\\[|\$\$|\\begin(\{[\w*]+\})")
_CLOSING = {r"\(": r"\)", r"\[": r"\]", "$$": "$$"}
# Markdown's own use of the same signs, as in `a\[i\]` and `see \[1\]`.
_ESCAPED_BRACKETS = re.compile(r"(?<=[\w\]])\\\[|\\\[[^\W_](?:[^\W_]|[, ])*\\\]")
_TWO_PRICES = re.compile(r"\$\d[^$]*\s\$\d")


def brief_html(markdown: str, addresses: Mapping[str, str] | None = None) -> str:
    """A formula that cannot be rendered is shown as typed, since a stored course may have one.

    `addresses` has those of the files that it may link or show.
    """
    tokens = _PARSER.parse(markdown)
    for token in (child for block in tokens for child in block.children or ()):
        for key in {"href", "src"} & token.attrs.keys():
            name = unquote(str(token.attrs[key])).removeprefix("./").removeprefix(f"{SOURCE_ROOT}/")
            token.attrs[key] = (addresses or {}).get(name, token.attrs[key])
    # The page has the title already.
    if tokens and tokens[0].markup == "#":
        del tokens[:3]
    rendered: str = _PARSER.renderer.render(tokens, _PARSER.options, {})
    return rendered


def inert_html(markdown: str) -> str:
    """For a student's text, which gets no links or images."""
    rendered: str = _inert_parser().render(markdown)
    return rendered


@functools.cache
def _inert_parser() -> MarkdownIt:
    return _parser().disable(["link", "image", "autolink", "reference"])


def check_briefs(course: Course, folder: Path) -> Course:
    check_brief_encodings(course, folder)
    for module in course.modules.values():
        for line, formula in _formulas(module.brief):
            try:
                to_mathml(formula.content.strip(), formula.type != "math_inline")
            except MathematicsError as error:
                start = " ".join(formula.content.split())[:60]
                advice = r". For a dollar sign, write \$" if formula.markup == "$" else ""
                raise CourseError(
                    f"{folder / module.brief_path}:{line}: "
                    f"the formula `{start}` cannot be shown: {error}{advice}"
                ) from error
    return course


def _formulas(markdown: str) -> Iterator[tuple[int, Token]]:
    for block in _PARSER.parse(markdown):
        first_line, at = block.map[0] + 1 if block.map else 1, 0
        for token in block.children or [block]:
            if token.type.startswith("math"):
                at = max(at, block.content.find(token.markup + token.content, at))
                yield first_line + block.content.count("\n", 0, at), token


def _rendered(latex: str, options: dict[str, bool]) -> str:
    try:
        return to_mathml(latex, options["display_mode"])
    except MathematicsError:
        return f"<code>{html.escape(latex)}</code>"


# The texmath plugin drops the text after a closing `\]`, and misses a `\[` within a paragraph.
def _within_a_line(state: StateInline, silent: bool) -> bool:
    opening = state.src[state.pos : state.pos + 2]
    if opening not in (r"\(", r"\[") or _ESCAPED_BRACKETS.match(state.src, state.pos):
        return False
    end = state.src.find(_CLOSING[opening], state.pos + 2, state.posMax)
    if end < 0:
        return False
    if not silent:
        token = state.push("math_inline" if opening == r"\(" else "math_inline_double", "math", 0)
        token.content, token.markup = state.src[state.pos + 2 : end], opening
    state.pos = end + 2
    return True


def _price(state: StateInline, silent: bool) -> bool:
    if not _TWO_PRICES.match(state.src, state.pos, state.posMax):
        return False
    state.pending += "" if silent else "$"
    state.pos += 1
    return True


def _on_its_own_lines(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    def line(number: int) -> str:
        return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]

    if state.is_code_block(first) or not (opening := _OPENING.match(line(first))):
        return False
    closing = _CLOSING.get(opening[0]) or rf"\end{opening[1]}"
    lines = [line(first)[opening.end() :]]
    while closing not in lines[-1] and first + len(lines) < limit:
        lines.append(line(first + len(lines)))
        if state.isEmpty(first + len(lines) - 1) and not opening[1]:
            return False
    latex, closed, after = "\n".join(lines).partition(closing)
    if not closed or after.strip():
        return False
    if not silent:
        state.line = first + len(lines)
        token = state.push("math_block", "math", 0)
        token.content = opening[0] + latex + closing if opening[1] else latex
        token.map = [first, state.line]
    return True


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.use(dollarmath_plugin, renderer=_rendered, double_inline=True)
    parser.inline.ruler.before("escape", "math_brackets", _within_a_line)
    parser.inline.ruler.before("math_inline", "price", _price)
    parser.block.ruler.before("fence", "math_lines", _on_its_own_lines, {"alt": ["paragraph"]})
    return parser


_PARSER = _parser()
