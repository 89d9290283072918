"""What a student's side may do to the course's objects: use what it was lent, and no more.

Every action asks here first. That leaves no way to source, globals, frames, closures or private
attributes, and none to patch anything.
"""

import functools
import io
import sys
from types import (
    AsyncGeneratorType,
    CellType,
    CodeType,
    CoroutineType,
    FrameType,
    FunctionType,
    GeneratorType,
    MethodType,
    ModuleType,
)
from typing import Any

from ... import packages
from ..refusals import DeniedError
from ..values.names import defined_in, is_class, is_library, library, own_members
from ..values.records import is_private
from ..values.table import row_of
from .lending import Lending, is_mirror, is_mirrored, overrides_a_method, shows_defaults
from .protocols import ABOUT, OF_CLASSES, SPECIAL

# Objects of these packages steer the test run, or reach raw memory and descriptors.
_CLOSED_PACKAGES = {"_pytest", "pluggy", "ctypes", "_ctypes", "_cffi_backend", "selectors"}
_CLOSED_CLASSES = {
    ("functools", "partial"),
    ("functools", "partialmethod"),
    ("functools", "singledispatchmethod"),
    ("functools", "cached_property"),
    ("contextlib", "_GeneratorContextManagerBase"),
    ("builtins", "property"),
    ("asyncio.events", "AbstractEventLoop"),
    ("string", "Formatter"),
    ("unittest.mock", "_patch"),
    ("unittest.result", "TestResult"),
}
_GUEST = __name__.partition(".bridge.")[0]
_RUNNING = (GeneratorType, CoroutineType, AsyncGeneratorType)
_OF_ESTIMATORS = {
    "_estimator_type",
    "_get_metadata_request",
    "_metadata_request",
    "_sklearn_output_config",
    "_more_tags",
    "_get_tags",
}
_OF_MOCKS = {"method_calls", "await_count", "await_args", "await_args_list"}
# A subclass with one of these would see its base's private attributes go by.
_NOT_FOR_SUBCLASSES = {"__get__", "__set__", "__delete__", "__set_name__"}


def may_be_lent(value: object) -> bool:
    kind = type(value)
    if kind in (FrameType, CodeType, CellType) or issubclass(kind, ModuleType):
        return False
    if _is_of_the_guest(value):
        return False
    return not (kind is dict and "__builtins__" in value)  # type: ignore[operator]


def _is_of_the_guest(value: Any) -> bool:
    """The bridge's own objects lead to everything. Only `input` and the output streams are safe."""
    if type(value) is MethodType:
        return _is_of_the_guest(value.__self__)
    if type(value) is FunctionType:
        return (
            value.__globals__.get("__name__", "").startswith(_GUEST) and value.__name__ != "input"
        )
    kind = value if is_class(value) else type(value)
    if is_mirrored(kind) or issubclass(kind, io.TextIOBase | Exception):
        return False
    return any(str(base.__module__).startswith(_GUEST) for base in kind.__mro__)


class Rights:
    """Checks nothing if the other side is the course's."""

    def __init__(self, limited: bool, lending: Lending) -> None:
        self.limited = limited
        self._lending = lending

    def check_full(self, what: str) -> None:
        if self.limited:
            raise DeniedError(f"cannot {what}: it is the course's, and runs in another container")

    def check_use(self, target: object) -> None:
        if not self.limited:
            return
        is_a_class = is_class(target)
        is_subclass = is_a_class and "_twin_of" in own_members(target)
        if self._lending.number_of(target) is None and not is_subclass:
            raise DeniedError("that was not lent to this run")
        if is_a_class and _is_closed_class(target):
            raise DeniedError(f"{target.__name__} is private to another container")  # type: ignore[attr-defined]

    def check_read(self, target: Any, name: str) -> None:
        self.check_use(target)
        if not self.limited:
            return
        kind = target if is_class(target) else type(target)
        if is_class(target) and name == "__dict__":
            raise _private(name)
        of_the_metaclass = is_class(target) and not defined_in(kind, name)
        if of_the_metaclass and name not in (*ABOUT, *OF_CLASSES) and defined_in(type(kind), name):
            raise _private(name)
        self._check_name(kind, name)

    def check_member(self, kind: Any, name: str, target: object, owner: object) -> None:
        """For a member of `kind`, taken as that of `target` or, without one, of `owner`."""
        if not self.limited:
            return
        if not is_class(kind) or self._lending.number_of(kind) is None:
            raise DeniedError("that was not lent to this run")
        if target is None:
            self.check_use(kind)
        elif not is_mirrored(type(target)) and not isinstance(target, BaseException):
            self.check_use(target)
        actual: Any = owner if target is None else type(target)
        if not is_class(actual) or kind not in actual.__mro__:
            raise DeniedError(f"that is no {kind.__name__}")
        self._check_name(kind, name)
        if not is_mirrored(actual):
            self._check_name(actual, name)

    def check_write(self, target: Any, name: str) -> None:
        if not self.limited:
            return
        if is_class(target):
            self.check_full(f"set {name}")
        self.check_read(target, name)
        home = defined_in(type(target), name)
        if name.startswith("_") or (home and callable(own_members(home)[name])):
            self.check_full(f"set {name}")

    def check_subclass(self, bases: Any, options: dict[str, Any]) -> None:
        if self.limited and (not bases or "metaclass" in options or not all(map(is_class, bases))):
            raise DeniedError("a subclass of the course's class can have no metaclass of its own")
        for base in bases:
            self.check_use(base)

    def may_override(self, name: str) -> bool:
        if not self.limited:
            return True
        return (name in SPECIAL and name not in _NOT_FOR_SUBCLASSES) or not name.startswith("_")

    def _check_name(self, kind: type, name: str) -> None:
        if type(name) is not str:
            raise DeniedError("an attribute's name must be a string")
        if name in ABOUT or _is_asked_of_estimators(kind, name):
            return
        home = defined_in(kind, name)
        if name in SPECIAL:
            makes_objects = name in ("__init__", "__new__")
            if makes_objects and home not in (None, object) and _is_closed_class(kind):
                raise _private(name)
        elif name.startswith("_"):
            if not (is_private(name) and overrides_a_method(kind, name)):
                raise _private(name)
        elif (home and row_of(home)) or _is_closed(kind, name):
            # A copied type's methods run on the copy. Here `str.format` could read any attribute.
            raise _private(name)


