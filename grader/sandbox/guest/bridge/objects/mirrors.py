"""The other side's classes, rebuilt here from their descriptions.

A *mirror* is the class of proxies. If this side derives a class from a mirror, the other side
derives a *twin* from the real base. Objects of that class live with the twin, and call back for
what the subclass defines.
"""

import contextlib
import types
from abc import ABCMeta
from dataclasses import dataclass
from typing import Any

from ....protocol.frames import GarbageError
from ....protocol.messages import Task
from ... import packages
from ..permits import ANY_ATTRIBUTE
from ..values import names
from ..values.names import defined_in, is_class, own_members
from ..values.table import TABLE, class_named
from .attributes import Attributes
from .lending import EXCEPTION, MAX_CLASSES, RECORD, Description, Lending, is_mirror, is_mirrored
from .members import Member, bind
from .operators import Operators
from .protocols import BINARY, OF_CLASSES, SPECIAL
from .proxies import Proxies


@dataclass
class Described:
    number: int
    description: Description
    bases: list[Any]
    """Each is a class of this side's, or described too."""
    same: type | None
    """This side's class of that name, which is used in its place."""
    mirror: type | None = None


@dataclass
class _PassesFor:
    """The `__class__` of a mirror's objects, which `isinstance` asks for too."""

    kind: type | None

    def __get__(self, proxy: object, owner: type | None = None) -> Any:
        return (self.kind if is_mirror(type(proxy)) else None) or type(proxy)


class MirrorType(type):
    """The metaclass of mirrors, and of this side's classes that derive from them."""

    is_mirror = True
    _mirrors: "Mirrors"

    @classmethod
    def __prepare__(cls, *args: Any, **options: Any) -> dict[str, Any]:
        return {}

    def __new__(cls, name: str, bases: Any, members: Any, **options: Any) -> Any:
        subclass = type.__new__(cls, name, bases, dict(members))
        cls._mirrors.announce(subclass, options)
        return subclass

    def __init__(cls, *args: Any, **options: Any) -> None:
        pass

    def __call__(cls, /, *args: Any, **kwargs: Any) -> Any:
        if cls._mirrors.proxies.limited and (real := own_members(cls).get("_looks_like")):
            return real(*args, **kwargs)
        return cls._mirrors.proxies.call(cls, args, kwargs)

    def __getattr__(cls, name: str) -> Any:
        if is_mirror(cls):
            return cls._mirrors.attributes.read(cls, name)
        return getattr(next(base for base in cls.__mro__ if is_mirror(base)), name)

    def __setattr__(cls, name: str, value: object) -> None:
        if not is_mirror(cls):
            return type.__setattr__(cls, name, value)
        cls._mirrors.attributes.write(cls, name, value)
        if name in SPECIAL:
            type.__setattr__(cls, name, member := cls._mirrors.member())
            member.__set_name__(cls, name)
        return None

    def __delattr__(cls, name: str) -> None:
        if not is_mirror(cls):
            return type.__delattr__(cls, name)
        return cls._mirrors.attributes.write(cls, name)

    def __dir__(cls) -> Any:
        if not is_mirror(cls):
            return type.__dir__(cls)
        cls._mirrors.proxies.permits.note(ANY_ATTRIBUTE)
        return cls._mirrors.proxies.request("dir", cls)

    @property  # type: ignore[misc]
    def __dict__(cls) -> Any:  # type: ignore[override]
        proxies = cls._mirrors.proxies
        # An abstract base looks at a mirror while that is still being built.
        if is_mirror(cls) and not proxies.limited and proxies.number_of(cls) is not None:
            return proxies.request("get", cls, "__dict__")
        return {n: m for n, m in own_members(cls).items() if not getattr(m, "absent", False)}

    def __subclasses__(cls) -> Any:
        proxies = cls._mirrors.proxies
        if is_mirror(cls) and not proxies.limited:
            return cls._mirrors.attributes.read(cls, "__subclasses__")()
        return type.__subclasses__(cls)

    def __eq__(cls, other: object) -> bool:
        return cls is other or own_members(cls).get("_looks_like", cls) is other

    def __hash__(cls) -> int:
        return type.__hash__(own_members(cls).get("_looks_like", cls))

    def __instancecheck__(cls, value: object) -> bool:
        return type.__instancecheck__(cls, value)

    def __subclasscheck__(cls, kind: type) -> bool:
        return type.__subclasscheck__(cls, kind)


