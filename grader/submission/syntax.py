"""Checks that a file is Python that can be graded. Source stays bytes, which Python decodes.

`parse` and `too_costly` can take any time and memory, so a student's file gets to them only
through `limited`.
"""

import ast
import codecs
import re
import sys
import warnings
from collections.abc import Iterable, Iterator

from grader.errors import InvalidSubmissionError
from grader.parsing import syntax_tree
from grader.submission.uploads import File, check_source_size
from grader.text import clean, source_text

_NOTEBOOK = "is a notebook. Let its name end in .ipynb."
_PDF = "is a PDF, not Python. Send the .py file itself, with any PDF beside it."
_OTHER_FORMATS = {
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "is saved as UTF-16. Save it again as UTF-8.",
    (b"%PDF",): _PDF,
    (b"{\\rtf",): "is rich text, not Python. Save it again as plain text.",
    (b"PK\x03\x04",): "is an archive or an office document, not Python. Send the .py file itself.",
}

# What an older Python takes for a syntax error: the first version that has it, and a pattern.
_NEWER_SYNTAX = {
    "A `type` statement": ((3, 12), r"^type \w+.*="),
    "A list of type parameters": ((3, 12), r"^(async )?(def|class) \w+\["),
    "A default for a type parameter": ((3, 13), r"^(async )?(def|class|type) \w+\[[^\]]*="),
    "Using an f-string's own quotes, a backslash or a line break inside its braces": (
        (3, 12),
        r"""(?i)\b(r?f|fr)(["'])((?!\2).)*\{((?!\2)[^}])*((\2|\\).*\2|$)""",
    ),
    "A t-string": ((3, 14), r"""(?i)(^|[\s=(,])(r?t|tr)["']"""),
    "`except A, B` without brackets": ((3, 14), r"^except\*? [\w.]+(, ?[\w.]+)+:"),
}
_SLOW_FINALLY_DEPTH = 7
_SLOW_KEYWORDS = 1000


def not_python(file: File) -> InvalidSubmissionError:
    by_suffix = _PDF if file.path.suffix.lower() == ".pdf" else None
    problem = by_suffix or _other_format(file.content) or "is not a Python file. Send a .py file."
    return InvalidSubmissionError(f"{file.name} {problem}")


def parse(file: File, compiles: bool = True) -> ast.Module:
    """The file's tree. Only compiling finds every error that an import would."""
    check_source_size(file)
    if problem := _other_format(file.content):
        raise InvalidSubmissionError(f"{file.name} {problem}")
    try:
        with warnings.catch_warnings(action="ignore"):
            # With a real file name, a syntax error would quote that file's line from this disk.
            if compiles:
                compile(file.content, "<submission>", "exec", dont_inherit=True)
            return syntax_tree(file.content, "<submission>")
    # The parser's own stack overflows as a MemoryError.
    except (RecursionError, MemoryError) as error:
        message = f"{file.name} nests too deep for Python. Split its longest expression."
        raise too_costly([file], message) from error
    except (SyntaxError, ValueError, LookupError) as error:
        raise _invalid(file, error) from error


def too_costly(files: Iterable[File], otherwise: str) -> InvalidSubmissionError:
    """Why these files cannot be compiled in the time and memory that they are given."""
    for file in files:
        for line, cause in _slow_constructs(file):
            return _at(file, line, f"this takes too long to compile, since {cause}")
    return InvalidSubmissionError(otherwise)


def _slow_constructs(file: File) -> Iterator[tuple[int, str]]:
    try:
        with warnings.catch_warnings(action="ignore"):
            waiting: list[tuple[ast.AST, int]] = [(syntax_tree(file.content, "<submission>"), 0)]
    except (SyntaxError, ValueError, LookupError, RecursionError, MemoryError):
        return
    for node, depth in waiting:
        if isinstance(node, ast.Try | ast.TryStar) and node.finalbody:
            if (depth := depth + 1) == _SLOW_FINALLY_DEPTH:
                yield node.lineno, "try/finally is nested so deep. Move some into functions."
        elif isinstance(node, ast.Call | ast.ClassDef) and len(node.keywords) > _SLOW_KEYWORDS:
            yield node.lineno, f"it has {len(node.keywords):,} keyword arguments. Use a dict."
        waiting += [(child, depth) for child in ast.iter_child_nodes(node)]


def _other_format(content: bytes) -> str | None:
    for starts, problem in _OTHER_FORMATS.items():
        if content.startswith(starts):
            return problem
    if content.lstrip().startswith(b"{") and b'"cells"' in content:
        return _NOTEBOOK
    if b"\0" in content:
        return "holds NUL bytes, so it is binary or UTF-16. Send Python saved as UTF-8."
    return None


def _invalid(file: File, error: Exception) -> InvalidSubmissionError:
    if "(unicode error) 'utf-8'" in str(error) or isinstance(error, UnicodeDecodeError):
        problem = "this is not utf-8. Save the file as UTF-8."
        return _at(file, getattr(error, "lineno", 0) or _first_bad_line(file.content), problem)
    if not (isinstance(error, SyntaxError) and error.lineno):
        problem = f"{clean(str(error), 300)}. Save the file as UTF-8."
        return InvalidSubmissionError(f"{file.name}: {problem}")
    lines = source_text(file.content).split("\n")
    line = clean("".join(lines[error.lineno - 1 : error.lineno]).strip(), 200)
    parts = [f"syntax error: {clean(error.msg, 300)}", line and f"    {line}", _cure(line)]
    return _at(file, error.lineno, "\n".join(filter(None, parts)))


def _first_bad_line(content: bytes) -> int:
    lines = enumerate(content.splitlines(), 1)
    return next((n for n, line in lines if line.decode(errors="ignore").encode() != line), 1)


def _cure(line: str) -> str:
    if re.match(r"[%!]+\w", line):
        return "That is a notebook's command, and not Python. Remove the line."
    for what, (version, pattern) in _NEWER_SYNTAX.items():
        if sys.version_info < version and re.search(pattern, line):
            return "{} needs Python {}.{}, and the grader has {}.{}.".format(
                what, *version, *sys.version_info
            )
    return ""


def _at(file: File, line: int, problem: str) -> InvalidSubmissionError:
    return InvalidSubmissionError(f"{file.name}, line {line}: {problem}", file.path.name, line)
