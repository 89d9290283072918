"""Inputs from an author's strategies. Hypothesis is imported late, as most containers lack it."""

import math
import string
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

Arguments = tuple[Any, ...]


class Inputs:
    def __init__(self, expression: str, examples: int, seed: int, tables: Path) -> None:
        """Hypothesis keeps its tables of Unicode in `tables`. They take a second to make."""
        from hypothesis import configuration, strategies

        configuration.set_hypothesis_home_dir(tables)
        self._examples, self._seed = examples, seed
        self._strategy = strategies.tuples(*_strategies_in(expression))
        self._strategy.validate()

    def all(self) -> list[Arguments]:
        drawn: list[Arguments] = []

        def keep(arguments: Arguments) -> bool:
            drawn.append(arguments)
            return False

        self.smallest(keep)
        return drawn

    def smallest(self, condition: Callable[[Arguments], bool]) -> Arguments | None:
        """It tries the inputs of `all`, and shrinks the first that meets the condition."""
        from unittest import mock

        import hypothesis
        from hypothesis.internal.conjecture import providers

        settings = hypothesis.settings(
            max_examples=self._examples,
            database=None,
            deadline=None,
            verbosity=hypothesis.Verbosity.quiet,
            phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        )
        # Hypothesis would take constants from the reference's source, and hand them to a student.
        none = providers.Constants()  # type: ignore[attr-defined]
        with mock.patch.object(providers, "_get_local_constants", return_value=none):
            chance = Random(self._seed)
            with suppress(hypothesis.errors.NoSuchExample):
                return hypothesis.find(self._strategy, condition, settings=settings, random=chance)
        return None


def _strategies_in(expression: str) -> tuple[Any, ...]:
    from hypothesis import strategies
    from hypothesis.extra.numpy import array_shapes, arrays

    scope = {name: getattr(strategies, name) for name in strategies.__all__}
    scope |= {"st": strategies, "arrays": arrays, "array_shapes": array_shapes}
    scope |= {"np": np, "math": math, "string": string, "__name__": "inputs"}
    found = eval(f"(\n{expression}\n)", scope)
    return found if type(found) is tuple else (found,)
