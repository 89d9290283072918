"""Settings of the whole process, kept alike on both sides.

All that a catalog changes reaches the solution. What the solution changes comes back only if the
catalog looks at that setting, and counts as a change to an argument does.
"""

import functools
import os
import random
import re
import sys
import warnings
from collections.abc import Callable, Iterable
from operator import call
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from ....protocol.frames import GarbageError
from ...after_import import after_import
from ..turn import Turn
from ..values.names import library, loaded
from . import public_state

# The first names the test and the suite's folder. The others steer Python, pytest and the seed.
_CURRENT_TEST = b"PYTEST_CURRENT_TEST"
_NOT_TAKEN_BACK = re.compile(rb"_?PY|OL_|NPY_")


class Setting(NamedTuple):
    get: Callable[[], Any]
    set: Callable[[Any], object]
    looked_at: bytes = b""
    """Words, one of which a catalog has if it reads this. Else the setting never comes back."""
    is_costly: bool = False
    """It goes out only for such a catalog, too."""


class Settings:
    def __init__(self, turn: Turn, trusted: bool) -> None:
        self._trusted = trusted
        self._original_modules: dict[str, dict[str, Any]] = {}
        self._all = {
            "environment": Setting(_environment, self._set_environment, b"environ getenv"),
            "folder": Setting(_folder, _set_folder, b"cwd("),
            "arguments": Setting(lambda: tuple(sys.argv), _set_arguments),
            "warnings": Setting(lambda: tuple(warnings.filters), _set_filters),
            "floats": Setting(np.geterr, lambda new: np.seterr(**dict(new)), rb"geterr"),
            "recursion": Setting(
                lambda: turn.recursion_limit, functools.partial(setattr, turn, "recursion_limit")
            ),
            "decimal": Setting(_decimal_context, _set_decimal_context, rb"getcontext"),
            "logging": Setting(_log_levels, _set_log_levels),
            "modules": Setting(_replaced_modules, self._replace_modules, is_costly=True),
            "random": Setting(random.getstate, random.setstate, rb"getstate", True),
            "numpy": Setting(_numpy_state, _set_numpy_state, rb"get_state", True),
            "gradients": Setting(_records_gradients, _record_gradients),
            "torch": Setting(_torch_state, _set_torch_state, is_costly=True),
            "public": Setting(public_state.get, public_state.put, is_costly=True),
        }
        self._watched: dict[str, Callable[[], Any]] = {}
        """Each with its `get`."""
        self._seeded: set[str] = set()
        self._agreed: dict[str, Any] = {}
        self.wanted_back: tuple[str, ...] = ()

    def watch(self, mentions: Callable[[bytes], bool], has_public_state: bool) -> None:
        """On a catalog's side."""
        back = [
            name for name, each in self._all.items() if each.looked_at and mentions(each.looked_at)
        ]
        self.wanted_back = (*back, *(["public"] if has_public_state else []))
        costly = [
            *self.wanted_back,
            *(["modules"] if mentions(b"sys.modules fresh_module") else []),
        ]
        self._watched = {
            n: each.get for n, each in self._all.items() if not each.is_costly or n in costly
        }
        self._agreed = {name: self._all[name].get() for name in ("environment", "folder")}
        after_import("_decimal", lambda _: self._agreed.update(decimal=_decimal_context()))
        self._on_seeding(random, "random", "seed", "setstate")
        after_import(
            "numpy.random", lambda rng: self._on_seeding(rng, "numpy", "seed", "set_state")
        )
        after_import("torch", lambda torch: self._on_seeding(torch, "torch", "manual_seed"))

    def send_back(self, names: Iterable[str]) -> None:
        """On a solution's side."""
        self._watched = {name: self._all[name].get for name in names}
        for name in self._watched.keys() - self._agreed.keys():
            self._agreed[name] = self._all[name].get()

    def begin_test(self) -> None:
        self._seeded.clear()

    def changes(self) -> tuple[tuple[str, Any], ...]:
        if not (self._watched or self._seeded):
            return ()
        values = list(map(call, self._watched.values()))
        if not self._seeded and values == list(map(self._agreed.get, self._watched)):
            return ()
        seeded = {name: self._all[name].get() for name in self._seeded}
        changes = []
        for name, now in (dict(zip(self._watched, values, strict=True)) | seeded).items():
            before = self._agreed.get(name)
            if now != before or name in self._seeded:
                self._agreed[name] = now
                changes.append((name, _written(name, now, before)))
        self._seeded.clear()
        return tuple(changes)

    def apply(self, changes: Any) -> bool:
        """Returns whether anything that is watched has changed."""
        before = dict(self._agreed)
        for name, new in changes:
            if self._trusted and name not in self.wanted_back:
                raise GarbageError("a setting is not one that may come back")
            self._all[name].set(new)
            if name in self._watched:
                self._agreed[name] = self._all[name].get()
        self._seeded.clear()
        return self._agreed != before

    def _set_environment(self, changes: Any) -> None:
        # Libraries in C load code from where some variables say, so they never see a student's.
        variables = vars(os.environb)["_data"] if self._trusted else os.environb
        for key, value in changes:
            if self._trusted and _NOT_TAKEN_BACK.match(key):
                continue
            if value is None:
                variables.pop(key, None)
            else:
                variables[key] = bytes(memoryview(value))

    def _replace_modules(self, replaced: Any) -> None:
        for name, original in self._original_modules.items():
            sys.modules.pop(name, None)
            sys.modules.update(original)
        self._original_modules = {
            name: {name: sys.modules[name]} if name in sys.modules else {} for name, _ in replaced
        }
        sys.modules.update(replaced)

    def _on_seeding(self, module: Any, name: str, *setters: str) -> None:
        """The state itself is too long to compare at every call."""

        def noting(setter: Callable[..., Any]) -> Callable[..., Any]:
            @functools.wraps(setter)
            def seed(*args: Any, **kwargs: Any) -> Any:
                self._seeded.add(name)
                return setter(*args, **kwargs)

            return seed

        for setter in setters:
            setattr(module, setter, noting(getattr(module, setter)))


