"""Classes and functions that both sides have, and that cross as their names.

The course's side may name anything of the libraries that both have, or of `_lib`. The student's
side can name only what is harmless to call, and the course's side looks nothing else up for it.
"""

import builtins
import functools
import sys
from collections.abc import Callable, Mapping
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from ... import packages
from ..refusals import DeniedError

_BUILT_IN = """
    object type bool enumerate zip map filter reversed abs all any len max min sum sorted round
    divmod pow ord chr
""".split()
_STRUCTURAL = "Hashable Iterable Iterator Reversible Sized Container Callable Collection".split()
_COLLECTIONS = "Generator Sequence MutableSequence Set MutableSet Mapping MutableMapping".split()
REGISTERED = [
    *(f"collections.abc:{name}" for name in _COLLECTIONS),
    *(f"numbers:{name}" for name in "Number Complex Real Rational Integral".split()),
    *(f"io:{name}" for name in "IOBase TextIOBase BufferedIOBase RawIOBase".split()),
    "abc:ABC",
]
"""The abstract bases that a mirror would not have by its methods alone."""
ABSTRACT = [*(f"collections.abc:{name}" for name in _STRUCTURAL), *REGISTERED]
ENUMS = [f"enum:{name}" for name in "Enum ReprEnum IntEnum StrEnum Flag IntFlag".split()]
_OPERATORS = "add sub mul truediv floordiv mod pow neg eq ne lt le gt ge and_ or_ xor".split()
_HARMLESS = {
    *(f"builtins:{name}" for name in _BUILT_IN),
    *(f"operator:{name}" for name in _OPERATORS),
    *ABSTRACT,
    *ENUMS,
    "types:NoneType",
}
_LOOKS = [
    *(
        f"types:{name}Type"
        for name in """
            Function Method BuiltinFunction Generator Coroutine AsyncGenerator Module Code Frame
        """.split()
    ),
    *(f"builtins:{name}" for name in "property staticmethod classmethod".split()),
    *("types:SimpleNamespace", "functools:partial", "re:Match", "io:StringIO", "io:BytesIO"),
    *("io:TextIOWrapper", "collections:ChainMap", "collections:UserDict", "collections:UserList"),
]
_ITERABLES: tuple[Any, ...] = ([], (), "", "é", b"", range(0), set(), {}, {}.values(), {}.items())
_ITERATORS = {
    f"builtins:{kind.__name__}": kind for kind in map(type, (*map(iter, _ITERABLES), reversed([])))
}
# A student's exception must not pass for one of these, which steer a test run.
_STEERING = ("unittest", "bdb", "doctest")
_CONSTANTS = ("builtins:Ellipsis", "builtins:NotImplemented", "dataclasses:MISSING")
_DENIED = ":DeniedError"

given: set[str] = set()
"""The modules that the course gives to students. The runner fills this in."""


def library(name: str) -> ModuleType:
    """The library of this name, even where a solution has the same."""
    return __import__(name, globals(), None, ["__name__"])


def resolve(name: str) -> Any:
    """What `module:qualified.name` stands for. This imports, so the name must be trusted."""
    if name == _DENIED:
        return DeniedError
    if name in _ITERATORS:
        return _ITERATORS[name]
    module, _, path = name.partition(":")
    return functools.reduce(getattr, filter(None, path.split(".")), library(module))


def loaded(name: str) -> Any:
    """The same, if the module is imported already, and otherwise None. This runs no code."""
    module, _, path = name.partition(":")
    found: Any = sys.modules.get(module)
    if type(found) is not ModuleType:
        return None
    for part in filter(None, path.split(".")):
        if type(found) is not ModuleType and not is_class(found):
            return None
        found = (own_members(found) if is_class(found) else vars(found)).get(part)
    return found


def is_class(value: object) -> bool:
    return issubclass(type(value), type)


own_members: Callable[[Any], Mapping[str, Any]] = vars(type)["__dict__"].__get__
"""`vars` of a class, which a metaclass has no say in."""


def defined_in(kind: type, name: str) -> type | None:
    for base in kind.__mro__:
        if name in own_members(base):
            return base
    return None


def is_library(module: str) -> bool:
    package = module.partition(".")[0]
    found = sys.modules.get(module)
    own = getattr(type(getattr(found, "__loader__", None)), "serves_task", False)
    return packages.is_on_both_sides(package) and not own


def is_public(module: str) -> bool:
    """Whether it is the course's code of which both sides have a copy."""
    return module.partition(".")[0] == "_lib" or module in given


def name_of(value: Any) -> str:
    """The name under which a module, class or function can be found again. Empty if it has none."""
    if type(value) is ModuleType:
        return f"{value.__name__}:" if sys.modules.get(value.__name__) is value else ""
    if value is DeniedError:
        return _DENIED
    if is_class(value) and (name := _first_names().get(id(value))):
        return name
    home = getattr(value, "__objclass__", value) if not is_class(value) else value
    module, path = getattr(home, "__module__", None), getattr(value, "__qualname__", None)
    if type(value).__name__ == "ufunc":
        module, path = "numpy", value.__name__
    if type(module) is not str or type(path) is not str:
        return ""
    for name in (f"{module.removeprefix('_')}:{path}", f"{module}:{path}"):
        if loaded(name) is value:
            # A solution called `fractions` has a Fraction that is not the library's.
            is_namesake = module.partition(".")[0] in sys.stdlib_module_names
            return "" if is_namesake and not is_library(module) else name
    return ""


def has_a_name(kind: type) -> bool:
    """Whether objects of this class are functions or modules."""
    return kind in (FunctionType, BuiltinFunctionType, ModuleType) or kind.__name__ in (
        "ufunc",
        "_ArrayFunctionDispatcher",
        "method_descriptor",
        "wrapper_descriptor",
    )


def harmless(name: str) -> Any:
    """What the student's side may name, besides the table's types. None for anything else."""
    if name in _HARMLESS or name in _CONSTANTS or name == _DENIED:
        return resolve(name)
    module, found = name.partition(":")[0], loaded(name)
    if module == "math" and type(found) is BuiltinFunctionType:
        return found
    if not is_class(found):
        return None
    if is_public(module) and is_public(found.__module__):
        return found
    if not is_library(module) or not is_library(found.__module__):
        return None
    if issubclass(found, BaseException):
        return None if found.__module__.partition(".")[0] in _STEERING else found
    return found if issubclass(found, sys.modules["numpy"].generic) else None


def looks(name: str) -> Any:
    """A class that a student's object may pass for in `isinstance`. Nothing of it ever runs."""
    module = name.partition(":")[0]
    if name in _LOOKS or name in _ITERATORS:
        return resolve(name)
    may_look = module == "itertools" or packages.is_installed(module)
    return loaded(name) if may_look and is_class(loaded(name)) else None


def constant_name(value: object) -> str:
    return next((name for name in _CONSTANTS if value is not None and loaded(name) is value), "")


@functools.cache
def _first_names() -> dict[int, str]:
    """Classes such as that of generators do not know the name under which they can be found."""
    names = [name for name in _LOOKS if name.startswith("types:")] + ["types:NoneType", *_ITERATORS]
    return {id(resolve(name)): name for name in names} | {
        id(kind): f"builtins:{kind.__name__}" for kind in vars(builtins).values() if is_class(kind)
    }
