"""A proxy's attributes. It asks its object, as far as the test's permits allow."""

import dis
import functools
import sys
import weakref
from types import FrameType, FunctionType
from typing import Any

from ..permits import ANY_ATTRIBUTE
from ..values.names import defined_in, is_class, own_members
from ..values.records import REMOTE
from .introspection import FROM_THE_OUTLINE, OfAFunction, WritingThrough, outline
from .lending import is_mirror
from .members import Member
from .protocols import ABOUT, FREE, LISTS_ATTRIBUTES, NEVER
from .proxies import Proxies, of_the_copy, refusal

KEEP_PROXIES = "keep proxies"
"""With this key in its memo, `deepcopy` leaves proxies as they are."""

_LOAD_METHOD = dis.opmap["LOAD_METHOD" if sys.version_info < (3, 12) else "LOAD_ATTR"]
_OF_CONTAINERS = ("items", "keys", "values", "get", "count", "index")
_OF_THE_OBJECT = ("__dict__", "__doc__", "__module__", "__copy__")
_instances: "weakref.WeakValueDictionary[int, Attributes]" = weakref.WeakValueDictionary()


class Attributes:
    def __init__(self, proxies: Proxies) -> None:
        self._proxies = proxies
        self._request, self._permits = proxies.request, proxies.permits
        _instances[id(self)] = self

    def read(self, target: Any, name: str) -> Any:
        if name in NEVER:
            raise AttributeError(name)
        if self._proxies.limited and name in FROM_THE_OUTLINE and isinstance(target, FunctionType):
            return getattr(outline(self._request, target), name)
        allowed = self._allows_read(target, name)
        if not allowed and name in _OF_CONTAINERS and not is_class(target):
            self._permits.unpermitted = True
            plain, is_equal = self._proxies.plain(target)
            if is_equal and hasattr(plain, name):
                return getattr(plain, name)
        try:
            found = self._request("get", target, name)
        except AttributeError:
            if name == "each" and callable(target):
                return functools.partial(self._proxies.each, target)
            raise
        if not allowed:
            self._permits.refuse_later(refusal(target, f".{name}"))
        if name == "__dict__" and self._proxies.limited and not is_class(target):
            return WritingThrough(
                {**found, **_kept(target)}, functools.partial(self._store, target)
            )
        if name == "__dict__" and type(found) is dict and isinstance(target, FunctionType):
            return OfAFunction(found, functools.partial(self._proxies.each_in_its_turn, target))
        return self._proxies.name(found, name)

    def write(self, target: Any, name: str, *value: object) -> None:
        """Without a value, the attribute is deleted."""
        if not self._allows_read(target, name):
            self._permits.refuse(refusal(target, f".{name}"))
        self._request("set" if value else "delete", target, name, *value)

    def member(self, member: Member, target: object, owner: type | None) -> Any:
        kind, name = member.kind, member.name
        if target is None and (owner is kind or owner is None):
            return self.read(kind, name) if is_mirror(kind) else self._member(member, None, None)
        if self._allows_read(target, name):
            return self._member(member, target, owner)
        self._permits.unpermitted = True
        if target is not None and (inherited := of_the_copy(type(target), name)):
            return inherited[0].__get__(target, owner)
        found = self._member(member, target, owner)
        # What one exception has as an attribute, another may have as a property.
        was_raised = issubclass(type(target), BaseException) and REMOTE in vars(target)
        if callable(found) or not was_raised:
            self._permits.refuse_later(refusal(owner if target is None else target, f".{name}"))
        return found

    def machinery(self, has_attributes: bool) -> dict[str, Any]:
        """What every mirror has. If not `has_attributes`, those are copied and stay local."""

        def deep_copy(proxy: Any, memo: dict[Any, Any]) -> Any:
            return proxy if KEEP_PROXIES in memo else self._request("copy", proxy, True)

        def reduce(proxy: Any, protocol: int) -> Any:
            return unpickle, (id(self), self._request("dumps", proxy, protocol))

        def listing(proxy: Any) -> Any:
            self._permits.note(ANY_ATTRIBUTE)
            return self._request("dir", proxy)

        common = {
            "__copy__": lambda proxy: self._request("copy", proxy, False),
            "__deepcopy__": deep_copy,
            "__reduce_ex__": reduce,
            "__init_subclass__": classmethod(lambda _, **options: None),
        }
        forwarding = {
            "__getattribute__": lambda proxy, name: self._get(proxy, name),
            "__setattr__": lambda proxy, name, value: self._set(proxy, name, value),
            "__delattr__": lambda proxy, name: self._set(proxy, name),
            "__dir__": listing,
        }
        return common | forwarding if has_attributes else common

    def _get(self, proxy: Any, name: str) -> Any:
        if self._is_local(proxy, name):
            return object.__getattribute__(proxy, name)
        if self._proxies.limited and name in (kept := _kept(proxy)):
            return kept[name]
        inherited = of_the_copy(type(proxy), name)
        if inherited and not self._allows_read(proxy, name):
            self._permits.unpermitted = True
            return inherited[0].__get__(proxy, type(proxy))
        if _is_about_to_be_called(sys._getframe(2)) and self._allows_read(proxy, name):
            return functools.partial(self._call_method, proxy, name)
        return self.read(proxy, name)

    def _call_method(self, proxy: Any, name: str, /, *args: Any, **kwargs: Any) -> Any:
        """Read and call in one trip."""
        if self._permits.refusal or name == "each":
            return self.read(proxy, name)(*args, **kwargs)
        return self._request("call", proxy, args, tuple(kwargs.items()), name, name=name)

    def _set(self, proxy: Any, name: str, *value: object) -> None:
        """Without a value, the attribute is deleted."""
        home = defined_in(type(proxy), name)
        is_slot = home and hasattr(type(own_members(home)[name]), "__set__")
        if self._proxies.number_of(proxy) is None or (is_slot and self._is_local(proxy, name)):
            (object.__setattr__ if value else object.__delattr__)(proxy, name, *value)
        elif not (self._proxies.limited and name.startswith("_")):
            self.write(proxy, name, *value)
        elif value:
            self._store(proxy, name, *value)
        else:
            _kept(proxy).pop(name, None)

    def _store(self, proxy: Any, name: str, value: object) -> None:
        """A student's own private attributes stay here, apart from those of the course's object."""
        if name.startswith("_") and (number := self._proxies.number_of(proxy)) is not None:
            self._proxies.add(number, proxy, for_ever=True)
            _kept(proxy)[name] = value
        else:
            self._request("store", proxy, name, value)

    def _is_local(self, proxy: Any, name: str) -> bool:
        """Whether this side defines it: in a subclass, a copied type or the machinery."""
        if name == "__class__" or self._proxies.number_of(proxy) is None:
            return True
        home = defined_in(type(proxy), name)
        if home is None or home is object or name in _OF_THE_OBJECT:
            return False
        return type(own_members(home)[name]) is not Member

    def _allows_read(self, target: object, name: str) -> bool:
        if name in LISTS_ATTRIBUTES:
            self._permits.note(ANY_ATTRIBUTE)
        if self._proxies.is_of_a_dependency(target):
            return True
        return self._permits.allows_attribute(name) or name in ABOUT or name in FREE

    def _member(self, member: Member, target: object, owner: type | None) -> Any:
        found = self._request("member", member.kind, member.name, target, owner)
        return self._proxies.name(found, member.name)


def unpickle(attributes: int, data: bytes) -> Any:
    """The bytes go back to the side that made them."""
    return _instances[attributes]._request("loads", data)


def _is_about_to_be_called(caller: FrameType) -> bool:
    step, flags = caller.f_code.co_code[caller.f_lasti : caller.f_lasti + 2]
    return step == _LOAD_METHOD and (sys.version_info < (3, 12) or bool(flags & 1))


def _kept(proxy: object) -> dict[str, Any]:
    return object.__getattribute__(proxy, "__dict__")  # type: ignore[no-any-return]
