"""A student's code as it is shown: decoded, highlighted or compared, each under a limit."""

import difflib
import functools
import html
from collections.abc import Mapping

from grader.errors import InvalidSubmissionError
from grader.submission.file_names import is_notebook
from grader.submission.limited import Limit, TooCostlyError, limited
from grader.submission.notebooks import read_notebook
from grader.submission.uploads import File
from grader.text import CUT, clean, source_text

MAX_CHARS_SHOWN = 40_000
MAX_LINES_SHOWN = 1000
NOT_TEXT = "# This file cannot be shown as text."

_THE_REST = "\n# The rest is not shown."
_LIMIT = Limit(cpu_seconds=1)
_BYTES_PER_CHAR = 4
_CACHED = 32


def texts(contents: list[bytes]) -> list[str]:
    """The start of each file."""
    return _texts(tuple(content[: _BYTES_PER_CHAR * MAX_CHARS_SHOWN + 1] for content in contents))


def lines_before_a_gap(shown: str) -> int:
    """How many lines of a text that may have been shortened have their true numbers."""
    start = shown.removesuffix(_THE_REST).partition(CUT)[0]
    return 0 if shown == NOT_TEXT else start.removesuffix("\n").count("\n") + 1


def code_of(file: File) -> bytes:
    try:
        return read_notebook(file).code if is_notebook(file.name) else file.content
    except InvalidSubmissionError:
        return NOT_TEXT.encode()


def diff_of_files(
    before: Mapping[str, bytes], after: Mapping[str, bytes], old_name: str, new_name: str
) -> str:
    """Where there are several files, each one's name follows the two that are given."""
    diffs = []
    for file in (files := dict.fromkeys([*before, *after])):
        old, new = texts([before.get(file, b""), after.get(file, b"")])
        suffix = f"/{file}" if len(files) > 1 else ""
        diffs.append(diff(old, new, old_name + suffix, new_name + suffix))
    return "\n".join(filter(None, diffs))


@functools.lru_cache(_CACHED)
def highlighted(codes: tuple[str, ...]) -> list[list[str]]:
    """Each text as HTML, in one piece for each line. Without colours if they take too long."""
    try:
        pages = limited(_LIMIT, _highlight, codes)
    except TooCostlyError:
        pages = list(map(html.escape, codes))
    return [page.removesuffix("\n").split("\n") for page in pages]


@functools.lru_cache(_CACHED)
def diff(before: str, after: str, old_name: str, new_name: str) -> str:
    """A unified diff. If a short one takes too long to find, it replaces every line."""
    old, new = before.splitlines(), after.splitlines()
    try:
        return limited(_LIMIT, _diff, old, new, old_name, new_name)
    except TooCostlyError:
        head = [f"--- {old_name}", f"+++ {new_name}", f"@@ -1,{len(old)} +1,{len(new)} @@"]
        return "\n".join([*head, *(f"-{line}" for line in old), *(f"+{line}" for line in new)])


@functools.lru_cache(_CACHED)
def _texts(contents: tuple[bytes, ...]) -> list[str]:
    try:
        return limited(_LIMIT, _decode, contents)
    except TooCostlyError:
        return [_start_of(content.decode(errors="replace")) for content in contents]


def _decode(contents: tuple[bytes, ...]) -> list[str]:
    return list(map(_text, contents))


def _text(content: bytes) -> str:
    try:
        return _start_of(source_text(content))
    except (SyntaxError, ValueError, LookupError):
        return NOT_TEXT


def _start_of(text: str) -> str:
    shown = "\n".join(text[:MAX_CHARS_SHOWN].split("\n")[:MAX_LINES_SHOWN])
    return clean(shown, len(shown)) + ("" if shown == text else _THE_REST)


def _highlight(codes: tuple[str, ...]) -> list[str]:
    import pygments
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import PythonLexer

    lexer, formatter = PythonLexer(stripnl=False), HtmlFormatter(nowrap=True)
    return [pygments.highlight(code, lexer, formatter) for code in codes]


def _diff(old: list[str], new: list[str], old_name: str, new_name: str) -> str:
    return "\n".join(difflib.unified_diff(old, new, old_name, new_name, lineterm=""))