def shown(owner: Any, name: str, value: Any) -> Any:
    """An attribute's value, without what is private in it."""
    if name in ("__dict__", "__dataclass_fields__"):
        return {key: each for key, each in value.items() if not key.startswith("_")}
    if name == "__doc__" and shows_defaults(value, owner if is_class(owner) else type(owner)):
        return None
    if name == "__signature__":
        # A default can hold what a closure would, as in `lambda x, expected=expected: ...`.
        given = value.parameters.values()
        hidden = [
            each if each.default is each.empty else each.replace(default=...) for each in given
        ]
        return value.replace(parameters=hidden)
    return value


def with_defaults(function: Any, args: Any, kwargs: Any) -> tuple[Any, Any]:
    """Put the true default where the caller has passed what `shown` gave it for one."""
    bound = (signature := library("inspect").signature(function)).bind(*args, **kwargs)
    for name, value in bound.arguments.items():
        if value is ... and signature.parameters[name].default is not signature.empty:
            bound.arguments[name] = signature.parameters[name].default
    return bound.args, bound.kwargs


def shows_secrets(value: object) -> bool:
    """Whether a `repr` that nobody wrote by hand could show more than public attributes."""
    kind = type(value)
    home = defined_in(kind, "__dataclass_fields__")
    fields = own_members(home)["__dataclass_fields__"].values() if home else ()
    is_closed = kind is not FunctionType and callable(value) and _is_closed_class(kind)
    return is_closed or any(field.repr and field.name.startswith("_") for field in fields)


def has_closed_attributes(value: object) -> bool:
    return _is_mock(type(value)) or _is_test_case(type(value)) or _is_closed(type(value), "")


def _is_asked_of_estimators(kind: type, name: str) -> bool:
    """scikit-learn's own functions ask these of any model that they are given."""
    is_its_own = kind.__module__.startswith("sklearn.") and is_library(kind.__module__)
    return is_its_own and (name.startswith("__sklearn_") or name in _OF_ESTIMATORS)


def _private(name: str) -> DeniedError:
    return DeniedError(f"{name} is private to another container")


def _is_closed_class(kind: Any) -> bool:
    """The class of a lent file, say, must not open other files."""
    package = kind.__module__.partition(".")[0]
    if package == "types" and "__dataclass_fields__" in own_members(kind):
        return False  # `make_dataclass` leaves this for a module.
    is_guest = kind.__module__.startswith(_GUEST) and not is_mirrored(kind)
    is_closed = package in _CLOSED_PACKAGES or packages.is_installed(package)
    return is_library(kind.__module__) or is_closed or is_guest


def _is_closed(kind: type, name: str) -> bool:
    if kind in _RUNNING:
        return name.partition("_")[0] in ("gi", "cr", "ag") and not name.endswith("_running")
    if _is_mock(kind):
        mock = sys.modules["unittest.mock"]
        return name.startswith("assert") or name in _OF_MOCKS or hasattr(mock.Mock, name)
    if _is_test_case(kind):
        return hasattr(sys.modules["unittest.case"].TestCase, name)
    return _has_a_closed_base(kind)


@functools.cache
def _has_a_closed_base(kind: type) -> bool:
    return any(
        base.__module__.partition(".")[0] in _CLOSED_PACKAGES
        or (base.__module__, base.__name__) in _CLOSED_CLASSES
        for base in kind.__mro__
        if not is_mirror(base)
    )


def _is_mock(kind: type) -> bool:
    return issubclass(kind, getattr(sys.modules.get("unittest.mock"), "NonCallableMock", ()))


def _is_test_case(kind: type) -> bool:
    return issubclass(kind, getattr(sys.modules.get("unittest.case"), "TestCase", ()))
