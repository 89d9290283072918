"""Values whose contents are their attributes: exceptions, and objects of `_lib`'s classes."""

import contextlib
import functools
from itertools import chain
from types import CodeType, MemberDescriptorType
from typing import Any

from ....protocol.frames import GarbageError
from .kinds import Kind
from .names import is_public, own_members

REMOTE = "_raised_on_the_other_side"
"""The attribute under which an exception carries its description. It never crosses."""

_CHAIN = ("__cause__", "__context__", "__suppress_context__")
_UNICODE_ERRORS = {UnicodeDecodeError: bytes, UnicodeEncodeError: str, UnicodeTranslateError: str}
_BUILT_IN = (dict, list, set, tuple, str, bytes, int, float)


def is_private(name: str) -> bool:
    return name.startswith("_") and not (name.startswith("__") and name.endswith("__"))


@functools.cache
def _slots(kind: Any) -> dict[str, Any]:
    """Built-in exceptions keep such things as `errno` in slots. `obj` could be anything at all."""
    return {
        name: slot
        for base in reversed(kind.__mro__)
        for name, slot in own_members(base).items()
        if type(slot) is MemberDescriptorType and not name.startswith("__")
        if not (base is AttributeError and name == "obj")
    }


def _own_dict(value: object) -> dict[str, Any] | None:
    if isinstance(value, BaseException):
        return BaseException.__dict__["__dict__"].__get__(value)  # type: ignore[no-any-return]
    return getattr(value, "__dict__", None)


def attributes(value: Any) -> dict[str, Any]:
    kind: type = type(value)
    found = dict(_own_dict(value) or ())
    for name, slot in _slots(kind).items():
        with contextlib.suppress(AttributeError):
            found[name] = slot.__get__(value)
    return found


def set_attributes(value: Any, new: dict[Any, Any]) -> None:
    kind: type = type(value)
    own, slots = _own_dict(value), _slots(kind)
    for name, attribute in new.items():
        if type(name) is not str or name == REMOTE:
            raise GarbageError("an attribute has no proper name")
        if name in slots:
            # Their empty slots read as None, but they print a slot that was set to None.
            if attribute is not None or not isinstance(value, OSError | UnicodeError):
                with contextlib.suppress(AttributeError):
                    slots[name].__set__(value, attribute)
        elif own is None or _is_a_method(kind, name):
            raise GarbageError("an attribute would hide a method")
        else:
            own[name] = attribute


def _is_a_method(kind: type, name: str) -> bool:
    for base in kind.__mro__:
        if callable(own_members(base).get(name)) and not getattr(type(base), "is_mirror", False):
            return True
    return False


def _flat(mapping: dict[str, Any]) -> list[Any]:
    return list(chain.from_iterable(mapping.items()))


def unflattened(flat: list[Any]) -> dict[Any, Any]:
    found = {}
    for at in range(0, len(flat), 2):
        if type(flat[at]) is not str:
            raise GarbageError("an attribute has no proper name")
        found[flat[at]] = flat[at + 1]
    return found


def _record_contents(value: Any) -> list[Any]:
    kind: type = type(value)
    return _flat(attributes(value) if _slots(kind) else getattr(value, "__dict__", {}))


def _fill_record(value: object, contents: list[Any]) -> None:
    new = unflattened(contents)
    for gone in (own := _own_dict(value) or {}).keys() - new.keys():
        del own[gone]
    set_attributes(value, new)


RECORD = Kind(contents=_record_contents, fill=_fill_record)


def exception_kind(secretive: bool) -> Kind:
    """A `secretive` side keeps back private attributes, and the exceptions that led to this one."""

    def contents(error: BaseException) -> list[Any]:
        shown = {
            name: value
            for name, value in attributes(error).items()
            if name != REMOTE and not (secretive and (is_private(name) or name == "evidence"))
        }
        links = [] if secretive else [vars(BaseException)[each].__get__(error) for each in _CHAIN]
        arguments = vars(BaseException)["args"].__get__(error)
        return [len(links), *links, arguments, *_flat(shown)]

    return Kind(contents=contents, fill=_fill_exception)


def _fill_exception(error: BaseException, contents: list[Any]) -> None:
    count = contents[0]
    arguments, *rest = contents[1 + count :]
    if type(arguments) is not tuple:
        raise GarbageError("an exception has no proper arguments")
    for name, link in zip(_CHAIN, contents[1 : 1 + count], strict=False):
        vars(BaseException)[name].__set__(error, link)
    vars(BaseException)["args"].__set__(error, arguments)
    set_attributes(error, unflattened(rest))
    # Python trusts these fields when it prints the exception, and would read beyond the text.
    for kind, text in _UNICODE_ERRORS.items():
        if isinstance(error, kind):
            of, start = (vars(kind)[name].__get__(error) for name in ("object", "start"))
            if of is not None and (type(of) is not text or start < 0):
                vars(kind)["object"].__set__(error, text())
                vars(kind)["start"].__set__(error, 0)


def exception_parts(error: BaseException) -> list[Any]:
    if isinstance(error, BaseExceptionGroup):
        return [vars(BaseExceptionGroup)[name].__get__(error) for name in ("message", "exceptions")]
    return []


def new_exception(kind: type, parts: list[Any]) -> BaseException:
    if not issubclass(kind, BaseException):
        raise GarbageError("an exception is of a class that is none")
    error: BaseException
    if issubclass(kind, BaseExceptionGroup):
        return BaseExceptionGroup.__new__(kind, *parts)
    if isinstance(error := bare(kind), StopIteration):
        vars(StopIteration)["value"].__set__(error, None)  # Python crashes if that is empty.
    return error


def bare(kind: Any) -> Any:
    """An object that none of its class's own code has touched."""
    base = kind
    while base.__flags__ & 1 << 9:  # The flag of a class that is not built in.
        base = base.__base__
    return base.__new__(kind)


def can_be_record(kind: type) -> bool:
    """Whether an object of this class is no more than its attributes."""
    bases = [base for base in kind.__mro__[:-1] if base.__module__ not in ("abc", "typing")]
    return all(is_public(base.__module__) for base in bases) and not issubclass(kind, _BUILT_IN)


def has_secrets(value: Any) -> bool:
    kind: type = type(value)
    return any(map(is_private, attributes(value))) or _names_private_attributes(kind)


@functools.cache
def _names_private_attributes(kind: type) -> bool:
    members = (member for base in kind.__mro__ for member in vars(base).values())
    functions = (getattr(member, "fget", member) for member in members)
    return any(
        is_private(name) and name not in function.__globals__
        for function in functions
        if type(code := getattr(function, "__code__", None)) is CodeType
        for name in code.co_names
    )
