import os
import signal
import time

import pytest

from grader.errors import InvalidSubmissionError, SandboxError
from grader.submission.limited import Limit, TooCostlyError, limited
from grader.submission.syntax import parse
from grader.submission.uploads import File

LIMIT = Limit(cpu_seconds=0.2, mebibytes=64)


@pytest.mark.parametrize("work", [(pow, 9, 9**9), (bytearray, 2**27)], ids=["time", "memory"])
def test_work_past_its_limit_is_stopped_and_the_next_is_not_harmed(work):
    with pytest.raises(TooCostlyError):
        limited(LIMIT, *work)
    assert limited(LIMIT, pow, 2, 3) == 8


def test_waiting_is_not_counted():
    assert limited(LIMIT, time.sleep, 0.3) is None


def test_an_error_arrives_with_its_line():
    with pytest.raises(InvalidSubmissionError) as raised:
        limited(LIMIT, parse, File("a.py", b"\ndef ("))
    assert (raised.value.file, raised.value.line) == ("a.py", 2)


def test_a_child_that_was_killed_while_idle_is_replaced():
    first = limited(LIMIT, os.getpid)
    os.kill(first, signal.SIGKILL)
    assert limited(LIMIT, os.getpid) not in (first, os.getpid())


def test_a_child_that_is_killed_at_work_is_our_fault():
    with pytest.raises(SandboxError):
        limited(LIMIT, signal.raise_signal, signal.SIGKILL)


def niceness_after(seconds):
    until = time.process_time() + seconds
    while time.process_time() < until:
        pass
    return os.nice(0)


def test_long_work_yields_the_cores_and_the_next_does_not():
    assert limited(Limit(5), niceness_after, 0.5) > os.nice(0)
    assert limited(LIMIT, os.nice, 0) == os.nice(0)
