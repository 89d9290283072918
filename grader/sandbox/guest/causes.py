"""Says why an exception arose, where the cause is the grader and not the student's logic."""

import builtins
import contextlib
import errno
import sys
from traceback import walk_tb
from types import ModuleType
from typing import Any, NoReturn

from ..protocol.messages import Task
from . import packages
from .bridge.values.names import library

_ALONE = (
    "The grader runs your code in one thread of one process, and lets it start no other thread or "
    "process, nor use the network."
)
LIKE_IT = "There is a name like it:"
_NO_CONSTRUCTOR = "() takes no arguments"
_ALIKE = 0.8
_MAX_NAMES = 2000
_WITH_THREADS = "The grader lets your code have {} threads, but no other process and no network."


def refuse_breakpoint(*args: object, **kwargs: object) -> NoReturn:
    raise RuntimeError("breakpoint() has no keyboard to read from in the grader. Remove it.")


def refuse_debugger(*args: object, **kwargs: object) -> NoReturn:
    raise RuntimeError("The grader has no keyboard for a debugger. Remove the call of pdb.")


def cause_of(error: BaseException, task: Task) -> str:
    alone = (
        _ALONE if task.concurrency == "none" else _WITH_THREADS.format(task.confinement.max_tasks)
    )
    match error:
        case ModuleNotFoundError(name=str(name)) if name.partition(".")[0] == "python":
            return "python is the folder that imports start from. Leave out `python.`."
        case ModuleNotFoundError(name=str(name)) if task.trusted:
            return f"The course has no package {name}. Name it with `grader new --package NAME`."
        case ModuleNotFoundError(name=str(name)):
            libraries = "the course's packages" if packages.shared else "NumPy"
            return (
                f"{name} is not installed in the grader, which has Python "
                f"{sys.version_info.major}.{sys.version_info.minor} with its standard library and "
                f"{libraries}. If it is your file, send it too."
            )
        case MemoryError() if task.confinement.memory_bytes:
            cure = " `grader new --memory-mib` gives more." if task.on_disk and task.trusted else ""
            return f"The code may use {task.confinement.memory_bytes >> 20} MiB.{cure}"
        case ImportError(name=str(name)) if name in task.remote:
            return f"Here {name} is the course's own, and has none of your helpers."
        case AttributeError() if "not listed in the module's manifest" in str(error.args[:1]):
            return "Here that module is the course's own, and has none of your helpers."
        case RuntimeError() if error.args == ("can't start new thread",):
            return alone
        case OSError(errno=errno.EPERM, filename=None):
            return alone
        case NameError(name="get_ipython"):
            return "It exists only in a notebook."
    for frame, _ in walk_tb(error.__traceback__):
        module = str(frame.f_globals.get("__name__"))
        if module == "multiprocessing.context" and frame.f_code.co_name in ("Lock", "RLock"):
            return f"Use threading.{frame.f_code.co_name}: this one is for processes. {alone}"
        if module.partition(".")[0] in ("multiprocessing", "subprocess"):
            return alone
    return f"{LIKE_IT} {name}." if (name := _name_like(error, task)) else ""


def _name_like(error: BaseException, task: Task) -> str:
    with contextlib.suppress(Exception):
        if sought := _sought(error, task):
            name, known = sought
            spellings = {_plain(each): each for each in known[:_MAX_NAMES] if each != name}
            found = library("difflib").get_close_matches(_plain(name), spellings, 1, _ALIKE)
            return str(spellings[found[0]]) if found else ""
    return ""


def _sought(error: Any, task: Task) -> tuple[str, list[str]] | None:
    """The name that was not found, and those that were there."""
    if type(error) is NameError:
        *_, (frame, _) = walk_tb(error.__traceback__)
        return str(error.name), [*frame.f_locals, *frame.f_globals, *vars(builtins)]
    if type(error) is AttributeError and error.name and (owner := error.obj) is not None:
        # A function of the assignment is no misspelling of another.
        wanted = task.exports.get(owner.__name__, ()) if type(owner) is ModuleType else ()
        return error.name, [n for n in dir(owner) if n not in wanted and not n.endswith("__")]
    if type(error) is TypeError and str(error).endswith(_NO_CONSTRUCTOR):
        name = str(error).removesuffix(_NO_CONSTRUCTOR)
        classes = (getattr(sys.modules.get(module), name, None) for module in task.exports)
        return "__init__", [member for each in classes if each for member in vars(each)]
    return None


def _plain(name: str) -> str:
    return name[:100].casefold().replace("_", "")
