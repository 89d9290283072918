"""How a proxy behaves: it asks its object, as far as the test's permits allow."""

import contextlib
import dis
import functools
import operator
import sys
import weakref
from collections.abc import Callable, Iterable, Sequence
from types import FrameType, FunctionType, MethodType
from typing import Any

from ....protocol.frames import GarbageError
from ..permits import ANY_ATTRIBUTE, Permits
from ..values.names import defined_in, is_class, library, own_members
from ..values.records import REMOTE
from .awaiting import follow
from .lending import MAX_OBJECTS, is_mirror
from .protocols import (
    ABOUT,
    CONVERSIONS,
    FAMILIES,
    FREE,
    LISTS_ATTRIBUTES,
    NEVER,
    OF_CONTAINERS,
    SPECIAL,
)

KEEP_PROXIES = "keep proxies"
"""With this key in its memo, `deepcopy` leaves proxies as they are."""

_FROM_THE_OUTLINE = ("__code__", "__defaults__", "__kwdefaults__", "__annotations__")
_LOAD_METHOD = dis.opmap["LOAD_METHOD" if sys.version_info < (3, 12) else "LOAD_ATTR"]
_OF_THE_OBJECT = ("__dict__", "__doc__", "__module__", "__copy__")
# The flags of code: a generator, a coroutine, an asynchronous generator.
_YIELDS, _ASYNC = 0x20 | 0x200, 0x80 | 0x200
_FEW_PROXIES = 1000
_EXITS = ("__exit__", "__aexit__")
_instances: "weakref.WeakValueDictionary[int, Proxies]" = weakref.WeakValueDictionary()


class Member:
    """Stands in a mirror for a member of the class that it mirrors."""

    def __init__(self, proxies: "Proxies", absent: bool = False) -> None:
        """An `absent` operator only records that a test used it."""
        self.proxies = proxies
        self.absent = absent

    def __set_name__(self, kind: type, name: str) -> None:
        self.kind, self.name = kind, name

    def __get__(self, target: object, owner: type | None = None) -> Any:
        if target is not None and self.name in SPECIAL:
            return functools.partial(self.proxies.operate, self, target)
        return self.proxies.member(self, target, owner)

    def __call__(self, target: object, /, *args: Any) -> Any:
        """Python calls a `__get__` without binding it first."""
        return self.proxies.operate(self, target, *args)


