"""Reports calls of forbidden functions, however their names were put together.

A tripwire runs beside the code that it watches, so it is best effort.
"""

import contextlib
import fnmatch
import importlib
import inspect
import sys
from collections.abc import Callable
from typing import Any

from ..protocol.messages import ForbiddenCall, Task
from .channel import Channel


def install(task: Task, channel: Channel) -> None:
    own_paths = {source.path for source in task.sources.values()}
    reported: set[ForbiddenCall] = set()

    def wire(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def tripwire(*args: Any, **kwargs: Any) -> Any:
            frame = sys._getframe(1)
            while frame.f_code.co_filename.startswith("<string") and frame.f_back:
                frame = frame.f_back
            # A library's own use is fine: np.linalg.norm(A, 2) calls svd.
            if frame.f_code.co_filename in own_paths:
                call = ForbiddenCall(name, frame.f_code.co_filename, frame.f_lineno)
                if call not in reported:
                    reported.add(call)
                    channel.send(call)
            return function(*args, **kwargs)

        return tripwire

    for forbidden in task.forbidden:
        module_name, _, pattern = forbidden.rpartition(".")
        with contextlib.suppress(ImportError):
            namespace = vars(importlib.import_module(module_name)) if module_name else {}
            for name in fnmatch.filter(namespace, pattern):
                if callable(function := namespace[name]):
                    namespace[name] = wire(f"{module_name}.{name}", function)
                    home = getattr(inspect.unwrap(function), "__globals__", {})
                    if home.get(name) is function:
                        home[name] = namespace[name]
