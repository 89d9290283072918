"""Settings of the whole process that a catalog changes, and the solution must then have too."""

import functools
import os
import random
import sys
import warnings
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from ...after_import import after_import
from ..turn import Turn
from ..values.names import library

# This one names the test, and the suite's folder.
_NOT_PASSED_ON = b"PYTEST_CURRENT_TEST"


class Settings:
    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self._seeded: dict[str, Callable[[], Any]] = {}
        self._getters: dict[str, Callable[[], Any]] = {}
        self._sent: dict[str, Any] = {}
        self._original_modules: dict[str, dict[str, Any]] = {}

    def watch(self, with_modules: bool) -> None:
        """Looking through `sys.modules` at each call is slow, and few catalogs change it."""
        self._getters = {
            "environment": _environment,
            "folder": _folder,
            "arguments": lambda: tuple(sys.argv),
            "warnings": lambda: tuple(warnings.filters),
            "floats": lambda: tuple(np.geterr().items()),
            "recursion": lambda: self._turn.recursion_limit,
            "decimal": _decimal_context,
            "logging": functools.partial(_log_levels, library("logging")),
        }
        if with_modules:
            self._getters["modules"] = _replaced_modules
        self._sent = {"environment": _environment(), "folder": _folder()}
        after_import("_decimal", lambda _: self._sent.update(decimal=_decimal_context()))
        self._on_seeding(random, "random", random.getstate, "seed", "setstate")
        after_import(
            "numpy.random",
            lambda rng: self._on_seeding(rng, "numpy", rng.get_state, "seed", "set_state"),
        )

    def changes(self) -> tuple[tuple[str, Any], ...]:
        changes = []
        for name, get in self._getters.items():
            if (now := get()) != (before := self._sent.get(name)):
                self._sent[name] = now
                changes.append((name, _written(name, now, before)))
        while self._seeded:
            name, get = self._seeded.popitem()
            changes.append((name, get()))
        return tuple(changes)

    def apply(self, changes: Any) -> None:
        for name, setting in changes:
            match name:
                case "environment":
                    for key, value in setting:
                        os.environb.pop(key, None) if value is None else os.environb.update(
                            {key: value}
                        )
                case "folder":
                    os.chdir(setting if os.path.isdir(setting) else ".")
                case "arguments":
                    sys.argv[:] = setting
                case "warnings":
                    warnings.filters[:] = setting  # type: ignore[index]
                    warnings._filters_mutated()  # type: ignore[attr-defined]
                case "floats":
                    np.seterr(**dict(setting))
                case "recursion":
                    self._turn.recursion_limit = setting
                case "decimal":
                    _set_decimal_context(*setting)
                case "logging":
                    after_import("logging", functools.partial(_set_log_levels, *setting))
                case "modules":
                    self._replace_modules(dict(setting))
                case "random":
                    random.setstate(setting)
                case "numpy":
                    np.random.set_state(setting)

    def _replace_modules(self, replaced: dict[str, Any]) -> None:
        for name, original in self._original_modules.items():
            sys.modules.pop(name, None)
            sys.modules.update(original)
        self._original_modules = {
            name: {name: sys.modules[name]} if name in sys.modules else {} for name in replaced
        }
        sys.modules.update(replaced)

    def _on_seeding(self, module: Any, name: str, get: Callable[[], Any], *setters: str) -> None:
        """The state itself is too long to compare at every call. It never comes back."""

        def noting(setter: Callable[..., Any]) -> Callable[..., Any]:
            @functools.wraps(setter)
            def seed(*args: Any, **kwargs: Any) -> Any:
                self._seeded[name] = get
                return setter(*args, **kwargs)

            return seed

        for setter in setters:
            setattr(module, setter, noting(getattr(module, setter)))

    def begin_test(self) -> None:
        self._seeded.clear()


def _environment() -> dict[bytes, bytes]:
    variables = dict(getattr(os.environ, "_data", ()))
    variables.pop(_NOT_PASSED_ON, None)
    return variables


def _replaced_modules() -> tuple[tuple[str, Any], ...]:
    """Those that a test has banned with None, or has put a mock in place of."""
    return tuple(
        (name, each)
        for name, each in sys.modules.items()
        if not issubclass(type(each), ModuleType | type)
    )


def _folder() -> str:
    try:
        return os.getcwd()
    except OSError:
        return "."


def _written(name: str, now: Any, before: Any) -> Any:
    if name == "environment":
        keys = sorted(now.keys() | before.keys())
        return tuple((key, now.get(key)) for key in keys if now.get(key) != before.get(key))
    if name == "warnings":
        return tuple(
            each for each in now if not each[2].__module__.startswith(("pytest", "_pytest"))
        )
    return (*now[:-1], dict(now[-1])) if name == "decimal" else now


def _decimal_context() -> Any:
    if (decimal := sys.modules.get("_decimal")) is None:
        return None
    context = decimal.getcontext()
    return context.prec, context.rounding, context.Emin, context.Emax, context.traps.copy()


def _set_decimal_context(digits: int, rounding: str, low: int, high: int, traps: Any) -> None:
    decimal = library("decimal")
    signals = [signal for signal, is_on in traps.items() if is_on]
    decimal.setcontext(decimal.Context(digits, rounding, low, high, traps=signals))


def _log_levels(logging: Any) -> Any:
    root = logging.root
    loggers = root.manager.loggerDict.items()
    levels = [(name, each.level) for name, each in loggers if getattr(each, "level", 0)]
    return root.manager.disable, (("root", root.level), *levels)


def _set_log_levels(disabled: int, levels: Any, logging: Any) -> None:
    """What the solution had set comes back when the test no longer sets anything else."""
    own = vars(logging.root).setdefault("_own_levels", {})
    for name, level in own.items():
        logging.getLogger(name).setLevel(level)
    own.clear()
    for name, level in levels:
        if (name, level) != ("root", logging.WARNING):
            own[name] = logging.getLogger(name).level
            logging.getLogger(name).setLevel(level)
    logging.disable(disabled)
