"""Tells text that SymPy may parse from text that it would run, since it parses with `eval`."""

import builtins
import keyword
import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from .values.names import is_class
from .values.symbolic import FUNCTION_NAME, SYMBOL_NAME, sympy
from .values.table import row_of

# No quote and no dot, so no text and no attribute.
_TOKEN = re.compile(
    r"(?P<name>[^\W\d]\w*)(?P<call>\s*\()?|(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
    r"|[-+*/^%!<>=&|~,()\[\]\s]|(?P<other>.)"
)
_HELPERS = "sqrt cbrt root abs min max pow diff integrate limit summation True False".split()


def is_plain_mathematics(text: str, given: Mapping[str, Any], known: Mapping[str, Any]) -> bool:
    """`given` are the caller's own names, and `known` the others that the text could reach."""

    def is_plain(name: str, is_called: bool) -> bool:
        if name in given or name in _HELPERS:
            return True
        if keyword.iskeyword(name) or not re.fullmatch(SYMBOL_NAME, name):
            return False
        if name not in known and name not in vars(builtins):
            return not is_called or bool(re.fullmatch(FUNCTION_NAME, name))
        found = known.get(name)
        is_row = is_class(found) and row_of(found).startswith("sympy")  # type: ignore[arg-type]
        return is_row or isinstance(found, sympy.Basic) or name in ("N", "S", "Q")

    # Python reads a name in this form.
    tokens = _TOKEN.finditer(unicodedata.normalize("NFKC", text))
    return all(
        is_plain(token["name"], bool(token["call"])) if token["name"] else not token["other"]
        for token in tokens
    )
