"""Tells a Python that failed inside a container from a container that did not start."""

import re

_NO_LIBRARY = re.compile(r"(\S+): cannot open shared object file")
_PYTHON_FAILED = re.compile(
    r"Traceback \(most recent call last\)|Fatal Python error|a runner did not start"
    r"|error while loading shared libraries|symbol lookup error|version `\S+' not found"
    r"|^bwrap: execvp |^env: ",
    re.MULTILINE,
)


def python_failure(complaint: str) -> str | None:
    """A sentence on what went wrong with Python, if the container got as far as starting it."""
    if missing := _NO_LIBRARY.search(complaint):
        return f"The container starts, but Python cannot find the library {missing[1]} in it."
    if _PYTHON_FAILED.search(complaint):
        return "The container starts, but Python fails in it with the error above."
    return None
