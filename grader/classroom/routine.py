import logging
import threading
from collections.abc import Callable

_log = logging.getLogger(__name__)


class Routine:
    """Something done again and again on a thread of its own, whatever goes wrong with it."""

    def __init__(self, name: str, seconds: float, chore: Callable[[], None]) -> None:
        self._stopped = threading.Event()

        def repeat() -> None:
            while not self._stopped.wait(seconds):
                try:
                    chore()
                except Exception as error:
                    _log.warning(f"{name} failed", extra={"cause": str(error)})

        self._thread = threading.Thread(target=repeat, name=name, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._stopped.set()
        self._thread.join(timeout=10)
