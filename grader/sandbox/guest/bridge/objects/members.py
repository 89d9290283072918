"""What a mirror has in place of each member of the class that it mirrors."""

import functools
from collections.abc import Callable
from types import MethodType
from typing import Any

from .protocols import SPECIAL


class Member:
    def __init__(
        self, read: Callable[..., Any], operate: Callable[..., Any], absent: bool = False
    ) -> None:
        """An `absent` operator only records that a test used it."""
        self._read = read
        self._operate = operate
        self.absent = absent

    def __set_name__(self, kind: type, name: str) -> None:
        self.kind, self.name = kind, name

    def __get__(self, target: object, owner: type | None = None) -> Any:
        if target is not None and self.name in SPECIAL:
            return functools.partial(self._operate, self, target)
        return self._read(self, target, owner)

    def __call__(self, target: object, /, *args: Any) -> Any:
        """Python calls a `__get__` without binding it first."""
        return self._operate(self, target, *args)


def bind(function: Any, target: object, owner: type | None = None) -> Any:
    """A function becomes a method here, with no trip."""
    return function if target is None else MethodType(function, target)
