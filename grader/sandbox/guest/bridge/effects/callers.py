"""Lets a catalog's mock see which of the solution's functions has called it."""

import sys
from collections.abc import Callable
from functools import partial
from itertools import islice
from traceback import walk_stack
from types import FunctionType
from typing import Any

from ....protocol.messages import Task

_MAX_CALLERS = 3


def callers(task: Task) -> tuple[tuple[str, str], ...]:
    """The file and name of the solution's innermost functions."""
    paths = {source.path for source in task.sources.values()}
    codes = (frame.f_code for frame, _ in walk_stack(sys._getframe()))
    own = ((code.co_filename, code.co_name) for code in codes if code.co_filename in paths)
    return tuple(islice(own, _MAX_CALLERS))


def beneath(named: Any, task: Task, work: Callable[[], Any]) -> Any:
    """Do the work inside empty functions that have those names."""
    paths = {remote.source.path for remote in task.remote.values() if remote.source}
    for file, name in named[:_MAX_CALLERS]:
        if file in paths:
            code = _call.__code__.replace(co_filename=file, co_name=name, co_qualname=name)
            work = partial(FunctionType(code, {}), work)
    return work()


def _call(work: Callable[[], Any]) -> Any:
    return work()
