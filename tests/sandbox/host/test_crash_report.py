"""Python's own dump of a crash is never shown as the student's prints."""

import pytest

from grader.sandbox.host.crash_report import with_stack_and_prints
from grader.sandbox.host.outcomes import Outcome, Verdict
from grader.sandbox.protocol.messages import Source, Task
from grader.text import shorten

PYTHON_STACK = (
    """Current thread 0x00007f6676097740 [python] (most recent call first):
  Garbage-collecting
  File "python/mine.py", line 4 in inner
"""
    + 9 * '  File "/site/_pytest/python.py", line 100 in call\n'
)
C_STACK = """
Current thread's C stack trace (most recent call first):
  Binary file "/opt/conda/bin/python3.14", at _Py_DumpStack+0x4a [0x55f14383f397]
  Binary file "/lib/x86_64-linux-gnu/libc.so.6", at +0x3c050 [0x7f66760d8050]
  Binary file '<unknown>' [0x7f6672b84fe5]
  <truncated rest of calls>

Extension modules: msgspec._core (total: 1)
"""
CRASH = "Fatal Python error: Segmentation fault\n\n" + PYTHON_STACK + C_STACK


def printed(output):
    task = Task(0, False, {"mine": Source("python/mine.py", b"")})
    return with_stack_and_prints(Outcome(Verdict.CRASHED, ""), output, task, "/suite/").printed


@pytest.mark.parametrize(
    "prints", ["", "a line\n", "half a line", "Stack (3 items)\nCurrent thread: 1\n  <a tag>\n"]
)
def test_the_prints_are_kept_and_both_stacks_are_not(prints):
    assert printed(prints + CRASH) == prints


def test_a_cut_inside_the_dump_leaves_nothing_of_it():
    crash, stop = "before\n" + CRASH, PYTHON_STACK + "after\n"
    assert {printed(shorten(crash, limit)) for limit in range(200, len(crash))} == {"before\n"}
    assert {printed(shorten(stop, limit)) for limit in range(200, len(stop))} == {"after\n"}


def test_a_cut_that_took_prints_is_still_shown():
    assert printed(shorten("x" * 999 + CRASH, 415)) == "x" * 200 + "\n[... cut ...]\n"
    prints = shorten("a line\n" * 99, 100)
    assert printed(PYTHON_STACK + prints) == prints
