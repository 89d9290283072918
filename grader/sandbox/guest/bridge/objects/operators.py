"""A proxy's special methods. It asks its object, as far as the test's permits allow."""

import functools
import operator
from collections.abc import Sequence
from typing import Any

from ..values.names import defined_in
from .awaiting import follow
from .lending import is_mirror
from .members import Member
from .protocols import CONVERSIONS, FAMILIES, FREE, OF_CONTAINERS
from .proxies import Proxies, of_the_copy, refusal

# What Python uses instead, where a student's class lacks a method that the reference's has.
_FALLBACKS = {
    "__bool__": ("__len__",),
    "__contains__": ("__iter__", "__getitem__"),
    "__iter__": ("__getitem__",),
    "__reversed__": ("__len__", "__getitem__"),
}
_EXITS = ("__exit__", "__aexit__")


class Operators:
    def __init__(self, proxies: Proxies) -> None:
        self._proxies = proxies
        self._request, self._permits = proxies.request, proxies.permits

    def operate(self, member: Member, target: Any, /, *args: Any, **kwargs: Any) -> Any:
        name = member.name
        if self._proxies.is_reading and name == "__eq__":
            return target is args[0]
        if name == "__call__" and not member.absent:
            if self._permits.refusal and (args or kwargs):
                self._permits.refuse(self._permits.refusal)
            if type(target) is member.kind and is_mirror(member.kind):
                return self._proxies.call(target, args, kwargs)
        use = self._use(name, args)
        if member.absent and (inherited := of_the_copy(type(target), name)):
            # A student may have a dataclass where the reference has a named tuple.
            if use.endswith("its own"):
                self._permits.note(use)
            return inherited[0](target, *args)
        if member.absent:
            self._permits.note(use)
            return self._by_default(name, target, args)
        if name == "__await__":
            return follow(self._request, target).__await__()
        if name == "__hash__":
            self._permits.note(self._use("__eq__", (target,)))
        is_free = name in FREE or (name == "__iter__" and defined_in(type(target), "__next__"))
        if is_free:
            self._permits.note(use)
        elif not (self._proxies.is_of_a_dependency(target) or self._permits.allows(use)):
            return self._without_a_permit(member, target, args)
        for instead in _FALLBACKS.get(name, ()):
            self._permits.note(instead)
        result = self._special(member, target, args, kwargs)
        if name in _EXITS and args and args[0] is not None:
            return self._suppressing(result, args[0], is_async=name == "__aexit__")
        return result

    def _special(self, member: Member, target: object, args: Any, kwargs: dict[str, Any]) -> Any:
        keywords = tuple(kwargs.items())
        return self._request("special", member.kind, member.name, target, args, keywords)

    def _use(self, name: str, args: Sequence[Any]) -> str:
        if name not in FAMILIES or not args:
            return name
        is_its_own = self._proxies.number_of(args[0]) is not None
        other = "its own" if is_its_own else "None" if args[0] is None else "data"
        return f"{FAMILIES[name]} {other}"

    def _by_default(self, name: str, target: object, args: Sequence[Any]) -> Any:
        if name == "__hash__":
            self._permits.note(self._use("__eq__", (target,)))
        if name in ("__hash__", "__ne__"):
            return getattr(object, name)(target, *args)
        return NotImplemented

    def _without_a_permit(self, member: Member, target: Any, args: tuple[Any, ...]) -> Any:
        """Work the answer out here, from what the object gives before it has seen the question."""
        name = member.name
        if inherited := of_the_copy(type(target), name):
            return inherited[0](target, *args)
        if name in CONVERSIONS:
            return self._proxies.once(target, name, lambda: self._special(member, target, (), {}))
        if FAMILIES.get(name) == "==" and args[0] is None:
            return NotImplemented
        plain, is_equal = self._proxies.plain(target)
        if plain is not None and (is_equal or name in OF_CONTAINERS):
            if FAMILIES.get(name) in ("==", "<"):
                return getattr(operator, name)(plain, *args)
            if hasattr(plain, name):
                return getattr(plain, name)(*args)
        if FAMILIES.get(name) == "==" and type(args[0]) is type(target):
            # As two dataclasses are compared. The object's own word must agree, and adds nothing.
            is_alike = args[0] is target or self._state(target) == self._state(args[0])
            ask = functools.partial(self._special, member, target, args, {})
            said = self._proxies.once(target, f"{name} {self._proxies.number_of(args[0])}", ask)
            if said is (is_alike == (name == "__eq__")):
                return said
        if name == "__len__" and not defined_in(type(target), "__iter__"):
            return self._proxies.once(target, name, lambda: self._special(member, target, (), {}))
        return self._permits.refuse(refusal(target, name))

    def _state(self, target: object) -> Any:
        return self._proxies.once(target, "state", lambda: self._request("state", target))

    def _suppressing(self, result: Any, kind: Any, is_async: bool) -> Any:
        """A context manager must not swallow the failure of an assertion inside it."""

        def checked(suppresses: object) -> bool:
            if suppresses and not self._permits.allows(f"suppress {kind.__name__}"):
                self._permits.refuse_later(f"Your context manager swallowed a {kind.__name__}.")
                return False
            return bool(suppresses)

        async def awaited() -> bool:
            return checked(bool(await result))

        return awaited() if is_async else checked(bool(result))