def _written(name: str, now: Any, before: Any) -> Any:
    if name == "environment":
        keys = sorted(now.keys() | before.keys())
        return tuple((key, now.get(key)) for key in keys if now.get(key) != before.get(key))
    if name == "warnings":
        return tuple(each for each in now if "pytest" not in each[2].__module__)
    if name == "floats":
        return tuple(now.items())
    if name == "decimal" and now:
        return (*now[:-1], tuple(signal.__name__ for signal, is_on in now[-1].items() if is_on))
    return now


def _environment() -> dict[bytes, bytes]:
    variables = dict(getattr(os.environ, "_data", ()))
    variables.pop(_CURRENT_TEST, None)
    return variables


def _folder() -> str:
    try:
        return os.getcwd()
    except OSError:
        return "."


def _set_folder(folder: str) -> None:
    if type(folder) is str and os.access(folder, os.R_OK | os.X_OK) and os.path.isdir(folder):
        os.chdir(folder)


def _set_arguments(arguments: Any) -> None:
    sys.argv[:] = arguments


def _set_filters(filters: Any) -> None:
    warnings.filters[:] = filters  # type: ignore[index]
    warnings._filters_mutated()  # type: ignore[attr-defined]


def _numpy_state() -> tuple[Any, ...]:
    name, keys, *rest = np.random.get_state()
    return name, tuple(keys.tolist()), *rest  # type: ignore[attr-defined]


def _set_numpy_state(state: Any) -> None:
    # NumPy reads its keys at this position, and does not check it.
    if not 0 <= state[2] <= len(state[1]):
        raise GarbageError("a generator's position is outside its state")
    np.random.set_state(state)


def _records_gradients() -> bool | None:
    return loaded("torch:is_grad_enabled")() if "torch.nn" in sys.modules else None


def _record_gradients(is_on: bool) -> None:
    after_import("torch", lambda torch: torch.set_grad_enabled(is_on))


def _torch_state() -> bytes:
    return bytes(library("torch").get_rng_state().numpy())


def _set_torch_state(state: bytes) -> None:
    after_import(
        "torch", lambda torch: torch.set_rng_state(torch.tensor([*state], dtype=torch.uint8))
    )


def _decimal_context() -> Any:
    if (decimal := sys.modules.get("_decimal")) is None:
        return None
    context = decimal.getcontext()
    return context.prec, context.rounding, context.Emin, context.Emax, context.traps.copy()


def _set_decimal_context(new: Any) -> None:
    context = library("decimal").getcontext()
    context.prec, context.rounding, context.Emin, context.Emax, traps = new
    for signal in list(context.traps):
        context.traps[signal] = signal.__name__ in traps


def _replaced_modules() -> tuple[tuple[str, Any], ...]:
    """Those that a test has banned with None, or has put a mock in place of."""
    modules = sys.modules.items()
    return tuple(each for each in modules if not issubclass(type(each[1]), ModuleType | type))


def _log_levels() -> Any:
    root = _root_logger()
    levels = [("root", root.level)]
    for name, logger in root.manager.loggerDict.items():
        if getattr(logger, "level", 0):
            levels.append((name, logger.level))
    return root.manager.disable, tuple(levels)


@functools.cache
def _root_logger() -> Any:
    return library("logging").root


def _set_log_levels(new: Any) -> None:
    """What the solution had set comes back when the test no longer sets anything else."""
    disabled, levels = new

    def set_levels(logging: Any) -> None:
        own = vars(logging.root).setdefault("_own_levels", {})
        for name, level in own.items():
            logging.getLogger(name).setLevel(level)
        own.clear()
        for name, level in levels:
            if (name, level) != ("root", logging.WARNING):
                own[name] = logging.getLogger(name).level
                logging.getLogger(name).setLevel(level)
        logging.disable(disabled)

    after_import("logging", set_levels)