class Mirrors:
    def __init__(self, task: Task, proxies: Proxies, lending: Lending) -> None:
        self._task = task
        self.proxies = proxies
        self.attributes, self._operators = Attributes(proxies), Operators(proxies)
        self._lending = lending
        self._described: dict[int, Described] = {}
        self._metaclasses: dict[Any, type] = {}
        self._root = type("type", (MirrorType,), {"_mirrors": self})

    def __getitem__(self, number: int) -> Described:
        return self._described[number]

    def member(self, absent: bool = False) -> Member:
        return Member(self.attributes.member, self._operators.operate, absent)

    def add(self, number: int, description: Description, bases: list[Any]) -> Described:
        if len(self._described) >= MAX_CLASSES or number in self._described:
            raise GarbageError("there are too many classes")
        if description.state not in ("", EXCEPTION, RECORD, *TABLE):
            raise GarbageError("a class is of no known kind")
        same = self.same_class(description.found_as)
        self._described[number] = described = Described(number, description, bases, same)
        return described

    def same_class(self, name: str) -> type | None:
        module = name.partition(":")[0]
        found = None
        if name in TABLE:
            found = class_named(name)
        elif module in self._task.remote or not name:
            return None
        elif not self._task.trusted:
            with contextlib.suppress(Exception):
                found = names.resolve(name)
        elif module in self._task.sources:
            if names.is_public(module):
                __import__(module)
            found = names.loaded(name)
            found = found if is_class(found) and found.__module__ == module else None
        else:
            found = names.harmless(name)
        return found if is_class(found) else None

    def mirror(self, described: Described) -> type:
        if described.mirror is None:
            described.mirror = self._build(described)
            self.proxies.add(described.number, described.mirror, for_ever=True)
        return described.mirror

    def announce(self, subclass: type, options: dict[str, Any]) -> None:
        """Have the other side make the twin of a class that derives from a mirror."""
        bases = tuple(base for base in subclass.__bases__ if is_mirrored(base))
        number, description = self._lending.lend(subclass), self._lending.describe(subclass)
        self.proxies.request("subclass", number, bases, tuple(description), tuple(options.items()))

    def add_twin(
        self, number: int, bases: tuple[type, ...], description: Description, options: Any
    ) -> None:
        if len(self._described) >= MAX_CLASSES or number in self._described:
            raise TypeError("there are too many classes")
        described = self._described[number] = Described(number, description, [], None)
        proxies = self.proxies

        class Registers:
            """The twin must be known before its base's `__init_subclass__` can ask for members."""

            def __set_name__(self, twin: type, name: str) -> None:
                described.mirror = twin
                proxies.add(number, twin, for_ever=True)

        members = self._members(description) | {"_twin_of": Registers()}
        types.new_class(description.name, bases, options, lambda body: body.update(members))

    def _members(self, description: Description) -> dict[str, Any]:
        members: dict[str, Any] = {
            name: self.member()
            for name in description.members
            if name in SPECIAL or not (name.startswith("__") or name in _RESERVED)
        }
        members |= {name: None for name in description.disabled if name in SPECIAL}
        doc = self.member() if "__doc__" in description.members else description.doc
        return members | {
            "__module__": str(description.module),
            "__qualname__": description.qualname,
            "__doc__": doc,
        }

    def _build(self, described: Described) -> type:
        description, same = described.description, described.same
        if same and self._can_be_a_base(same):
            bases: tuple[type, ...] = (same,)
        else:
            chosen = [base for base in map(self._as_base, described.bases) if base]
            bases = tuple(dict.fromkeys(chosen)) or (object,)
        copied = _copied_class(description.state, bases)
        members = self._members(description)
        members |= self.attributes.machinery(description.state not in (EXCEPTION, RECORD))
        members |= {"_mirrored": True, "_copied_class": copied}
        members["__annotations__"] = self.member()
        if "__repr__" not in members and not copied:
            members["__repr__"] = self.member()
        for name in (*BINARY, "__hash__"):
            is_inherited = copied and defined_in(copied, name) not in (None, object)
            if name not in members and (not is_inherited or BINARY.get(name) in ("==", "<")):
                members[name] = self.member(absent=True)
        if copied:
            members.setdefault("__hash__", copied.__hash__)
        if looks := same or names.looks(description.found_as):
            is_hidden_method = looks is types.MethodType and self.proxies.limited
            looks = types.FunctionType if is_hidden_method else looks
            members["_looks_like"] = looks
        # A student's network is a `torch.nn.Module`, of which only the mirror can be its base.
        inherited = (
            own_members(each).get("_looks_like") for base in bases for each in base.__mro__
        )
        of_a_package = (
            each for each in inherited if each and packages.is_installed(each.__module__)
        )
        members["__class__"] = _PassesFor(looks or next(of_a_package, None))
        if description.found_as == "types:FunctionType":
            members["__get__"] = bind
        mirror: type = type.__new__(
            self._metaclass(bases, description), description.name, bases, members
        )
        if description.abstract_methods:
            abstract = frozenset(map(str, description.abstract_methods))
            type.__setattr__(mirror, "__abstractmethods__", abstract)
        for name in set(description.abstract_bases).intersection(names.REGISTERED):
            ABCMeta.register(names.resolve(name), mirror)
        return mirror

    def _as_base(self, base: Any) -> type | None:
        if type(base) is not Described:
            raise GarbageError("a class has a base that is none")
        if base.same and self._can_be_a_base(base.same):
            return base.same
        if base.description.found_as in ("builtins:object", "builtins:type"):
            return None
        return self.mirror(base)

    def _can_be_a_base(self, kind: type) -> bool:
        """Its methods may run here, on an object whose attributes the other side makes up."""
        name = names.name_of(kind)
        if name in TABLE:
            return TABLE[name].has_subclasses
        if issubclass(kind, BaseException) or kind.__module__ in self._task.sources:
            return True
        return name in (*names.ABSTRACT, *names.ENUMS) and not name.startswith("io:")

    def _metaclass(self, bases: tuple[type, ...], description: Description) -> type:
        found = list(dict.fromkeys([self._root, *map(type, bases)]))
        needed = [one for one in found if not any(one in other.__mro__[1:] for other in found)]
        needed.sort(key=lambda meta: not issubclass(meta, MirrorType))
        specials = frozenset(OF_CLASSES).intersection(description.of_the_class)
        key = (tuple(needed), specials)
        if key not in self._metaclasses:
            members: dict[str, Any] = {name: self._of_the_class(name) for name in specials}
            members["__dict__"] = own_members(MirrorType)["__dict__"]
            self._metaclasses[key] = type("type", key[0], members)
        return self._metaclasses[key]

    def _of_the_class(self, name: str) -> Any:
        def forward(kind: type, *args: Any) -> Any:
            permits = self.proxies.permits
            if name not in ("__repr__", "__str__", "__bool__") and not permits.allows(name):
                permits.refuse(f"Your code gave the class {kind.__name__} in place of data.")
            return self.proxies.request("of_class", kind, name, args)

        return forward


_RESERVED = ("_mirrored", "_copied_class", "_looks_like", "_twin_of", "_mirrors", "_abc_impl")


def _copied_class(state: str, bases: tuple[type, ...]) -> type | None:
    """The class of this side's that holds an object's copied state."""
    if not state:
        return None
    real = [kind for base in bases for kind in base.__mro__ if not is_mirrored(kind)]
    if state == EXCEPTION:
        fitting = [kind for kind in real if issubclass(kind, BaseException)]
    elif state == RECORD:
        fitting = [kind for kind in real if names.is_public(kind.__module__)]
    else:
        fitting = [kind for kind in real if kind is class_named(state)]
    if not fitting:
        raise GarbageError("a class lacks the base that it claims")
    return fitting[0]
