"""All that the two sides have in common, as this side knows it."""

from collections import deque
from collections.abc import Callable
from typing import Any

from ...protocol.messages import Task
from .data_guard import DataGuard
from .objects.lending import Lending
from .objects.mirrors import Mirrors
from .objects.proxies import Proxies
from .permits import Permits
from .values.copies import Copies
from .values.journal import Journal
from .values.records import exception_kind


class Ledger:
    def __init__(self, task: Task, request: Callable[..., Any], notes: set[str]) -> None:
        self.task = task
        self.notes = notes
        self.permits = Permits(task)
        self.data_guard = DataGuard(task, self.permits)
        self.copies = Copies(task.trusted)
        self.lending = Lending(task)
        self.journal = Journal(self.copies)
        self.proxies = Proxies(request, self.permits, self.journal, limited=not task.trusted)
        self.mirrors = Mirrors(task, self.proxies, self.lending)
        self.exception = exception_kind(secretive=task.trusted)
        self.changeable: dict[int, object] | None = None
        """In a test that passes copies, those copies. No other value of this side's may change."""
        self.texts: deque[str] | None = None
        """The latest texts that have come, if a catalog might run one."""
        self.named: dict[str, Any] = {}
        """What the course's side has named, which the student's side may then name too."""

    def by_value(self, kind: type) -> tuple[str, ...] | None:
        """The attributes that are copied back, if the course lists this class under `by_value`."""
        listed = self.task.by_value
        return listed.get(f"{kind.__module__}.{kind.__qualname__}") if listed else None
