"""Periodic work in the background."""

import logging
import threading
from collections.abc import Callable

_log = logging.getLogger(__name__)


class PeriodicCallback:
    """Calls a function every few seconds on a thread of its own, even after it has raised."""

    def __init__(self, name: str, seconds: float, callback: Callable[[], None]) -> None:
        self._stopped = threading.Event()

        def repeat() -> None:
            while not self._stopped.wait(seconds):
                try:
                    callback()
                except Exception as error:
                    _log.warning(f"{name} failed", extra={"cause": str(error)})

        self._thread = threading.Thread(target=repeat, name=name, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._stopped.set()
        self._thread.join(timeout=10)
