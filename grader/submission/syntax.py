"""Checks that a file is Python that can be graded. Source stays bytes, which Python decodes."""

import ast
import codecs
import importlib.util
import threading
import warnings

from grader.errors import InvalidSubmissionError
from grader.submission.uploads import File, check_source_size
from grader.text import clean

MAX_SOURCE_DEPTH = 200

_NOTEBOOK = "is a notebook. Copy its code into a .py file, or export it as a Python script."
_PDF = "is a PDF, not Python. Send the .py file itself."
_OTHER_FORMATS = {
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "is saved as UTF-16. Save it again as UTF-8.",
    (b"%PDF",): _PDF,
    (b"{\\rtf",): "is rich text, not Python. Save it again as plain text.",
    (b"PK\x03\x04",): "is an archive or an office document, not Python. Send the .py file itself.",
}

# Warning filters are global, and Python 3.11's parser miscounts its depth between threads.
_PARSER = threading.Lock()


def not_python(file: File) -> InvalidSubmissionError:
    by_suffix = {".ipynb": _NOTEBOOK, ".pdf": _PDF}.get(file.path.suffix.lower())
    problem = by_suffix or _other_format(file.content) or "is not a Python file. Send a .py file."
    return InvalidSubmissionError(f"{file.name} {problem}")


def parse(file: File) -> ast.Module:
    check_source_size(file)
    if problem := _other_format(file.content):
        raise InvalidSubmissionError(f"{file.name} {problem}")
    too_deep = f"{file.name} nests more than {MAX_SOURCE_DEPTH} deep. Split its longest expression."
    try:
        importlib.util.decode_source(file.content)
        with _PARSER, warnings.catch_warnings(action="ignore"):
            # With a real file name, a syntax error would quote that file's line from this disk.
            tree = ast.parse(file.content, "<submission>")
            if _depth(tree) > MAX_SOURCE_DEPTH:
                raise InvalidSubmissionError(too_deep)
            compile(tree, "<submission>", "exec", dont_inherit=True)
    except (RecursionError, MemoryError) as error:
        raise InvalidSubmissionError(too_deep) from error
    except (SyntaxError, ValueError, LookupError) as error:
        raise _invalid(file, error) from error
    return tree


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
    def at(line: int, problem: str) -> InvalidSubmissionError:
        return InvalidSubmissionError(f"{file.name}, line {line}: {problem}", file.path.name, line)

    if isinstance(error, SyntaxError) and error.lineno:
        quoted = f"\n    {clean(error.text.strip(), 200)}" if error.text else ""
        return at(error.lineno, f"syntax error: {clean(error.msg, 300)}{quoted}")
    decoding = error.__context__ if isinstance(error, SyntaxError) else error
    if isinstance(decoding, UnicodeDecodeError):
        start = max(file.content.find(decoding.object), 0) + decoding.start
        line = file.content.count(b"\n", 0, start) + 1
        return at(line, f"this is not {decoding.encoding}. Save the file as UTF-8.")
    return InvalidSubmissionError(f"{file.name}: {clean(str(error), 300)}. Save the file as UTF-8.")


def _depth(tree: ast.AST) -> int:
    depth, level = 0, [tree]
    while level:
        depth, level = depth + 1, [child for node in level for child in ast.iter_child_nodes(node)]
    return depth
