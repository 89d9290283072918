"""What every runner would do for the first time, done once before any is forked."""

import pkgutil
from types import FunctionType, ModuleType

import numpy.typing  # noqa: F401  (code with annotations imports it)

from ...text import source_text
from ..protocol.messages import Task
from .bridge.objects.lending import Lending


def warm_up() -> None:
    """This comes last, since a library's import can empty the caches of abstract classes."""
    pkgutil.resolve_name("builtins")
    source_text(b"#\n")
    lending = Lending(Task(seed=0, trusted=False))
    for kind in (FunctionType, ModuleType, *ValueError.__mro__, TypeError):
        lending.describe(kind)
