"""Decides when a test has run out of time.

CPU time decides, so that a busy host fails nobody. Wall-clock time is counted in wardens' ticks,
so that it stands still while the host or a container is paused, and it leaves out the time in
which a runner or the host waited for a core. The time that the bridge takes is not the code's.
"""

import contextlib
import math
import threading
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from grader.sandbox.host.container import Container
from grader.sandbox.protocol.core_wait import seconds_without_a_core
from grader.sandbox.protocol.messages import TICK_SECONDS

ASLEEP_SECONDS = 3.0
ASLEEP_CPU_SHARE = 0.005
WALL_PER_CPU_SECOND = 15
REPEAT_SHARE = 0.125
"""The share of each limit that is left for a call of a function that has timed out twice."""
TIMES_THE_REFERENCE = 5
MAX_OVERHEAD_SECONDS = 10
"""So much of a test's time in the bridge is forgiven. A student's side reports its own."""
# Code can make its runner start again and again. But a slow start is not its fault.
_START_SECONDS = 0.1
_REPEATS = 2


class OutOfTimeError(Exception):
    pass


class SubmissionOutOfTimeError(OutOfTimeError):
    pass


class SubmissionClock:
    """The wall-clock time of all the runs that grade one submission."""

    def __init__(self, limit_seconds: float = math.inf) -> None:
        self._limit = limit_seconds
        self._used = 0.0
        self._runs = 0
        self._lock = threading.Lock()

    @property
    def limit_seconds(self) -> float:
        return self._limit

    @property
    def used_seconds(self) -> float:
        return self._used

    @property
    def overrun(self) -> str:
        """Empty while there is time left."""
        return "" if self._used < self._limit else f"The submission had used its {self._limit:g} s."

    def allow(self, seconds: float) -> None:
        self._limit = max(self._limit, seconds)

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        with self._lock:
            self._runs += 1
        try:
            yield
        finally:
            with self._lock:
                self._runs -= 1

    def charge(self, seconds: float) -> None:
        """Runs that go at the same time share their seconds."""
        with self._lock:
            self._used += seconds / max(self._runs, 1)


class Clock:
    def __init__(
        self,
        cpu_seconds_per_test: float,
        cpu_seconds_in_all: float,
        submission: SubmissionClock,
        reference_seconds: Mapping[str, float] | None = None,
        import_seconds: float = 0,
    ) -> None:
        self._import_seconds = import_seconds
        self._least = cpu_seconds_per_test
        self._reference_seconds = reference_seconds or {}
        self._per_test, self._asleep = cpu_seconds_per_test, ASLEEP_SECONDS
        self._overheads: dict[int, float] = {}
        self._overhead_before = 0.0
        self._in_all = cpu_seconds_in_all
        self._submission = submission
        self._timeouts: Counter[str] = Counter()
        self._containers: Sequence[Container] = ()
        self._cpu_before = self._waited = 0.0
        self._last_tick = time.monotonic()
        self._without_a_core = self._forgiven = 0.0
        self._cpu_at_call = self._waited_at_call = 0.0
        self._function = ""
        self.spent = 0.0
        """Seconds charged so far: each test's CPU time, or its scaled wall-clock time if more."""

    @property
    def exhausted(self) -> bool:
        return self.spent >= self._in_all

    def watch(self, containers: Sequence[Container]) -> None:
        self._submission.charge(min(time.monotonic() - self._last_tick, _START_SECONDS))
        self._containers = containers
        self._without_a_core = self._forgiven = seconds_without_a_core("thread-self")
        self._cpu_before = self._waited = 0.0
        self._overheads = {}
        self.begin_test()
        self.allow_for("")

    def allow_for(self, test: str) -> None:
        like_the_reference = TIMES_THE_REFERENCE * self._reference_seconds.get(test, 0)
        self._per_test = max(
            self._least, round(like_the_reference, 1), 0 if test else self._import_seconds
        )
        self._asleep = max(ASLEEP_SECONDS, round(like_the_reference, 1))

    def note_overhead(self, side: int, seconds: float) -> None:
        if 0 <= seconds < math.inf:
            self._overheads[side] = seconds

    def begin_test(self) -> None:
        self._cpu_before = sum(container.cpu_seconds for container in self._containers)
        self._overhead_before = sum(self._overheads.values())
        self._waited, self._last_tick = 0.0, time.monotonic()
        self.begin_call("")

    def begin_call(self, function: str) -> None:
        self._function = function
        if self._timeouts.get(function, 0) >= _REPEATS:
            self._cpu_at_call, self._waited_at_call = self._cpu(), self._waited

    def end_test(self) -> float:
        """Returns the test's CPU time or, if more, its wall-clock time."""
        self._advance()
        taken = max(self._cpu(), self._waited)
        self._submission.charge(max(0, self._cpu() - self._waited))
        self.spent += max(self._cpu(), self._waited / WALL_PER_CPU_SECOND)
        self.begin_test()
        return taken

    def on_tick(self) -> None:
        self._without_a_core = seconds_without_a_core("thread-self") + sum(
            container.seconds_without_a_core() for container in self._containers
        )
        self._advance()
        if overrun := self._submission.overrun:
            raise SubmissionOutOfTimeError(overrun)
        cpu = self._cpu()
        self._check(cpu, self._waited, share=1)
        if self._function and self._timeouts[self._function] >= _REPEATS:
            self._check(cpu - self._cpu_at_call, self._waited - self._waited_at_call, REPEAT_SHARE)

    def _advance(self) -> None:
        before, self._last_tick = self._last_tick, time.monotonic()
        passed = self._last_tick - before
        # Linux counts a wait only when it is over, so one may be taken off a later tick.
        forgiven = max(0, min(passed, self._without_a_core - self._forgiven))
        self._forgiven += forgiven
        own = min(passed - forgiven, 2 * TICK_SECONDS)
        self._waited += own
        self._submission.charge(own)

    def _cpu(self) -> float:
        used = sum(container.cpu_seconds for container in self._containers) - self._cpu_before
        return max(0, used - self._forgiven_overhead())

    def _forgiven_overhead(self) -> float:
        overhead = sum(self._overheads.values()) - self._overhead_before
        return max(0, min(overhead, MAX_OVERHEAD_SECONDS))

    def _check(self, cpu: float, waited: float, share: float) -> None:
        overhead = self._forgiven_overhead()
        if cpu > share * self._per_test:
            reason = f"It used more than {share * self._per_test:g} s of CPU time."
        elif waited > share * self._asleep and cpu + overhead < ASLEEP_CPU_SHARE * waited:
            reason = f"It slept or waited for {share * self._asleep:g} s."
        elif waited - 2 * overhead > (wall := share * self._per_test * WALL_PER_CPU_SECOND):
            reason = f"It ran for more than {wall:g} s."
        else:
            return
        self._timeouts[self._function] += 1
        if share < 1:
            reason += f" Less time is given since {self._function} has timed out twice."
        raise OutOfTimeError(reason)
