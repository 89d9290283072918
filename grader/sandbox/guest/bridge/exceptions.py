"""An exception crosses as its text and the name of its nearest built-in or listed class."""

import builtins
import importlib

from ...protocol.messages import Raised, Task, Traceback
from ..tracebacks import Tracebacks

# StopIteration would end a catalog's loop early, and the others cannot be built from a message.
_BUILT_IN: dict[str, type[Exception]] = {
    name: kind
    for name, kind in vars(builtins).items()
    if isinstance(kind, type)
    and issubclass(kind, Exception)
    and not issubclass(kind, StopIteration | StopAsyncIteration | UnicodeError | ExceptionGroup)
}


def pack_exception(
    error: BaseException, task: Task, tracebacks: Tracebacks, at_import: bool = False
) -> Raised:
    bases = (kind for kind in type(error).__mro__ if _BUILT_IN.get(kind.__name__) is kind)
    names = ((kind.__module__, kind.__name__) for kind in type(error).__mro__)
    return Raised(
        builtin=next(bases, RuntimeError).__name__,
        message=tracebacks.message(error, at_import),
        traceback=tracebacks.traceback(error),
        listed=next((n for n in names if n[1] in task.exports.get(n[0], ())), None),
    )


def unpack_exception(raised: Raised, task: Task) -> Exception:
    kind = _BUILT_IN.get(raised.builtin, RuntimeError)
    module, name = raised.listed or ("", "")
    if name in task.exceptions.get(module, ()):
        kind = getattr(importlib.import_module(module), name)
    error = kind(raised.message)
    vars(error)["remote_traceback"] = raised.traceback
    return error


def remote_traceback(error: BaseException | None) -> Traceback | None:
    """The other side's traceback for this exception, or for the nearest of its causes."""
    while error is not None:
        if isinstance(found := vars(error).get("remote_traceback"), Traceback):
            return found
        error = error.__cause__
    return None
