"""The host's only way to `ast.parse`, which is not safe in threads.

Python 3.11.2 counts the depth of the tree that it is building once for the whole interpreter.
A finalizer that the collector runs meanwhile lets another thread in, whose
parse spoils the count, and the first ends in a SystemError.
"""

import ast
import threading

_LOCK = threading.RLock()


def syntax_tree(source: str | bytes, name: str = "<unknown>") -> ast.Module:
    with _LOCK:
        return ast.parse(source, name)


def check_expression(source: str) -> None:
    """Raises what `ast.parse` does if it is not one."""
    with _LOCK:
        ast.parse(source, mode="eval")
