"""How the table describes a type."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ....protocol.frames import GarbageError


def _no_parts(value: Any) -> Sequence[Any]:
    return ()


@dataclass(frozen=True, slots=True)
class Kind:
    """A value is built from its `parts`. A mutable one is then filled with its `contents`.

    `build` and `fill` get hostile fields. The parts must have exactly the `types` that are named,
    and no small input may ask for much work. Each function must also work on an object of a
    subclass, without running that subclass's code.
    """

    parts: Callable[[Any], Sequence[Any]] = _no_parts
    types: tuple[Any, ...] | None = ()
    """For each part a type, a tuple of types, or `object` for any. None allows any parts."""
    build: Callable[..., Any] | None = None
    """Takes the class and the parts. The default is the `__new__` of the table's class."""
    contents: Callable[[Any], list[Any]] | None = None
    fill: Callable[[Any, list[Any]], object] | None = None
    hashes: bool = False
    """Filling hashes the contents, which must therefore be whole by then."""
    has_subclasses: bool = True
    """If not, an object of a subclass is no copy, and crosses as any other object does."""

    def check(self, parts: Sequence[Any]) -> None:
        for part, allowed in () if self.types is None else zip(parts, self.types, strict=True):
            among = allowed if type(allowed) is tuple else (allowed,)
            if allowed is not object and type(part) not in among:
                raise GarbageError("a value has a part of the wrong type")


def called(kind: Any, *parts: Any) -> Any:
    return kind(*parts)


def whole(parts: Callable[[Any], Sequence[Any]], *types: Any, build: Any = called) -> Kind:
    """An immutable type whose subclasses are not copied."""
    return Kind(parts, types, build, has_subclasses=False)