class Proxies:
    """The other side's objects that this side holds."""

    def __init__(self, request: Callable[..., Any], permits: Permits, limited: bool) -> None:
        """A `limited` side is a student's."""
        self.request = request
        self.permits = permits
        self.limited = limited
        self._by_number: dict[int, Callable[[], Any]] = {}
        self._by_id: dict[int, int] = {}
        self._dropped: set[int] = set()
        self._counted: set[int] = set()
        self._sweep_at = _FEW_PROXIES
        self._answers: dict[tuple[int, str], Any] = {}
        self._names: dict[int, str] = {}
        self.is_reading = False
        """While a set or a dict is rebuilt, whose keys are known to differ."""
        _instances[id(self)] = self

    def number_of(self, value: object) -> int | None:
        return self._by_id.get(id(value))

    def get(self, number: int) -> Any:
        return self._by_number[number]() if number in self._by_number else None

    def add(self, number: int, proxy: object, for_ever: bool = False) -> None:
        if type(number) is not int or len(self._by_number) >= MAX_OBJECTS:
            raise GarbageError("an object has no proper number")
        self._by_id[address := id(proxy)] = number
        self._dropped.discard(number)
        self._counted.discard(number)

        def drop(_: object) -> None:
            self._by_id.pop(address, None)
            self._dropped.add(number)

        is_weak = type(proxy).__weakrefoffset__ and not for_ever
        self._by_number[number] = weakref.ref(proxy, drop) if is_weak else lambda: proxy
        if not (is_weak or for_ever):
            self._counted.add(number)

    def take_dropped(self) -> list[int]:
        if len(self._counted) > self._sweep_at:
            self._sweep()
        dropped, self._dropped = self._dropped, set()
        for number in dropped:
            del self._by_number[number]
            self._names.pop(number, None)
        return list(dropped)

    def _sweep(self) -> None:
        """A tuple or an int can have no weak reference, so its references are counted."""
        for number in list(self._counted):
            if sys.getrefcount(self._by_number[number]()) <= 2:
                del self._by_id[id(self._by_number[number]())]
                self._counted.remove(number)
                self._dropped.add(number)
        self._sweep_at = max(_FEW_PROXIES, 2 * len(self._counted))

    def end_test(self) -> None:
        self._answers.clear()

    def name(self, value: Any, name: str) -> Any:
        """Remember what a function was read as, for the message of a timeout."""
        if (number := self.number_of(value)) is not None:
            self._names[number] = name
        return value

    def call(self, target: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        name = self._names.get(self._by_id.get(id(target), -1), "")
        return self.request("call", target, args, tuple(kwargs.items()), name=name)

    def read(self, target: Any, name: str) -> Any:
        if name in NEVER:
            raise AttributeError(name)
        if self.limited and name in _FROM_THE_OUTLINE and isinstance(target, FunctionType):
            return getattr(self._outline(target), name)
        allowed = self._allows_read(target, name)
        try:
            found = self.request("get", target, name)
        except AttributeError:
            if name == "each" and callable(target):
                return functools.partial(self._each, target)
            raise
        if not allowed:
            self.permits.refuse_later(_refusal(target, f".{name}"))
        if name == "__dict__" and self.limited and not is_class(target):
            return _WritingThrough(
                {**found, **_kept(target)}, functools.partial(self._store, target)
            )
        if name == "__dict__" and type(found) is dict and isinstance(target, FunctionType):
            return _OfAFunction(found, functools.partial(self._each, target))
        return self.name(found, name)

    def write(self, target: Any, name: str, *value: object) -> None:
        """Without a value, the attribute is deleted."""
        if not self._allows_read(target, name):
            self.permits.refuse(_refusal(target, f".{name}"))
        self.request("set" if value else "delete", target, name, *value)

    def member(self, member: Member, target: object, owner: type | None) -> Any:
        kind, name = member.kind, member.name
        if target is None and (owner is kind or owner is None):
            return self.read(kind, name) if is_mirror(kind) else self._member(member, None, None)
        if not self._allows_read(target, name):
            self.permits.unpermitted = True
            if (inherited := _of_the_copy(type(target), name)) and target is not None:
                return inherited[0].__get__(target, owner)
            self.permits.refuse_later(_refusal(owner if target is None else target, f".{name}"))
        return self._member(member, target, owner)

    def operate(self, member: Member, target: Any, /, *args: Any, **kwargs: Any) -> Any:
        name = member.name
        if self.is_reading and name == "__eq__":
            return target is args[0]
        use = self._use(name, args)
        if member.absent:
            self.permits.note(use)
            return self._by_default(name, target, args)
        if self.permits.refusal and name == "__call__" and (args or kwargs):
            self.permits.refuse(self.permits.refusal)
        if name == "__call__" and type(target) is member.kind and is_mirror(member.kind):
            return self.call(target, args, kwargs)
        if name == "__await__":
            return follow(self.request, target).__await__()
        if name == "__hash__":
            self.permits.note(self._use("__eq__", (target,)))
        is_free = name in FREE or (name == "__iter__" and defined_in(type(target), "__next__"))
        if is_free:
            self.permits.note(use)
        elif not self.permits.allows(use):
            return self._without_a_permit(member, target, args)
        result = self._special(member, target, args, kwargs)
        if name in _EXITS and args and args[0] is not None:
            return self._suppressing(result, args[0], is_async=name == "__aexit__")
        return result

    def machinery(self, has_attributes: bool) -> dict[str, Any]:
        """What every mirror has. If not `has_attributes`, those are copied and stay local."""

        def deep_copy(proxy: Any, memo: dict[Any, Any]) -> Any:
            return proxy if KEEP_PROXIES in memo else self.request("copy", proxy, True)

        def reduce(proxy: Any, protocol: int) -> Any:
            return unpickle, (id(self), self.request("dumps", proxy, protocol))

        def listing(proxy: Any) -> Any:
            self.permits.note(ANY_ATTRIBUTE)
            return self.request("dir", proxy)

        common = {
            "__copy__": lambda proxy: self.request("copy", proxy, False),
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
        if self.limited and name in (kept := _kept(proxy)):
            return kept[name]
        inherited = _of_the_copy(type(proxy), name)
        if inherited and not self._allows_read(proxy, name):
            self.permits.unpermitted = True
            return inherited[0].__get__(proxy, type(proxy))
        if _is_about_to_be_called(sys._getframe(2)) and self._allows_read(proxy, name):
            return functools.partial(self._call_method, proxy, name)
        return self.read(proxy, name)

    def _call_method(self, proxy: Any, name: str, /, *args: Any, **kwargs: Any) -> Any:
        """Read and call in one trip."""
        if self.permits.refusal or name == "each":
            return self.read(proxy, name)(*args, **kwargs)
        return self.request("call", proxy, args, tuple(kwargs.items()), name, name=name)

    def _set(self, proxy: Any, name: str, *value: object) -> None:
        home = defined_in(type(proxy), name)
        is_slot = home and hasattr(type(own_members(home)[name]), "__set__")
        if (is_slot and self._is_local(proxy, name) and name != "__class__") or (
            (number := self.number_of(proxy)) is None
        ):
            (object.__setattr__ if value else object.__delattr__)(proxy, name, *value)
        elif self.limited and name.startswith("_"):
            # A student's own private attributes stay here, beside the course's and apart from them.
            self.add(number, proxy, for_ever=True)
            _kept(proxy).update({name: value[0]}) if value else _kept(proxy).pop(name, None)
        else:
            self.write(proxy, name, *value)

    def _store(self, proxy: Any, name: str, value: object) -> None:
        if name.startswith("_"):
            self.add(self._by_id[id(proxy)], proxy, for_ever=True)
            _kept(proxy)[name] = value
        else:
            self.request("store", proxy, name, value)

    def _is_local(self, proxy: Any, name: str) -> bool:
        """Whether this side defines it: in a subclass, a copied type or the machinery."""
        if name == "__class__" or id(proxy) not in self._by_id:
            return True
        home = defined_in(type(proxy), name)
        if home is None or home is object or name in _OF_THE_OBJECT:
            return False
        return type(own_members(home)[name]) is not Member

    def _allows_read(self, target: object, name: str) -> bool:
        if name in LISTS_ATTRIBUTES:
            self.permits.note(ANY_ATTRIBUTE)
        if issubclass(type(target), BaseException) and REMOTE in vars(target):
            return True
        return self.permits.allows_attribute(name) or name in ABOUT or name in FREE

    def _member(self, member: Member, target: object, owner: type | None) -> Any:
        found = self.request("member", member.kind, member.name, target, owner)
        return self.name(found, member.name)

    def _special(self, member: Member, target: object, args: Any, kwargs: dict[str, Any]) -> Any:
        keywords = tuple(kwargs.items())
        return self.request("special", member.kind, member.name, target, args, keywords)

    def _use(self, name: str, args: Sequence[Any]) -> str:
        if name not in FAMILIES or not args:
            return name
        other = (
            "None"
            if args[0] is None
            else "its own"
            if self.number_of(args[0]) is not None
            else "data"
        )
        return f"{FAMILIES[name]} {other}"

    def _by_default(self, name: str, target: object, args: Sequence[Any]) -> Any:
        if name == "__hash__":
            self.permits.note(self._use("__eq__", (target,)))
        if name in ("__hash__", "__ne__"):
            return getattr(object, name)(target, *args)
        return NotImplemented

    def _without_a_permit(self, member: Member, target: Any, args: tuple[Any, ...]) -> Any:
        """Work the answer out here, from what the object gives before it has seen the question."""
        name = member.name
        if inherited := _of_the_copy(type(target), name):
            return inherited[0](target, *args)
        if name in CONVERSIONS:
            return self._once(target, name, lambda: self._special(member, target, (), {}))
        if FAMILIES.get(name) == "==" and args[0] is None:
            return NotImplemented
        plain, is_equal = self._once(target, "plain", lambda: self._plain(target))
        if plain is not None and (is_equal or name in OF_CONTAINERS):
            if FAMILIES.get(name) in ("==", "<"):
                return getattr(operator, name)(plain, *args)
            if hasattr(plain, name):
                return getattr(plain, name)(*args)
        if name == "__len__" and not defined_in(type(target), "__iter__"):
            return self._once(target, name, lambda: self._special(member, target, (), {}))
        return self.permits.refuse(_refusal(target, name))

    def _plain(self, target: object) -> tuple[Any, bool]:
        with contextlib.suppress(Exception):
            plain, is_equal = self.request("plain", target)
            if type(plain) in (list, tuple, dict, set, int, float, library("numpy").ndarray):
                return plain.copy() if hasattr(plain, "copy") else plain, is_equal is True
        return None, False

    def _once(self, target: object, question: str, ask: Callable[[], Any]) -> Any:
        """So that an object cannot give each assertion the answer that suits it."""
        key = (self._by_id.get(id(target), -1), question)
        if key not in self._answers:
            self._answers[key] = ask()
        return self._answers[key]

    def _suppressing(self, result: Any, kind: Any, is_async: bool) -> Any:
        """A context manager must not swallow the failure of an assertion inside it."""

        def checked(suppresses: object) -> bool:
            if suppresses and not self.permits.allows(f"suppress {kind.__name__}"):
                self.permits.refuse_later(f"Your context manager swallowed a {kind.__name__}.")
                return False
            return bool(suppresses)

        async def awaited() -> bool:
            return checked(bool(await result))

        return awaited() if is_async else checked(bool(result))

    def _each(self, target: object, rows: Iterable[Sequence[Any]]) -> Any:
        """`[target(*row) for row in rows]`, in one trip."""
        name = self._names.get(self._by_id.get(id(target), -1), "")
        return self.request("each", target, tuple(map(tuple, rows)), name=name)

    def _outline(self, function: Any) -> FunctionType:
        """An empty function with the same parameters, for code that asks how to call this one."""
        signature = self.request("get", function, "__signature__")
        flags = self.request("sort_of", function)
        keyword = "async def" if flags & _ASYNC else "def"
        given = signature.parameters.values()
        bare = type(signature)([each.replace(annotation=each.empty) for each in given])
        names: dict[str, Any] = {}
        exec(f"{keyword} outline{bare}: {'yield' if flags & _YIELDS else 'pass'}", names)
        outline: FunctionType = names["outline"]
        hints = {each.name: each.annotation for each in given} | {
            "return": signature.return_annotation
        }
        outline.__annotations__ = {
            n: hint for n, hint in hints.items() if hint is not signature.empty
        }
        return outline


class _OfAFunction(dict[str, Any]):
    """A function's attributes, among which `_lib.checks.at_once` looks for `each`."""

    def __init__(self, attributes: dict[str, Any], each: object) -> None:
        super().__init__(attributes)
        self._each = each

    def __missing__(self, name: str) -> object:
        if name == "each":
            return self._each
        raise KeyError(name)


class _WritingThrough(dict[str, Any]):
    """The public part of an object's `__dict__`, in which a descriptor may keep its value."""

    def __init__(self, attributes: dict[str, Any], store: Callable[[str, Any], None]) -> None:
        super().__init__(attributes)
        self._store = store

    def __setitem__(self, name: str, value: object) -> None:
        self._store(name, value)
        super().__setitem__(name, value)

    def setdefault(self, name: str, value: Any = None) -> Any:
        if name not in self:
            self[name] = value
        return self[name]

    def update(self, *args: Any, **kwargs: Any) -> None:
        for name, value in dict(*args, **kwargs).items():
            self[name] = value


def bind(function: Any, target: object, owner: type | None = None) -> Any:
    return function if target is None else MethodType(function, target)


def unpickle(proxies: int, data: bytes) -> Any:
    """The bytes go back to the side that made them."""
    return _instances[proxies].request("loads", data)


def _is_about_to_be_called(caller: FrameType) -> bool:
    step, flags = caller.f_code.co_code[caller.f_lasti : caller.f_lasti + 2]
    return step == _LOAD_METHOD and (sys.version_info < (3, 12) or bool(flags & 1))


def _kept(proxy: object) -> dict[str, Any]:
    return object.__getattribute__(proxy, "__dict__")  # type: ignore[no-any-return]


def _of_the_copy(kind: type, name: str) -> list[Any]:
    """The member of this name that works on an object's copied state, if there is one."""
    home = defined_in(kind, "_copied_class")
    base = own_members(home)["_copied_class"] if home else None
    found = base and defined_in(base, name)
    return [own_members(found)[name]] if found and found is not object else []


def _refusal(target: Any, use: str) -> str:
    name = target.__name__ if is_class(target) else type(target).__name__
    return (
        f"Your code gave a {name}, and the test would have to take its word for {use}. "
        "Here a correct solution gives plain data, or the test asks no such thing of it."
    )
