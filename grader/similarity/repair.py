"""Parses as much of a file as it can, since a copy with a syntax error is a copy still."""

import ast
import re
import warnings

from grader.parsing import syntax_tree

_MAX_REPAIRS = 60
_DEFINITION = re.compile(r"(def|class)\s+([A-Za-z_]\w*)")
# Word processors and web pages put these into code that is pasted from them.
_PASTED = str.maketrans("\u00a0\u2018\u2019\u201c\u201d", " ''\"\"", "\u200b\ufeff\x1a")


def repaired_tree(text: str) -> tuple[ast.Module, list[int]]:
    """The tree, and the lines that had to be left out. Raises SyntaxError if too many must."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return syntax_tree(text), []
        except SyntaxError:
            return _repaired(text.translate(_PASTED).expandtabs(4).split("\n"))


def _repaired(lines: list[str]) -> tuple[ast.Module, list[int]]:
    left_out: set[int] = set()
    for _ in range(_MAX_REPAIRS):
        try:
            return syntax_tree("\n".join(lines)), sorted(left_out)
        except SyntaxError as error:
            at = min(error.lineno or 1, len(lines)) - 1
            if _mend(lines, at, error.msg):
                continue
            while at and (at + 1 in left_out or not _code(lines[at])) and not _drop(lines, at):
                at -= 1
            if at + 1 not in left_out and lines[at]:
                lines[at] = _stand_in(lines, at)
            left_out.add(at + 1)
    return syntax_tree("\n".join(lines)), sorted(left_out)


def _mend(lines: list[str], at: int, message: str) -> bool:
    """The slips that can be put right without losing a line."""
    line = lines[at]
    before = next((n for n in range(at - 1, -1, -1) if _code(lines[n])), None)
    if message == "expected ':'" and not _code(line).endswith(":"):
        lines[at] = " " * _indent(line) + _code(line) + ":"
    elif message.startswith("unindent does not"):
        levels = sorted({_indent(each) for each in lines[:at] if _code(each)} - {_indent(line)})
        nearest = min(levels, key=lambda level: abs(level - _indent(line)), default=0)
        lines[at] = " " * nearest + line.lstrip()
    elif message == "unexpected indent":
        lines[at] = " " * (0 if before is None else _indent(lines[before])) + line.lstrip()
    elif message.startswith("expected an indented block") and before is not None:
        header = at if not any(map(_code, lines[at + 1 :])) and _code(line)[-1:] == ":" else before
        line = lines[header]
        lines[header] = " " * _indent(line) + _code(line) + " pass"
        return _code(line).endswith(":")
    elif message.startswith("Missing parentheses in call to 'print'"):
        lines[at] = re.sub(r"\bprint (.*)", r"print(\1)", line, count=1)
    return lines[at] != line


def _drop(lines: list[str], at: int) -> bool:
    """Empty a line whose stand-in did not help."""
    had_code, lines[at] = bool(_code(lines[at])), ""
    return had_code


def _stand_in(lines: list[str], at: int) -> str:
    indent = _indent(lines[at])
    following = next((line for line in lines[at + 1 :] if _code(line)), "")
    if _indent(following) <= indent:
        return " " * indent + "pass"
    if found := _DEFINITION.match(lines[at], indent):
        return " " * indent + f"{found[1]} {found[2]}():"
    return " " * indent + "if _:"


def _code(line: str) -> str:
    return re.sub(r"(^|\s)#.*", "", line).strip()


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
