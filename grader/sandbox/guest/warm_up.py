"""What every runner would do for the first time, done once before any is forked."""

import pkgutil
import re
import warnings
from types import FunctionType, ModuleType

import numpy.typing  # noqa: F401  (code with annotations imports it)

from ...text import source_text
from ..protocol.messages import Task
from .bridge.objects.lending import Lending


def warm_up() -> None:
    """This comes last, since a library's import can empty the caches of abstract classes."""
    pkgutil.resolve_name("builtins")
    source_text(b"#\n")
    for _, message, *_ in warnings.filters:  # The other side sends the same ones, in this form.
        if isinstance(message, re.Pattern):
            re.compile(message.pattern, message.flags)
    lending = Lending(Task(seed=0, trusted=False))
    for kind in (FunctionType, ModuleType, *ValueError.__mro__, TypeError):
        lending.describe(kind)
