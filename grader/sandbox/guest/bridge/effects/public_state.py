"""Counters and logs that `_lib` and given files keep in modules and classes. Both have them."""

import re
import sys
from collections.abc import Iterator
from typing import Any

from ....protocol.messages import Task
from ..values.names import given, is_class, is_public, own_members

_KEEPS_STATE = re.compile(rb"(?m)\bglobal\b|\b(cls|[A-Z]\w*)\.\w+ *[-+]?= |^\w+(: .*)? = \[\]$")
_SCALARS = (int, float, bool, str, type(None))


def is_kept(task: Task) -> bool:
    public = (each.code for name, each in task.sources.items() if is_public(name))
    return any(map(_KEEPS_STATE.search, public))


def get() -> tuple[tuple[str, str, Any], ...]:
    return tuple(
        (home, name, tuple(value) if type(value) is list else value)
        for home, owner in _owners()
        for name, value in (own_members(owner) if is_class(owner) else vars(owner)).items()
        if not name.startswith("__") and is_plain(value)
    )


def put(state: Any) -> None:
    owners, now = dict(_owners()), {(home, name): value for home, name, value in get()}
    for home, name, value in state:
        if (home, name) not in now or not is_plain(list(value) if type(value) is tuple else value):
            continue
        if type(now[home, name]) is tuple:
            getattr(owners[home], name)[:] = value
        elif repr(now[home, name]) != repr(value):
            setattr(owners[home], name, value)


def _owners() -> Iterator[tuple[str, Any]]:
    for name in [
        name
        for name in sys.modules
        if (name.startswith("_lib") and is_public(name)) or name in given
    ]:
        yield name, (module := sys.modules[name])
        for each in vars(module).values():
            if is_class(each) and each.__module__ == name:
                yield f"{name}:{each.__qualname__}", each


def is_plain(value: object) -> bool:
    return all(type(each) in _SCALARS for each in (value if type(value) is list else [value]))
