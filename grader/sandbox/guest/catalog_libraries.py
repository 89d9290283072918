"""What libraries that catalogs are written with need from the grader, and tell it."""

import time
from typing import Any

import pytest

from ..protocol.messages import Marks
from .after_import import after_import
from .inputs import trial  # noqa: F401  (a suite imports it when the guest's files are gone)


def marks_of(item: pytest.Item) -> Marks:
    found = vars(getattr(item, "function", marks_of))
    weight, visibility = found.get("__weight__"), found.get("__visibility__")
    return Marks(
        None if weight is None else float(weight),
        None if visibility is None else str(visibility),
        found.get("__number__"),
        tuple(map(str, found.get("__tags__", ()))),
    )


def take_share(item: pytest.Item) -> float | None:
    """The part of its weight that a test with `@partial_credit` has just awarded."""
    function = getattr(item, "function", None)
    while isinstance(found := getattr(function, "__dict__", None), dict):
        if (score := found.pop("__score__", None)) is not None and found.get("__weight__"):
            return float(score / found["__weight__"])
        function = found.get("__wrapped__")
    return None


def hidden_error(item: pytest.Item) -> str | None:
    """What `@hide_errors` shows in place of a failure."""
    return vars(getattr(item, "function", marks_of)).get("__hide_errors__")


def tame_hypothesis(seed: int) -> None:
    """It takes the run's seed, and leaves the judging of time to the host."""

    def configure(hypothesis: Any) -> None:
        hypothesis.core.global_force_seed = seed
        hypothesis.settings.register_profile(
            "grader",
            deadline=None,
            database=None,
            report_multiple_bugs=False,
            suppress_health_check=[hypothesis.HealthCheck.too_slow],
            phases=[phase for phase in hypothesis.Phase if phase.name != "explain"],
        )
        hypothesis.settings.load_profile("grader")

    after_import("hypothesis", configure)


class Timeouts:
    """pytest-timeout would break into the bridge with a signal. Here it judges afterwards."""

    _limit = _start = 0.0

    @pytest.hookimpl(optionalhook=True, tryfirst=True)
    def pytest_timeout_set_timer(self, settings: Any) -> bool:
        self._limit, self._start = settings.timeout, time.monotonic()
        return True

    @pytest.hookimpl(optionalhook=True, tryfirst=True)
    def pytest_timeout_cancel_timer(self) -> bool:
        self._limit = 0
        return True

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self) -> Any:
        result = yield
        if 0 < self._limit < time.monotonic() - self._start:
            pytest.fail(f"It took more than {self._limit:g} s.")
        return result
