"""What a catalog's test may ask of a student's objects: what it asked of the reference's.

An object answers for itself, so one that equals everything would pass `result == 5`. But a test
that got plain data from the reference has no permit to compare an object with data.
"""

import contextlib
import sys
from collections.abc import Iterator
from itertools import takewhile
from traceback import walk_stack
from typing import NoReturn

from ...protocol.messages import FIXTURES, OUTSIDE_TESTS, Task
from .refusals import NotPermittedError

ANY_ATTRIBUTE = "list attributes"


def returns(kind: type) -> str:
    return f"return a {kind.__module__}.{kind.__qualname__}"


class Permits:
    def __init__(self, task: Task) -> None:
        self._permits = task.suite.permits if task.suite else {}
        self._is_catalog = task.is_catalog
        self.serves_a_dependency = False
        self.in_a_fixture = True
        self.used: set[str] = set()
        self.unpermitted = False
        self.changed = False
        self.refusal = ""
        """Why the test fails, even if it catches every exception."""
        self.begin_test(OUTSIDE_TESTS)

    @property
    def guards_objects(self) -> bool:
        """The reference of a dependency judges nothing, unless it calls back into the catalog."""
        if not (self._is_catalog and self.serves_a_dependency):
            return self._is_catalog
        codes = (frame.f_code for frame, _ in walk_stack(sys._getframe()))
        since = takewhile(lambda code: code.co_qualname != "Bridge._answer", codes)
        return any("/suites/" in code.co_filename for code in since)

    @contextlib.contextmanager
    def judging_nothing(self) -> Iterator[None]:
        """For code that only looks at objects, as pytest does to explain a failure."""
        before = self.refusal, self.unpermitted, set(self.used)
        try:
            yield
        finally:
            self.refusal, self.unpermitted, self.used = before

    def grants(self, use: str) -> bool:
        return use in self._current or FIXTURES + use in self._current

    def begin_test(self, name: str) -> None:
        known = self._permits or {}
        self._current = {*known.get(name, ()), *known.get(OUTSIDE_TESTS, ())}

    def note(self, use: str) -> None:
        if self._permits is None:
            self.used.add(FIXTURES + use if self.in_a_fixture else use)

    def has(self, use: str) -> bool:
        self.note(use)
        return (
            self._permits is None or (FIXTURES + use if self.in_a_fixture else use) in self._current
        )

    def allows(self, use: str) -> bool:
        if not self.guards_objects or self.has(use):
            return True
        self.unpermitted = True
        return False

    def allows_skip(self, case: str) -> bool:
        in_a_fixture, self.in_a_fixture = self.in_a_fixture, False
        allowed = self.has(f"skip {case}")
        self.in_a_fixture = in_a_fixture
        self.unpermitted |= not allowed
        return allowed

    def allows_attribute(self, name: str) -> bool:
        if not self.guards_objects or self.has(f".{name}"):
            return True
        return self.grants(ANY_ATTRIBUTE)

    def refuse_later(self, reason: str) -> None:
        """Let the test go on, since a failure of its own says more."""
        self.unpermitted = True
        self.refusal = self.refusal or reason

    def refuse(self, reason: str) -> NoReturn:
        self.refuse_later(reason)
        raise NotPermittedError(reason)
